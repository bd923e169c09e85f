"""Where a mesh lies, as seen from one point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synthrender.geometry.vectors import Array, cross, dot, length

_LINES = 96


@dataclass(frozen=True, eq=False)
class Contacts:
    """Places on the mesh, in arrays of any one shape."""

    distances: Array
    faces: Array
    corners: Array
    """...×3: where in its face each lies."""


@dataclass(frozen=True, eq=False)
class Probe:
    points: Array
    faces: Array

    @cached_property
    def _balls(self) -> tuple[Array, Array]:
        corners = self.points[self.faces.T]
        return (centres := corners.mean(axis=0)), length(corners - centres).max(axis=0)

    def within(self, point: Array, reach: float | None = None) -> Contacts:
        """The nearest place in each face that comes within reach. Without a reach, the nearest of all."""
        centres, radii = self._balls
        gaps = length(centres - point)
        ids = np.flatnonzero(gaps - radii <= (gaps.min() if reach is None else reach))
        offsets = self.points[self.faces[ids]] - point
        corners = _nearest_to_origin(offsets)
        distances = length(np.einsum("fc,fca->fa", corners, offsets))
        kept = distances.argmin(keepdims=True) if reach is None else distances <= reach
        return Contacts(distances[kept], ids[kept], corners[kept])

    def chords(self, point: Array) -> Contacts:
        """L×2: what lines through the point meet first, each way. The distance is infinite where they meet nothing."""
        a, b, c = self.points[self.faces.T] - point
        planes = np.stack([cross(b, c), cross(c, a), cross(a, b)])
        volumes = dot(a, planes[0])
        hits = Contacts(np.full((_LINES, 2), np.inf), np.zeros((_LINES, 2), int), np.zeros((_LINES, 2, 3)))
        for line, direction in enumerate(_spread_directions()):
            shares = planes @ direction
            met = np.flatnonzero((shares > 0).all(axis=0) | (shares < 0).all(axis=0))
            totals = shares[:, met].sum(axis=0)
            for way, along in enumerate((volumes[met] / totals, -volumes[met] / totals)):
                if (along > 0).any():
                    first = np.where(along > 0, along, np.inf).argmin()
                    hits.distances[line, way], hits.faces[line, way] = along[first], met[first]
                    hits.corners[line, way] = shares[:, met[first]] / totals[first]
        return hits


def _spread_directions() -> Array:
    """A Fibonacci spiral over half the sphere."""
    steps = np.arange(_LINES) + 0.5
    z, around = steps / _LINES, steps * np.pi * (3 - np.sqrt(5))
    return np.column_stack([np.sqrt(1 - z * z) * np.cos(around), np.sqrt(1 - z * z) * np.sin(around), z])


def _nearest_to_origin(triangles: Array) -> Array:
    """For F×3×3 corners, the F×3 shares of them that give each triangle's nearest place."""
    starts, ends = np.roll(triangles, -1, axis=1), np.roll(triangles, -2, axis=1)
    planes, sides = cross(starts, ends), ends - starts
    areas = dot(planes, planes.sum(axis=1, keepdims=True))
    along = (-dot(starts, sides) / (dot(sides, sides) + 1e-30)).clip(0, 1)
    rows, side = np.arange(len(triangles)), length(starts + along[..., None] * sides).argmin(axis=1)
    shares = np.zeros_like(areas)
    shares[rows, (side + 1) % 3], shares[rows, (side + 2) % 3] = 1 - along[rows, side], along[rows, side]
    inside = (areas > 0).all(axis=1)
    shares[inside] = areas[inside] / areas[inside].sum(axis=1, keepdims=True)
    return shares
