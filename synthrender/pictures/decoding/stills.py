"""Decodes the frames of a picture's file."""

import struct
import warnings
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from PIL import ExifTags, Image

from synthrender.geometry.vectors import Array
from synthrender.pictures.decoding.jpeg import with_end_marker
from synthrender.pictures.decoding.levels import Levels
from synthrender.pictures.decoding.profiles import from_code_points, from_icc

_BEHIND_TRANSPARENCY = (128, 128, 128)
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
FAULTS = (
    OSError, SyntaxError, ValueError, EOFError, RuntimeError, LookupError, TypeError, struct.error,
    Image.DecompressionBombError,
)  # fmt: skip
"""What the decoders raise for a damaged file."""


class Stills:
    """The frame last sought. Pillow keeps only 8 bits of deep colour, so other decoders read that."""

    def __init__(self, path: Path, file: Any) -> None:
        self.path, self._file = path, file
        self.format: str = file.format
        # Pillow stretches a Netpbm file's stated range over 16 bits.
        self._rescaled = self.format == "PPM" and file.tile[0][0] != "raw" and file.tile[0][3][1] != 65535

    @property
    def count(self) -> int:
        # The other frames of these are depth maps, gain maps, layers or second views of the one that is shown.
        return 1 if self.format in ("MPO", "PSD", "HEIF") else getattr(self._file, "n_frames", 1)

    @property
    def is_video(self) -> bool:
        """Whether only FFmpeg plays it: Pillow has a HEIF sequence's poster, or 8 bits of an animated PNG's 16."""
        if self.format == "PNG":
            return self.count > 1 and (self._file.default_image or self._is_deep_png)
        return self.format == "HEIF" and "sequence" in self._file.custom_mimetype

    @property
    def _is_deep_png(self) -> bool:
        return self.format == "PNG" and bool(self._file.tile) and ";16" in self._file.tile[0][3]

    def seek(self, number: int) -> None:
        self._file.seek(number)

    @property
    def seconds(self) -> float:
        """How long the frame shows, once it is read; 0 if the file does not say."""
        return self._file.info.get("duration", 0) / 1000

    @property
    def orientation(self) -> int:
        """As EXIF numbers it. HEIF's decoder turns the picture itself, and sets this to 1."""
        # Pillow would decode a whole PNG to learn that it has no EXIF.
        if self.format == "PNG" and not {"exif", "xmp", "Raw profile type exif"} & set(self._file.info):
            return 1
        try:
            return self._file.getexif().get(ExifTags.Base.Orientation, 1)
        except FAULTS:
            return 1

    @property
    def stored_size(self) -> tuple[int, int]:
        return self._file.size

    def levels(self) -> Levels | None:
        """None for a frame of 8 bits."""
        samples = self._deep_samples()
        return None if samples is None else self._levels_of(_split_alpha(samples)[0])

    def read(self, side: int | None = None, levels: Levels | None = None) -> Image.Image:
        """Upright, in sRGB and opaque, with its shorter side no longer than about `side`."""
        if self.format == "HEIF" and (count := self._file.n_frames) > 1:
            warnings.warn(f"{self.path} holds {count} pictures; only its main one is read", stacklevel=2)
        samples = self._deep_samples()
        picture = self._decoded(side) if samples is None else self._from_deep(samples, levels)
        if picture.has_transparency_data:
            picture = picture.convert("LA" if picture.mode in ("1", "L", "LA") else "RGBA")
        elif picture.mode not in ("L", "RGB", "CMYK"):
            picture = picture.convert("RGB")
        picture = picture.reduce(max(min(picture.size) // side, 1)) if side else picture
        alpha = picture.getchannel("A") if picture.mode.endswith("A") else None
        picture = self._in_srgb(picture.convert(picture.mode[:-1]) if alpha else picture)
        if alpha:
            picture = Image.composite(picture, Image.new("RGB", picture.size, _BEHIND_TRANSPARENCY), alpha)
        # Nothing that is saved from it may give away where it was taken.
        picture.info = {}
        turn = _UPRIGHT.get(self._turn_left(samples is not None))
        return picture if turn is None else picture.transpose(turn)

    def _turn_left(self, deep: bool) -> int:
        return self.orientation

    @property
    def _profile(self) -> bytes | None:
        return self._file.info.get("icc_profile")

    def _in_srgb(self, picture: Image.Image) -> Image.Image:
        picture = from_icc(picture, self._profile)
        if self.format == "HEIF" and not self._profile and (codes := self._file.info.get("nclx_profile")):
            return from_code_points(picture, codes["color_primaries"], codes["transfer_characteristics"])
        return picture

    def _decoded(self, side: int | None) -> Image.Image:
        self._file.draft(None, (side, side) if side else None)
        try:
            return self._file.copy()
        except OSError:
            if self.format != "JPEG":
                raise
            return with_end_marker(self.path.read_bytes())

    def _deep_samples(self) -> Array | None:
        file = self._file
        if self.format == "PPM" and file.mode == "RGB" and (tile := file.tile[0])[0] == "ppm" and tile[3][1] == 65535:
            return np.fromfile(self.path, ">u2", 3 * file.width * file.height, offset=tile[2]).reshape(
                -1, file.width, 3
            )
        if file.mode.startswith(("I", "F")):
            samples = np.asarray(file)
            return samples.astype(np.uint16) if self.format == "PPM" and file.mode == "I" else samples
        if self._is_deep_png:
            return imagecodecs.png_decode(self.path.read_bytes())
        if self.format == "JPEG2000" and file.mode in ("RGB", "RGBA"):
            samples = imagecodecs.jpeg2k_decode(self.path.read_bytes())
            return samples if samples.itemsize > 1 else None
        return None

    def _stated_white(self) -> int | None:
        # An editor's finished picture names its colours, which a laboratory camera's frame does not.
        return 65535 if self._profile or self._rescaled else None

    def _levels_of(self, samples: Array) -> Levels:
        white = self._stated_white() if samples.dtype.kind == "u" and samples.itemsize == 2 else None
        return Levels(0, white) if white and white >= samples.max() else Levels.of(samples)

    def _from_deep(self, samples: Array, levels: Levels | None) -> Image.Image:
        colors, alpha = _split_alpha(samples)
        picture = Image.fromarray((levels or self._levels_of(colors)).to_bytes(colors))
        if alpha is not None:
            picture.putalpha(Image.fromarray(Levels.of(alpha).to_bytes(alpha)))
        return picture


def _split_alpha(samples: Array) -> tuple[Array, Array | None]:
    channels = samples.shape[2] if samples.ndim == 3 else 1
    colors = samples[..., :3] if channels > 2 else samples.reshape(*samples.shape[:2], -1)[..., 0]
    return colors, samples[..., -1] if channels in (2, 4) else None
