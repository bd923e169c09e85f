"""Holds the packets that a video file gives against what it promises, since FFmpeg stops or skips without an error."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import av

_MATROSKA, _SEGMENT = "matroska,webm", b"\x18\x53\x80\x67"
_LONGEST_HEADER = 128
"""Bytes that Matroska puts between two packets."""
_SLACK_SECONDS = 0.5


class PacketTally:
    def __init__(self, path: Path, container: Any, stream: Any, rate: Fraction) -> None:
        self._path, self._container, self._stream, self._period = path, container, stream, 1 / float(rate)
        self._format: str = container.format.name
        self._seconds, self._start, self._byte, self._tick, self._longest_step = 0.0, 0, 0, 0, 1

    def skips_to(self, packet: Any) -> bool:
        """Takes each packet in turn. A jump in time alone may be a pause, but not one in both time and bytes."""
        if packet.stream.index == self._stream.index and packet.dts is not None:
            self._tick, self._longest_step = packet.dts, max(self._longest_step, packet.dts - self._tick)
        if packet.pts is None:
            return False
        skips = False
        if self._format == _MATROSKA and packet.pos is not None:
            paused = float(packet.pts * packet.time_base) > self._seconds + self._period / 2
            skips = paused and 0 < self._byte < packet.pos - _LONGEST_HEADER
            # Packets of one block share its position.
            self._start, self._byte = packet.pos, self._byte if packet.pos == self._start else packet.pos
            self._byte += packet.size + sum(extra.data_size for extra in packet.iter_sidedata())
        self._seconds = max(self._seconds, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        return skips

    def ends_early(self) -> bool:
        """FFmpeg estimates the length of other formats from what is there."""
        size = self._container.size
        if "mp4" in self._format:
            index = self._stream.index_entries
            return len(index) > 0 and index[-1].pos + index[-1].size > size
        if self._format == "avi":
            # Its count is of ticks, of which a frame may last several.
            return self._tick + 2 * self._longest_step < self._stream.frames
        if self._format == _MATROSKA and _matroska_size(self._path) > size:
            return True
        stated = (self._container.duration or 0) / av.time_base if self._format in (_MATROSKA, "flv", "asf") else 0
        return 0 < self._seconds < stated - max(_SLACK_SECONDS, 2 * self._period)


def _matroska_size(path: Path) -> int:
    """As its header gives it; 0 for a live recording, which gives none."""
    with path.open("rb") as file:
        before, _, after = file.read(256).partition(_SEGMENT)
    length = 9 - after[0].bit_length() if after else 0
    unknown = 2 ** (7 * length) - 1
    size = int.from_bytes(after[:length]) & unknown
    return 0 if size == unknown else len(before) + len(_SEGMENT) + length + size
