"""Small vector maths on the last axis of NumPy arrays. Angles are in degrees."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

Array = NDArray[Any]
X, Y, Z = np.eye(3)


def dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)


def cross(a: ArrayLike, b: ArrayLike) -> Array:
    """Several times as quick as NumPy's own."""
    a, b = np.asarray(a), np.asarray(b)
    product = np.empty_like(a * b)
    for axis, (i, j) in enumerate(((1, 2), (2, 0), (0, 1))):
        product[..., axis] = a[..., i] * b[..., j] - a[..., j] * b[..., i]
    return product


def by_axis(vectors: Array) -> Array:
    """The same values, stored axis by axis. Arithmetic on many short vectors is then several times as quick."""
    return np.asfortranarray(vectors, np.float32)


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
    t = np.minimum(np.maximum((values - start) / (end - start), 0), 1)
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
    matrices[..., j, i] = sine = np.sin(angle)
    matrices[..., i, j] = -sine
    return matrices


def attitude(yaw: float = 0, pitch: float = 0, roll: float = 0) -> Array:
    """For a body that faces +x: yaw turns it to its left, pitch raises its nose, roll lifts its left side."""
    return turn(2, yaw) @ turn(1, -pitch) @ turn(0, roll)


def swing(start: ArrayLike, end: ArrayLike) -> Array:
    """The smallest rotation that takes one direction to another."""
    a, b = unit(start), unit(end)
    skew = np.outer(b, a) - np.outer(a, b)
    return np.eye(3) + skew + skew @ skew / max(1 + a @ b, 1e-9)


def heading(azimuth: float, elevation: float = 0) -> Array:
    """A unit vector: azimuth runs from +x towards +y, elevation upwards."""
    around, up = math.radians(azimuth), math.radians(elevation)
    return np.array([math.cos(around) * math.cos(up), math.sin(around) * math.cos(up), math.sin(up)])


def vertex_normals(vertices: Array, faces: Array) -> Array:
    a, b, c = (vertices.take(corner, axis=0) for corner in faces.T)
    shape, ones = (len(vertices), len(faces)), np.ones(faces.size, vertices.dtype)
    touching = sparse.csc_array((ones, faces.ravel(), np.arange(0, faces.size + 1, 3, dtype=np.int32)), shape)
    return unit(touching @ cross(b - a, c - a))
