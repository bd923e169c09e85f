"""Makes a decoded video frame into the picture that a player shows."""

import math
import struct
from typing import Any

import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from synthrender.geometry.vectors import Array
from synthrender.pictures.decoding.levels import Levels
from synthrender.pictures.decoding.profiles import from_code_points


def is_deep(layout: Any) -> bool:
    """Whether a pixel format leaves open how much of its range is used. Those of 10 or 12 bits say so themselves."""
    plain = layout.is_rgb or layout.name.startswith("gray")
    return plain and (layout.components[0].bits >= 16 or (layout.is_bayer and "16" in layout.name))


class Display:
    def __init__(self, stream: Any) -> None:
        self._stream, self._converter = stream, VideoReformatter()
        self._first_aspect = stream.codec_context.sample_aspect_ratio
        self._matrix: list[int] = []
        # Decoders crop what the codec padded, but not what the container asks for.
        self._margins = struct.unpack("<4I", stream.codec_context.coded_side_data.get("frame_cropping", bytes(16)))

    def samples(self, frame: Any) -> Array:
        """Of a deep frame, as they are stored."""
        if frame.format.name.startswith("grayf"):
            return self._stored(frame, "grayf32le")
        if frame.format.name.startswith(("gbrpf", "gbrapf", "rgbf", "rgbaf")):
            return self._stored(frame, "gbrapf32le" if len(frame.format.components) == 4 else "gbrpf32le")[..., :3]
        return self._stored(frame, "rgb48le" if frame.format.is_rgb else "gray16le")

    def show(self, frame: Any, levels: Levels | None) -> Image.Image:
        if levels and is_deep(frame.format):
            picture = Image.fromarray(levels.to_bytes(self.samples(frame))).convert("RGB")
        else:
            picture = Image.fromarray(self._stored(frame, "rgb24"))
        picture = from_code_points(self._cropped(picture), frame.color_primaries, frame.color_trc)
        if (width := max(round(picture.width * self._aspect()), 1)) != picture.width:
            picture = picture.resize((width, picture.height), Image.Resampling.BICUBIC)
        # A codec's own matrix comes only with some frames, and holds until the next.
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
            self._matrix = np.frombuffer(matrix, np.int32).tolist()
        return _turned(picture, self._matrix) if self._matrix else picture

    def _stored(self, frame: Any, layout: str) -> Array:
        return self._converter.reformat(frame, format=layout).to_ndarray()

    def _cropped(self, picture: Image.Image) -> Image.Image:
        top, bottom, left, right = self._margins
        if not any(self._margins) or left + right >= picture.width or top + bottom >= picture.height:
            return picture
        return picture.crop((left, top, picture.width - right, picture.height - bottom))

    def _aspect(self) -> float:
        """A pixel's width over its height. The container's word counts, until the stream changes its own."""
        own = self._stream.codec_context.sample_aspect_ratio
        aspect = self._stream.sample_aspect_ratio if own == self._first_aspect else own
        return float(aspect) if aspect else 1


def _turned(picture: Image.Image, matrix: list[int]) -> Image.Image:
    """The matrix takes (x, y) to (ax + cy, bx + dy), with y downwards."""
    a, b, _, c, d, *_ = matrix
    if a * d < b * c:
        picture, a, b = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT), -a, -b
    degrees = -round(math.degrees(math.atan2(b, a)))
    return picture.rotate(degrees, Image.Resampling.BILINEAR, expand=not degrees % 90) if degrees else picture
