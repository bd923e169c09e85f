"""Tells a photo from a video by content, and plays animations and stacks of pages as videos."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from pathlib import Path

from PIL import Image, ImageOps

from synthrender.errors import SynthrenderError
from synthrender.pictures.decoding.levels import Levels
from synthrender.pictures.decoding.opening import NoPicture, opening
from synthrender.pictures.decoding.stills import FAULTS, Stills
from synthrender.pictures.photos import PHOTOS
from synthrender.train.video import Video, reading

_STREAMED = ("JPEG", "PNG", "PPM", "BMP")
"""A camera's stream may be such pictures, one after another."""
_USUAL_RATE = 25


class AnimatedPicture:
    """A GIF, PNG, WebP, AVIF or TIFF of several frames. FFmpeg would give only the first of some."""

    rate = Fraction(_USUAL_RATE)
    damage: str | None = None

    def __init__(self, path: Path, count: int) -> None:
        self._path, self.count = path, count

    def __iter__(self) -> Iterator[tuple[Image.Image, float]]:
        with opening(self._path) as stills:
            levels, time = self._levels(stills), 0.0
            for number in range(self.count):
                try:
                    stills.seek(number)
                    picture = stills.read(levels=levels)
                except FAULTS:
                    if not number:
                        raise
                    self.damage = f"is damaged or cut off at frame {number}"
                    return
                yield picture, time
                time += max(stills.seconds or 1 / _USUAL_RATE, 1e-3)

    def _levels(self, stills: Stills) -> Levels | None:
        """Of all the frames, so that a dark one stays dark."""
        if levels := stills.levels():
            for number in range(1, self.count):
                stills.seek(number)
                levels = levels.joined(stills.levels() or levels)
        return levels


def footage_in(path: Path) -> AbstractContextManager[Video | AnimatedPicture] | None:
    """None for a photo."""
    try:
        with opening(path) as stills:
            if stills.is_video:
                return reading(path)
            if stills.count > 1:
                return nullcontext(AnimatedPicture(path, stills.count))
            maybe_streamed = stills.format in _STREAMED and path.suffix.lower() not in PHOTOS
    except NoPicture:
        return None if _is_still(path, if_unreadable=path.suffix.lower() in PHOTOS) else reading(path)
    return reading(path) if maybe_streamed and not _is_still(path, if_unreadable=True) else None


def _is_still(path: Path, if_unreadable: bool) -> bool:
    try:
        with reading(path) as video:
            return video.is_still()
    except SynthrenderError:
        return if_unreadable


def of_one_size(frames: Iterable[tuple[Image.Image, float]], path: Path) -> Iterator[tuple[Image.Image, float]]:
    """Frames of another size are fitted into that of the first, as into a player's window."""
    size, warned = None, False
    for picture, time in frames:
        size = size or picture.size
        if picture.size != size:
            if not warned:
                change = "from {}x{} to {}x{}".format(*size, *picture.size)
                warnings.warn(f"{path} changes {change} at {time:.1f} s; all is fitted to the first size", stacklevel=2)
            picture, warned = ImageOps.pad(picture, size), True
        yield picture, time
