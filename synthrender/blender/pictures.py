"""Moves pixels between NumPy and Blender."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from synthrender.blender.suns import BRIGHTEST, with_suns_spread
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.paths import ASSETS
from synthrender.scene.scene import Sky

_WIDEST_PANORAMA = 2048


def pixels_of(image: Any) -> Array:
    """H×W×3, top row first."""
    width, height = image.size
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return np.broadcast_to(pixels[::-1, :, :3], (height, width, 3))


def finite(light: Array) -> Array:
    # Unlike `maximum`, `fmax` also turns NaN into 0.
    return np.minimum(np.fmax(light, 0), BRIGHTEST)


def read_linear(path: Path, widest: int | None = None) -> Array:
    """All the file's light, however bright. What is negative or no number counts as none."""
    try:
        image = bpy.data.images.load(str(path))
    except RuntimeError:
        raise SynthrenderError(f"cannot read the picture {path}") from None
    try:
        width, height = image.size
        if not width:
            raise SynthrenderError(f"cannot read the picture {path}: it is damaged or not a picture")
        if not widest or width <= widest:
            return _mended(pixels_of(image))
        size = widest, max(1, height * widest // width)
        image.scale(*size)
        if not np.isfinite(light := pixels_of(image)).all():
            # An overflowed pixel has spoilt its neighbours. Mending every file first would double the memory needed.
            image.reload()
            pixels = np.empty(len(image.pixels), np.float32)
            image.pixels.foreach_get(pixels)
            image.pixels.foreach_set(_mended(pixels))
            image.scale(*size)
            light = pixels_of(image)
        return _mended(light)
    finally:
        bpy.data.images.remove(image)


def _mended(light: Array) -> Array:
    light = np.fmax(light, 0)
    if (overflowed := np.isinf(light)).any():
        light[overflowed] = light[~overflowed].max(initial=np.finfo(np.float16).max)
    return light


def panorama_of(sky: Sky) -> Array:
    if isinstance(sky.panorama, np.ndarray):
        return with_suns_spread(_levelled(sky.panorama) if sky.levelled else sky.panorama, sky.strength)
    path = Path(sky.panorama)
    if path.is_relative_to(ASSETS):
        # These are coarse enough for Cycles to find their suns, and fit half floats unless they are turned up.
        panorama = _shipped_panorama(path, sky.levelled)
        too_bright = sky.strength > 1 and panorama.max() * sky.strength > BRIGHTEST
        return with_suns_spread(panorama, sky.strength) if too_bright else panorama
    return _users_panorama(path, sky.levelled, sky.strength)


def _read_panorama(path: Path, levelled: bool) -> Array:
    panorama = read_linear(path, _WIDEST_PANORAMA)
    return _levelled(panorama) if levelled else panorama


# The shipped skies are few and small, and users' may be neither.
_shipped_panorama, _recent_panorama = cache(_read_panorama), lru_cache(maxsize=4)(_read_panorama)


@lru_cache(maxsize=4)
def _users_panorama(path: Path, levelled: bool, strength: float) -> Array:
    return with_suns_spread(_recent_panorama(path, levelled), strength)


def _levelled(panorama: Array) -> Array:
    rows = np.ones(panorama.shape[1], np.float32) @ panorama[: max(len(panorama) // 2, 1)] / panorama.shape[1]
    light = np.average(rows, axis=0, weights=np.sin((np.arange(len(rows)) + 0.5) / len(rows) * np.pi / 2)) + 1e-9
    return panorama / (light**0.85 * light.mean() ** 0.15).astype(np.float32)


class Canvas:
    """The image of one texture node. Its pixels change while the shader stays as compiled."""

    def __init__(self, node: Any, linear: bool) -> None:
        self.image = node.image = bpy.data.images.new("canvas", 1, 1, float_buffer=linear)
        self.shown: Array | None = None

    def show(self, picture: Array) -> None:
        if picture is self.shown:
            return
        self.shown = picture
        height, width = picture.shape[:2]
        if tuple(self.image.size) != (width, height):
            self.image.generated_width, self.image.generated_height = width, height
        pixels = np.ones((height, width, 4), np.float32)
        scale = np.float32(1 / 255 if picture.dtype == np.uint8 else 1)
        for channel in range(3):
            np.multiply(picture[::-1, :, channel], scale, out=pixels[..., channel])
        self.image.pixels.foreach_set(pixels.ravel())
        self.image.update()
        self.image.update_tag()
