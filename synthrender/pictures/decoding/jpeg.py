"""Tells a JPEG that lacks only its end marker from one that lacks part of its picture."""

import io
import re

from PIL import Image

_END = b"\xff\xd9"
_SEGMENT = re.compile(rb"\xff([\xc0-\xcf\xda-\xfe])(..)", re.DOTALL)
_FRAMES, _SCAN, _COEFFICIENTS = (b"\xc0", b"\xc1", b"\xc2"), b"\xda", 64


def with_end_marker(data: bytes) -> Image.Image:
    """The decoder makes up whatever is missing, so the picture is whole only if what follows the data has no effect."""
    data = data.removesuffix(b"\xff")
    if _has_every_scan(data):
        picture, *others = (Image.open(io.BytesIO(data + tail + _END)) for tail in (b"", _noise(0), _noise(4)))
        if all(picture.tobytes() == other.tobytes() for other in others):
            return picture
    raise OSError("it is cut off")


def _noise(first: int) -> bytes:
    """With every restart marker, since a decoder that awaits one skips all else."""
    return b"".join(bytes(range(37 + first, 255, 7)) + bytes([0xFF, 0xD0 + (first + step) % 8]) for step in range(8))


def _has_every_scan(data: bytes) -> bool:
    """A progressive JPEG that is cut between two scans decodes without a fault, only blurred."""
    components, finished, position = 0, set(), 0
    while segment := _SEGMENT.search(data, position):
        position = segment.start(2) + max(int.from_bytes(segment[2]), 2)
        body = data[segment.end() : position]
        if position > len(data) or (segment[1] in (*_FRAMES, _SCAN) and len(body) < 6):
            return False
        if segment[1] in _FRAMES:
            components = body[5]
        elif segment[1] == _SCAN and not body[-1] & 15:
            finished |= {(component, each) for component in body[1:-3:2] for each in range(body[-3], body[-2] + 1)}
    return len(finished) >= components * _COEFFICIENTS
