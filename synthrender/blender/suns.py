"""Widens a panorama's smallest, brightest lights until both engines take in all that they give."""

import numpy as np
from scipy import ndimage

from synthrender.geometry.vectors import Array

BRIGHTEST = 6e4
"""Eevee holds light in half floats, which end at 65,504."""
_MAP_WIDTH = 256
"""Cycles looks for lights at this many points around the horizon, and misses a sun that falls between them."""
_HOT = 200
"""Times the panorama's mean."""


def with_suns_spread(panorama: Array, strength: float) -> Array:
    """The same light from the same directions. A panorama that needs no change is returned itself."""
    height, width = panorama.shape[:2]
    limit, peak = BRIGHTEST / max(strength, 1e-9), panorama.max()
    ceiling = min(_HOT * float(panorama.mean()), limit / 2)
    if not peak > ceiling:
        return panorama
    area = np.sin((np.arange(height, dtype=np.float32) + 0.5) / height * np.pi)[:, None, None]
    rest = np.minimum(panorama, ceiling, dtype=np.float32)
    excess, sigma = (panorama - rest) * area, 0.5 * width / _MAP_WIDTH
    rows = np.flatnonzero(excess.reshape(height, -1).any(axis=1))
    while True:
        reach = int(4 * sigma) + 1
        band, spread = slice(max(rows[0] - reach, 0), rows[-1] + reach + 1), rest.copy()
        blurred = ndimage.gaussian_filter(excess[band], sigma, mode=("reflect", "wrap"), axes=(0, 1))
        spread[band] += blurred / area[band]
        if spread[band].max() <= limit or sigma > width / 32:
            return spread
        sigma *= 1.5
