"""Small vector maths on the last axis of NumPy arrays. Angles are in degrees."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
X, Y, Z = np.eye(3)


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: ArrayLike) -> Array:
    vectors = np.asarray(vectors)
    return vectors / (length(vectors)[..., None] + 1e-20)


def reject(vectors: Array, normals: Array) -> Array:
    """The part of each vector that lies across its unit normal."""
    return vectors - dot(vectors, normals)[..., None] * normals


def ramp(values: Any, start: Any, end: Any) -> Array:
    """A smooth step: 0 at `start`, 1 at `end`, whichever is the larger."""
    t = np.clip((values - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def mix(a: Any, b: Any, share: Any) -> Any:
    return a + (b - a) * share


def bell(points: Array, centre: ArrayLike, radii: ArrayLike) -> Array:
    """A Gaussian spot: 1 at the centre, 1/e on the ellipsoid with these radii."""
    offsets = (points - np.asarray(centre, points.dtype)) / np.asarray(radii, points.dtype)
    return np.exp(-np.minimum(dot(offsets, offsets), 30))


def turn(axis: int, degrees: ArrayLike) -> Array:
    """Right-handed rotation matrices about x (0), y (1) or z (2)."""
    angle = np.radians(np.asarray(degrees))
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((*np.shape(angle), 3, 3))
    matrices[..., axis, axis] = 1
    matrices[..., i, i] = matrices[..., j, j] = np.cos(angle)
    matrices[..., j, i] = np.sin(angle)
    matrices[..., i, j] = -matrices[..., j, i]
    return matrices


def attitude(yaw: float = 0, pitch: float = 0, roll: float = 0) -> Array:
    """For a body that faces +x: yaw turns it to its left, pitch raises its nose, roll lifts its left side."""
    return turn(2, yaw) @ turn(1, -pitch) @ turn(0, roll)


def swing(start: ArrayLike, end: ArrayLike) -> Array:
    """The smallest rotation that takes one direction to another."""
    a, b = unit(start), unit(end)
    cross = np.outer(b, a) - np.outer(a, b)
    return np.eye(3) + cross + cross @ cross / max(1 + a @ b, 1e-9)


def heading(azimuth: float, elevation: float = 0) -> Array:
    """A unit vector: azimuth runs from +x towards +y, elevation upwards."""
    return attitude(azimuth, elevation)[:, 0]


def vertex_normals(vertices: Array, faces: Array) -> Array:
    a, b, c = (vertices.take(faces[:, corner], axis=0) for corner in range(3))
    areas = np.cross(b - a, c - a)
    sums = [np.bincount(faces.ravel(), np.repeat(areas[:, axis], 3), len(vertices)) for axis in range(3)]
    return unit(np.stack(sums, axis=1)).astype(vertices.dtype)
