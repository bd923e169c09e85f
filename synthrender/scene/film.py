"""Develops rendered light into an 8-bit picture, with a camera's faults."""

import io

import numpy as np
from PIL import Image
from scipy import ndimage

from synthrender.scene.colors import LUMA, daylight, to_bytes, to_srgb
from synthrender.scene.scene import Film
from synthrender.scene.vectors import Array, mix

_MID_GREY = 0.16
_HIGHLIGHTS = 0.8
_SHOULDER = 0.55


def develop(light: Array, film: Film, rng: np.random.Generator) -> Array:
    scale = min(max(light.shape[:2]) / 256, 1)
    light = _expose(np.maximum(light, 0), film)
    if film.shake:
        light = _shake(light, film.shake * scale, rng.uniform(0, np.pi))
    picture = to_srgb(_roll_off(light) if film.metering else light)
    picture = mix(picture, picture * picture * (3 - 2 * picture), film.contrast)
    if film.blur:
        width = (film.blur if film.blur > 0 else 0.8) * scale
        picture = mix(picture, ndimage.gaussian_filter(picture, (width, width, 0)), 1 if film.blur > 0 else film.blur)
    grey = (picture @ LUMA)[..., None]
    picture = mix(grey, picture, 1 + film.saturation / 100) * (1 + film.brightness / 100)
    if film.grain:
        picture += _grain(picture.shape[:2], film, scale, rng) * (1 - film.grain_luminance * np.sqrt(grey.clip(0, 1)))
    return _compress(to_bytes(picture), film.jpeg)


def _expose(light: Array, film: Film) -> Array:
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) for side in light.shape[:2])
    off_centre = y[:, None] ** 2 + x**2
    gain = (daylight(film.warmth) * 2**film.exposure).astype(np.float32)
    if film.metering:
        weights, patches = np.exp(-1.5 * off_centre[::2, ::2]).ravel(), light[::2, ::2].reshape(-1, 3) @ LUMA + 1e-6
        # Averaging square roots keeps a lamp or a bright sky from darkening everything else.
        level = (weights @ np.sqrt(patches) / weights.sum()) ** 2
        gain *= min((_MID_GREY / level) ** film.metering, _HIGHLIGHTS / np.percentile(patches[weights > 0.45], 95))
    return light * gain * (1 - film.vignette * off_centre / 2)[..., None]


def _roll_off(light: Array) -> Array:
    headroom = 1 - _SHOULDER
    return np.minimum(light, _SHOULDER) + headroom * np.tanh(np.maximum(light - _SHOULDER, 0) / headroom)


def _shake(light: Array, length: float, angle: float) -> Array:
    """Smear evenly to both sides, so that every feature stays centred on its label."""
    reach = int(np.ceil(length / 2))
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    kernel = np.clip(length / 2 + 0.5 - abs(along), 0, 1) * np.clip(1 - abs(across), 0, 1)
    return ndimage.convolve(light, (kernel / kernel.sum())[..., None])


def _grain(shape: tuple[int, ...], film: Film, scale: float, rng: np.random.Generator) -> Array:
    noise = rng.standard_normal((*shape, 3), np.float32)
    noise = mix(noise[..., :1], noise, film.grain_color)
    width = (film.grain_size * scale - 1) / 2
    if width > 0.2:
        noise = ndimage.gaussian_filter(noise, (width, width, 0))
    return noise * (0.1 * film.grain / noise.std())


def _compress(picture: Array, quality: int) -> Array:
    if quality >= 100:
        return picture
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))
