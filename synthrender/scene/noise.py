"""Random fields: solid noise for coats and skin, tiling noise for textures."""

import numpy as np
from scipy import fft, ndimage

from synthrender.scene.vectors import Array

_LATTICE = 32


def solid_noise(rng: np.random.Generator, points: Array, size: float | Array, octaves: int = 2) -> Array:
    """Smooth noise at N×3 points, with a spread near 1 and features about `size` wide (one value or one per axis)."""
    lattice = rng.standard_normal((_LATTICE,) * 3, np.float32)
    total = np.zeros(len(points), np.float32)
    for octave in range(octaves):
        # A random rotation hides the lattice's axes.
        axes = np.linalg.qr(rng.normal(size=(3, 3)))[0]
        cells = axes @ (points / size * 2.1**octave).T + rng.uniform(0, _LATTICE, (3, 1))
        total += ndimage.map_coordinates(lattice, cells, order=1, mode="grid-wrap") * 0.5**octave
    return total / 0.6


def tiling_noise(rng: np.random.Generator, side: int, size: float, stretch: float = 1, rough: float = 0) -> Array:
    """A seamless square of noise with unit spread. Features are `size` pixels wide and `stretch` times as long in x.

    `rough`, from 0 to 1, adds ever finer detail.
    """
    frequency = np.hypot(fft.fftfreq(side)[:, None], fft.rfftfreq(side) * stretch) * size * 2
    spectrum = np.exp(-np.minimum(frequency**2, 30)) + rough * (1 + frequency**2) ** -0.65
    spectrum[0, 0] = 0
    field = fft.irfft2(fft.rfft2(rng.standard_normal((side, side), np.float32)) * spectrum.astype(np.float32))
    return field / field.std()
