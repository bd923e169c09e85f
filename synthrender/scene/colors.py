"""Colours. Scenes hold linear RGB; 8-bit pictures hold sRGB."""

import colorsys
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import ImageColor

from synthrender.geometry.vectors import Array

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32)


def to_linear(srgb: ArrayLike) -> Array:
    srgb = np.asarray(srgb, np.float32)
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Array) -> Array:
    linear = np.clip(linear, 0, 1)
    return np.minimum(linear * 12.92, 1.055 * np.maximum(linear, 0.0031308) ** (1 / 2.4) - 0.055)


def to_bytes(values: Array) -> Array:
    return (np.clip(values, 0, 1) * 255 + 0.5).astype(np.uint8)


@cache
def rgb(name: str) -> Array:
    """Linear RGB of a CSS colour such as "teal" or "#c08040"."""
    color = to_linear(np.array(ImageColor.getrgb(name)[:3]) / 255)
    color.flags.writeable = False
    return color


def vary(rng: np.random.Generator, color: Array, amount: float = 0.2) -> Array:
    """A near colour: mostly lighter or darker, slightly warmer or cooler."""
    shift = amount * (rng.normal() + 0.35 * rng.normal() * np.array([1, 0, -1.3]))
    return np.clip(color * np.exp(shift), 0.003, 0.9).astype(np.float32)


def dye(rng: np.random.Generator, vividness: float = 0.5) -> Array:
    """The colour of something made: often white, grey or black, otherwise any hue."""
    saturation = rng.uniform(0.25, 0.8) if rng.random() < vividness else rng.uniform(0, 0.25)
    return to_linear(
        colorsys.hsv_to_rgb(rng.random(), saturation, rng.uniform(0.15 + 0.1 * saturation, 0.92 - 0.25 * saturation))
    )


def daylight(warmth: float) -> Array:
    """A lamp's tint, from shade (-1) through white to a filament (1)."""
    return np.exp(warmth * np.array([0.25, 0, -0.45]))
