"""Reads and writes video, keeping each frame's time."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.video.reformatter import VideoReformatter
from PIL import Image

from synthrender.errors import SynthrenderError

_TICK = Fraction(1, 90_000)


class Video:
    def __init__(self, container: Any) -> None:
        self._container, self._stream = container, container.streams.video[0]
        self._stream.codec_context.thread_type = "AUTO"
        self.rate = self._stream.average_rate or self._stream.guessed_rate or Fraction(25)
        self.count = self._stream.frames or None

    def __iter__(self) -> Iterator[tuple[Image.Image, float]]:
        """Upright frames, and their seconds from the first."""
        start, time, converter = None, -1 / float(self.rate), VideoReformatter()
        for frame in self._container.decode(self._stream):
            start = frame.time if start is None else start
            stamped = frame.time - start if frame.time is not None else time
            time = stamped if stamped > time + 1e-4 else time + 1 / float(self.rate)
            picture = Image.fromarray(converter.reformat(frame, format="rgb24").to_ndarray())
            # Phones store a portrait clip on its side.
            yield picture.rotate(frame.rotation, expand=True) if frame.rotation else picture, time


@contextmanager
def reading(path: Path) -> Iterator[Video]:
    try:
        # A playlist could otherwise send FFmpeg to the network.
        with av.open(str(path.absolute()), options={"protocol_whitelist": "file"}) as container:
            if not container.streams.video or container.format.name == "tty":
                raise SynthrenderError(f"{path} is neither a photo nor a video")
            yield Video(container)
    except av.FFmpegError as error:
        raise SynthrenderError(f"cannot use {path} as a video: {error.strerror}") from None


class Recorder:
    """Writes H.264, which any player opens."""

    def __init__(self, path: Path, rate: Fraction) -> None:
        self._container: Any = av.open(str(path), "w")
        self._stream = self._container.add_stream("libx264", rate, {"preset": "ultrafast", "crf": "23"})
        self._stream.codec_context.time_base = _TICK
        self._converter, self._started = VideoReformatter(), False

    def add(self, picture: Image.Image, time: float) -> None:
        stream, codec = self._stream, self._stream.codec_context
        if not self._started:
            # The format needs even sides.
            codec.width, codec.height, self._started = *(side + side % 2 for side in picture.size), True
        frame = av.VideoFrame.from_bytes(picture.convert("RGBA").tobytes(), *picture.size)
        frame = self._converter.reformat(frame, codec.width, codec.height, "yuv420p")
        frame.pts, frame.time_base = round(time / _TICK), _TICK
        self._container.mux(stream.encode(frame))

    def close(self) -> None:
        if self._started:
            self._container.mux(self._stream.encode())
        self._container.close()
