"""Writes video, keeping each frame's time."""

from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.video.reformatter import Colorspace, VideoReformatter
from PIL import Image

_TICK = Fraction(1, 90_000)
_BT601 = 6


class Recorder:
    """Writes H.264, which any player opens."""

    def __init__(self, target: Path | BinaryIO, rate: Fraction) -> None:
        self._container: Any = av.open(str(target) if isinstance(target, Path) else target, "w", "mp4")
        self._stream = self._container.add_stream("libx264", rate, {"preset": "ultrafast", "crf": "23"})
        self._stream.codec_context.time_base = _TICK
        # Unless it is stated, players guess the matrix from the size.
        self._stream.codec_context.colorspace = _BT601
        self._converter, self._started = VideoReformatter(), False

    def add(self, picture: Image.Image, time: float) -> None:
        stream, codec = self._stream, self._stream.codec_context
        if not self._started:
            # The format needs even sides.
            codec.width, codec.height, self._started = *(side + side % 2 for side in picture.size), True
        frame = av.VideoFrame.from_bytes(picture.convert("RGBA").tobytes(), *picture.size)
        frame = self._converter.reformat(frame, codec.width, codec.height, "yuv420p", dst_colorspace=Colorspace.ITU601)
        frame.pts, frame.time_base = round(time / _TICK), _TICK
        self._container.mux(stream.encode(frame))

    def close(self) -> None:
        if self._started:
            self._container.mux(self._stream.encode())
        self._container.close()
