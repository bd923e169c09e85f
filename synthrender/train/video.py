"""Reads video, keeping each frame's time."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

import av
from av.codec.context import Flags
from av.stream import Disposition
from PIL import Image

from synthrender.errors import SynthrenderError
from synthrender.pictures.decoding.levels import Levels
from synthrender.train.display import Display, is_deep
from synthrender.train.packets import PacketTally

_NOT_THE_VIDEO = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image
_STILL_BRANDS = ("avif", "heic", "heix", "heim", "heis", "mif1", "crx")
_UNINDEXED = ("mpegts", "mpeg", "asf", "ogg")
"""Formats in which lost frames cannot be told from a pause."""
_GAP_FRAMES = 3.5


class Video:
    def __init__(self, path: Path, container: Any) -> None:
        self._path, self._container = path, container
        streams = [stream for stream in container.streams.video if not stream.disposition & _NOT_THE_VIDEO]
        if not streams or container.format.name == "tty":
            raise SynthrenderError(f"{path} is neither a photo nor a video")
        self._stream = max(streams, key=lambda stream: bool(stream.disposition & Disposition.default))
        if not self._stream.codec_context:
            raise SynthrenderError(f"cannot use {path} as a video: FFmpeg has no decoder for it")
        self._stream.codec_context.thread_type = "AUTO"
        # Without this, the decoder leaves most of a crop on the left undone.
        self._stream.codec_context.flags |= Flags.unaligned
        rate = self._stream.average_rate or self._stream.guessed_rate
        self.rate = Fraction(rate.numerator, rate.denominator) if rate else Fraction(25)
        self.count = self._stream.frames or None
        self.damage: str | None = None
        """What is wrong with the file, once all that can be read has been."""

    def is_still(self) -> bool:
        """FFmpeg opens photos too, some as one tile. A third frame tells MJPEG from a JPEG with a gain map."""
        if self._container.metadata.get("major_brand", "").strip() in _STILL_BRANDS:
            return True
        name = self._container.format.name
        if name == "ico":
            return True
        if name not in ("image2", "mjpeg", "fits") and not name.endswith("_pipe"):
            return False
        return sum(bool(packet.size) for packet in islice(self._container.demux(self._stream), 3)) < 3

    def __iter__(self) -> Iterator[tuple[Image.Image, float]]:
        """Frames as a player shows them, and their seconds from the first."""
        start, time, display, levels = None, -1 / float(self.rate), Display(self._stream), None
        watching_gaps = self._container.format.name in _UNINDEXED
        for frame in self._frames():
            start = frame.time if start is None else start
            stamped = frame.time - start if frame.time is not None else time
            if watching_gaps and stamped - time > _GAP_FRAMES / self.rate:
                gap, watching_gaps = f"from {time:.2f} to {stamped:.2f} s", False
                warnings.warn(f"{self._path} has no frame {gap}, so it may be damaged", stacklevel=2)
            time = stamped if stamped > time + 1e-4 else time + 1 / float(self.rate)
            if not levels and is_deep(frame.format):
                with reading(self._path) as again:
                    levels = again._levels()
            yield display.show(frame, levels), time

    def _levels(self) -> Levels:
        """Of the whole video, so that a dark stretch stays dark."""
        display, levels = Display(self._stream), Levels(0, 1)
        for frame in self._frames():
            if is_deep(frame.format):
                levels = levels.joined(Levels.of(samples := display.samples(frame)))
                if samples.dtype.kind == "u" and levels.white == 65535:
                    break
        return levels

    def _frames(self) -> Iterator[Any]:
        """Goes on past damage, as a player does."""
        seconds, tally = 0.0, PacketTally(self._path, self._container, self._stream, self.rate)
        for packet in self._packets():
            faulty = packet is None or tally.skips_to(packet)
            frames = []
            if packet is None or packet.stream.index == self._stream.index:
                try:
                    frames = self._stream.decode(packet)
                except av.FFmpegError:
                    faulty = True
                faulty = faulty or packet.is_corrupt or any(frame.is_corrupt for frame in frames)
            if faulty and not self.damage:
                self.damage = f"is damaged near {seconds:.1f} s"
            for frame in frames:
                seconds = (frame.time or 0) - (self._container.start_time or 0) / av.time_base
                yield frame
        if tally.ends_early():
            self.damage = f"is damaged or cut off: it ends early, at {seconds:.1f} s"

    def _packets(self) -> Iterator[Any]:
        """Of every stream. If the file cannot be read to its end, None comes last, which empties the decoder."""
        try:
            yield from self._container.demux()
        except av.FFmpegError:
            yield None


@contextmanager
def reading(path: Path) -> Iterator[Video]:
    try:
        # A playlist could otherwise send FFmpeg to the network, and a name with %d be taken for a pattern.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file", "pattern_type": "none"}) as container:
            yield Video(path, container)
    except av.FFmpegError as error:
        raise SynthrenderError(f"cannot use {path} as a video: {error.strerror}") from None
