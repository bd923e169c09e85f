"""Props along a track, of which a frame takes only the near ones, however long the track is."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from synthrender.geometry.vectors import Array, length, ramp
from synthrender.scene.parts import Mesh, merge

_WHOLE, _GONE = 6, 10
"""Metres beyond the camera's own distance. Between the two a thing dwindles, so that none appears at once."""
_FURTHEST_SLAT = 40
_PLAIN_FACES = 5000


class Scenery:
    def __init__(self, bounds: list[Mesh], things: list[Mesh]) -> None:
        """`bounds` are walls and fences, which may be as long as the track."""
        self._bounds, self._things = bounds, things

    def all(self) -> list[Mesh]:
        return [*self._bounds, *self._things]

    def around(self, spot: Array, distance: float) -> list[Mesh]:
        alike = defaultdict(list)
        for number in self._feet.query_ball_point(spot, _GONE + distance, return_sorted=True):
            mesh, foot = self._things[number], self._feet.data[number]
            size = ramp(length(foot - spot) - distance, _GONE, _WHOLE)
            shrunk = mesh if size == 1 else replace(mesh, vertices=foot + (mesh.vertices - foot) * size)
            alike[id(mesh.material.texture), mesh.smooth].append(shrunk)
        bounds = [_near_part(mesh, *index, spot) if index else mesh for mesh, index in zip(self._bounds, self._slats)]
        return [*bounds, *map(merge, alike.values())]

    @cached_property
    def _feet(self) -> KDTree:
        return KDTree(np.reshape([mesh.vertices.mean(axis=0) * [1, 1, 0] for mesh in self._things], (-1, 3)))

    @cached_property
    def _slats(self) -> list[tuple[KDTree, Array] | None]:
        return [_index(mesh) if len(mesh.faces) > _PLAIN_FACES else None for mesh in self._bounds]


def _index(fence: Mesh) -> tuple[KDTree, Array]:
    """Where each face is, and which are rails that run its whole length."""
    corners = fence.vertices[fence.faces]
    return KDTree(corners[:, 0]), np.flatnonzero(length(np.ptp(corners, axis=1)) > _FURTHEST_SLAT)


def _near_part(fence: Mesh, places: KDTree, rails: Array, spot: Array) -> Mesh:
    near = np.union1d(np.array(places.query_ball_point(spot, _FURTHEST_SLAT), int), rails)
    used, faces = np.unique(fence.faces[near], return_inverse=True)
    return replace(fence, vertices=fence.vertices[used], faces=faces.reshape(-1, 3), colors=fence.colors[used])
