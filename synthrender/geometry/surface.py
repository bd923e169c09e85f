"""Points that are tied to a mesh, and so follow it into any shape and pose."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from synthrender.geometry.vectors import Array, cross, length


@dataclass(frozen=True, eq=False)
class SurfacePoints:
    faces: Array
    """N: the face that each lies in."""
    corners: Array
    """N×3: where in that face."""
    blend: sparse.csr_array
    """N×V: turns values at vertices into values at the points."""


def scatter(
    rng: np.random.Generator, vertices: Array, faces: Array, quantiles: Array, density: Array | float = 1
) -> SurfacePoints:
    """One point for each quantile, from 0 to 1, of the area. `density` weighs each face."""
    a, b, c = vertices[faces.T].astype(float)
    area = (length(cross(b - a, c - a)) * density).cumsum()
    chosen = np.searchsorted(area, quantiles * area[-1])
    corners = rng.dirichlet(np.ones(3), len(chosen)).astype(np.float32)
    rows = (corners.ravel(), faces[chosen].ravel(), np.arange(len(chosen) + 1) * 3)
    return SurfacePoints(chosen, corners, sparse.csr_array(rows, shape=(len(chosen), len(vertices))))


def even_blend(offsets: Array) -> Array:
    """For ...×N×D offsets from a place, the most even N weights that sum to 1 and give exactly that place."""
    padded = np.concatenate([offsets, np.ones((*offsets.shape[:-1], 1))], axis=-1)
    return np.linalg.pinv(padded.swapaxes(-1, -2))[..., -1]
