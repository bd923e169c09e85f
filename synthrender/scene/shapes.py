"""Simple meshes, for props and for building larger things."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from synthrender.geometry.vectors import Array, cross, reject, unit
from synthrender.scene.colors import rgb
from synthrender.scene.parts import Material, Mesh

Color = str | ArrayLike
MATTE = Material()
_SQUARE = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]) / 2
_CUBE = np.concatenate([np.roll(_SQUARE * [1, sign, sign], axis, axis=1) for axis in range(3) for sign in (1, -1)])
_CUBE_FACES = (np.arange(6)[:, None, None] * 4 + [[0, 1, 2], [0, 2, 3]]).reshape(-1, 3)


def linear(color: Color) -> Array:
    return rgb(color) if isinstance(color, str) else np.asarray(color, np.float32)


@lru_cache(maxsize=256)
def grid_faces(rows: int, columns: int, closed: bool = False) -> Array:
    """Triangles over a rows×columns grid of vertices. `closed` joins the last column to the first."""
    ids = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        ids = np.hstack([ids, ids[:, :1]])
    a, b, c, d = ids[:-1, :-1], ids[:-1, 1:], ids[1:, 1:], ids[1:, :-1]
    return _shared(np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3).astype(np.int32))


@lru_cache(maxsize=256)
def _grid_uv(rows: int, columns: int) -> Array:
    return _shared(np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), axis=-1).reshape(-1, 2))


def _shared(array: Array) -> Array:
    array.flags.writeable = False
    return array


def sheet(grid: Array, color: Color = "white", material: Material = MATTE, closed: bool = False) -> Mesh:
    """A surface through a rows×columns×3 grid of points."""
    rows, columns = grid.shape[:2]
    faces, uv = grid_faces(rows, columns, closed).copy(), _grid_uv(rows, columns).copy()
    return Mesh(grid.reshape(-1, 3), faces, linear(color), material, uv)


def ball(
    centre: ArrayLike,
    radius: ArrayLike,
    color: Color = "white",
    material: Material = MATTE,
    squareness: float = 0,
    segments: int = 16,
) -> Mesh:
    """A sphere, or an ellipsoid given three radii. `squareness` near 1 makes it a cushion."""
    return sheet(_globe(segments, squareness) * np.asarray(radius) + np.asarray(centre), color, material, closed=True)


@lru_cache(maxsize=64)
def _globe(segments: int, squareness: float) -> Array:
    latitude = np.linspace(-np.pi / 2, np.pi / 2, segments // 2 + 3)[:, None]
    longitude = np.linspace(0, 2 * np.pi, segments, endpoint=False)
    ring = np.cos(latitude)
    grid = np.stack(np.broadcast_arrays(ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)), axis=-1)
    return np.sign(grid) * np.abs(grid.round(9)) ** (1 - squareness)


def box(centre: ArrayLike, size: ArrayLike, color: Color = "white", material: Material = MATTE) -> Mesh:
    """A box. A texture repeats every metre."""
    vertices = _CUBE * np.asarray(size) + np.asarray(centre)
    uv = np.concatenate([vertices[:8, :2], vertices[8:16, 1:], vertices[16:, ::2]])
    return Mesh(vertices, _CUBE_FACES.copy(), linear(color), material, uv, smooth=False)


def tube(
    path: ArrayLike, radius: ArrayLike, color: Color = "white", material: Material = MATTE, sides: int = 8
) -> Mesh:
    """An open tube along a path, with one radius or one per point."""
    path = np.asarray(path, float)
    along = unit(np.gradient(path, axis=0))
    # The direction that the path follows least gives a frame that never flips.
    across = unit(reject(np.linalg.eigh(along.T @ along)[1][:, 0], along))
    angle = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    ring = across[:, None] * np.cos(angle) + cross(along, across)[:, None] * np.sin(angle)
    return sheet(path[:, None] + ring * np.reshape(radius, (-1, 1, 1)), color, material, closed=True)
