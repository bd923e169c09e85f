"""Develops rendered light into an 8-bit picture, with a camera's faults."""

import io

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy import ndimage

from synthrender.geometry.vectors import Array, mix
from synthrender.scene.colors import LUMA, daylight, to_bytes, to_srgb
from synthrender.scene.scene import Film

_MID_GREY = 0.16
_HIGHLIGHTS = 0.8
_SHOULDER = 0.55


def develop(light: Array, film: Film, rng: np.random.Generator) -> Array:
    scale = min(max(light.shape[:2]) / 256, 1)
    # Channels come first from here on, which is far quicker to work on.
    light = _expose(np.maximum(light.transpose(2, 0, 1), 0, dtype=np.float32, order="C"), film)
    if film.shake:
        light = _shake(light, film.shake * scale, rng.uniform(0, np.pi))
    picture = to_srgb(_roll_off(light) if film.metering else light)
    picture += film.contrast * picture * (picture * (3 - 2 * picture) - 1)
    if film.blur:
        width = (film.blur if film.blur > 0 else 0.8) * scale
        picture = mix(picture, _blurred(picture, width), 1 if film.blur > 0 else film.blur)
    grey = np.tensordot(LUMA, picture, 1)
    picture = mix(grey, picture, 1 + film.saturation / 100) * (1 + film.brightness / 100)
    if film.grain:
        picture += _grain(grey.shape, film, scale, rng) * (1 - film.grain_luminance * np.sqrt(grey.clip(0, 1)))
    return _compress(Image.merge("RGB", [Image.fromarray(channel) for channel in to_bytes(picture)]), film.jpeg)


def _expose(light: Array, film: Film) -> Array:
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) for side in light.shape[1:])
    off_centre = y[:, None] ** 2 + x**2
    gain = (daylight(film.warmth) * 2**film.exposure).astype(np.float32)
    if film.metering:
        weights, patches = np.exp(-1.5 * off_centre[::2, ::2]).ravel(), LUMA @ light[:, ::2, ::2].reshape(3, -1) + 1e-6
        # Averaging square roots keeps a lamp or a bright sky from darkening everything else.
        level = (weights @ np.sqrt(patches) / weights.sum()) ** 2
        gain *= min((_MID_GREY / level) ** film.metering, _HIGHLIGHTS / np.percentile(patches[weights > 0.45], 95))
    return light * (gain[:, None, None] * (1 - film.vignette * off_centre / 2))


def _blurred(channels: Array, width: float) -> Array:
    """A Gaussian blur. With so few taps, shifted sums are quicker than SciPy's filter."""
    reach = int(3 * width + 0.5)
    weights = np.exp(-0.5 * (np.arange(reach + 1) / width) ** 2, dtype=np.float32)
    weights /= 2 * weights.sum() - 1
    channels = np.pad(channels, ((0, 0), (reach, reach), (reach, reach)), "symmetric")
    for axis in (1, 2):
        taps = np.moveaxis(sliding_window_view(channels, 2 * reach + 1, axis), -1, 0)
        channels = taps[reach] * weights[0]
        for step in range(1, reach + 1):
            channels += (taps[reach - step] + taps[reach + step]) * weights[step]
    return channels


def _roll_off(light: Array) -> Array:
    headroom = 1 - _SHOULDER
    return np.minimum(light, _SHOULDER) + headroom * np.tanh(np.maximum(light - _SHOULDER, 0) / headroom)


def _shake(light: Array, length: float, angle: float) -> Array:
    """Smear evenly to both sides, so that every feature stays centred on its label."""
    reach = int(np.ceil(length / 2))
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    kernel = np.clip(length / 2 + 0.5 - abs(along), 0, 1) * np.clip(1 - abs(across), 0, 1)
    return ndimage.convolve(light, (kernel / kernel.sum())[None])


def _grain(shape: tuple[int, ...], film: Film, scale: float, rng: np.random.Generator) -> Array:
    # Uniform draws cost a fraction of normal ones, and mixing them rounds off the difference.
    noise = rng.random((3, *shape), np.float32) - 0.5
    noise = mix((noise[0] + noise[1] + noise[2]) / 3**0.5, noise, film.grain_color)
    width = (film.grain_size * scale - 1) / 2
    if width > 0.2:
        noise = _blurred(noise, width)
    return noise * (0.1 * film.grain / noise.std())


def _compress(picture: Image.Image, quality: int) -> Array:
    if quality >= 100:
        return np.array(picture)
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))
