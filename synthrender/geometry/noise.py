"""Random fields: solid noise for coats and skin, tiling noise for textures."""

from functools import cache

import numpy as np
from scipy import fft

from synthrender.geometry.vectors import Array, attitude, mix

_LATTICE = 32


def solid_noise(rng: np.random.Generator, points: Array, size: float | Array, octaves: int = 2) -> Array:
    """Smooth noise at N×3 points, with a spread near 1 and features about `size` wide (one value or one per axis)."""
    total = np.zeros(len(points), np.float32)
    for octave in range(octaves):
        # All noise comes from one lattice. A random rotation and shift make it new, and hide the lattice's axes.
        axes = attitude(rng.uniform(0, 360), np.degrees(np.arcsin(rng.uniform(-1, 1))), rng.uniform(0, 360))
        cells = (axes / size * 2.1**octave).astype(np.float32) @ points.T.astype(np.float32, copy=False)
        total += _between_nodes(cells + rng.uniform(0, _LATTICE, (3, 1)).astype(np.float32)) * 0.5**octave
    return total / 0.6


@cache
def _nodes() -> Array:
    return np.pad(np.random.default_rng(0).standard_normal((_LATTICE,) * 3, np.float32), (0, 1), "wrap").ravel()


def _between_nodes(cells: Array) -> Array:
    """Trilinear, at 3×N places. SciPy's general routine takes four times as long."""
    below = np.floor(cells)
    (i, j, k), (u, v, w) = below.astype(np.intp) & (_LATTICE - 1), cells - below
    side, nodes = _LATTICE + 1, _nodes()
    first = (i * side + j) * side + k
    edges = [mix(nodes[at:].take(first), nodes[at + 1 :].take(first), w) for at in (0, side, side**2, side**2 + side)]
    return mix(mix(edges[0], edges[1], v), mix(edges[2], edges[3], v), u)


def tiling_noise(rng: np.random.Generator, side: int, size: float, stretch: float = 1, rough: float = 0) -> Array:
    """A seamless square of noise with unit spread. Features are `size` pixels wide and `stretch` times as long in x.

    `rough`, from 0 to 1, adds ever finer detail.
    """
    down, across = (np.float32(2 * size * each) for each in (fft.fftfreq(side), fft.rfftfreq(side) * stretch))
    frequency = np.sqrt(down[:, None] ** 2 + across**2)
    spectrum = np.exp(-np.minimum(frequency**2, 30)) + rough * (1 + frequency**2) ** -0.65
    spectrum[0, 0] = 0
    field = fft.irfft2(fft.rfft2(rng.standard_normal((side, side), np.float32)) * spectrum.astype(np.float32))
    return field / field.std()
