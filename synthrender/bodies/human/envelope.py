"""The trunk as a radius for each height and direction. Breasts rest on it, and cloth is stretched over it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import ndimage

from synthrender.bodies.human.anatomy import azimuth
from synthrender.geometry.vectors import Array

COLUMNS, ROW_HEIGHT = 72, 0.008
ANGLES = (np.arange(COLUMNS) + 0.5) / COLUMNS * 2 * np.pi - np.pi
_FACING = np.cos(ANGLES[:, None] - ANGLES)


@dataclass(frozen=True, eq=False)
class Envelope:
    radii: Array
    """Metres: rows from the bottom up, by columns round the trunk."""
    bottom: float
    """The height of the lowest row, in metres."""
    axis_x: float
    """Metres forward to the vertical line that the radii start from."""

    @classmethod
    def around(cls, points: Array, bottom: float, top: float, axis_x: float) -> "Envelope":
        points = points[(points[:, 2] >= bottom) & (points[:, 2] < top)]
        radii = np.zeros((int((top - bottom) / ROW_HEIGHT) + 1, COLUMNS))
        columns = ((azimuth(points, axis_x) + np.pi) / (2 * np.pi) * COLUMNS).astype(int) % COLUMNS
        rows = ((points[:, 2] - bottom) / ROW_HEIGHT).astype(int)
        np.maximum.at(radii, (rows, columns), np.hypot(points[:, 0] - axis_x, points[:, 1]))
        nearest = ndimage.distance_transform_edt(radii == 0, return_distances=False, return_indices=True)
        return cls(radii[tuple(nearest)], bottom, axis_x)

    @property
    def heights(self) -> Array:
        return self.bottom + (np.arange(len(self.radii)) + 0.5) * ROW_HEIGHT

    def taut(self) -> Self:
        """Each row's convex hull, as a tape measure would lie."""
        reach = (self.radii[:, None] * _FACING).max(axis=2)
        return replace(self, radii=(reach[:, None] / np.maximum(_FACING, 1e-3)).min(axis=2))

    def draped(self, inward: float) -> Self:
        """Cloth comes back in below a bulge by only `inward` metres a metre, and climbs to it at a steady slope."""
        fall = np.arange(len(self.radii))[:, None] * ROW_HEIGHT
        below = np.maximum.accumulate((self.radii - inward * fall)[::-1])[::-1] + inward * fall
        above = np.maximum.accumulate(self.radii + 0.9 * fall) - 0.9 * fall
        return replace(self, radii=np.maximum(below, above))

    def softened(self) -> Self:
        """Smooth, yet nowhere inside what it was."""
        modes = ("nearest", "wrap")
        swollen = ndimage.maximum_filter(self.radii, (3, 1), mode=modes)
        smooth = ndimage.gaussian_filter(swollen, 1.7, mode=modes)
        lacking = ndimage.maximum_filter(np.maximum(self.radii - smooth, 0), 5, mode=modes)
        return replace(self, radii=smooth + ndimage.gaussian_filter(lacking, 1.6, mode=modes))

    def radius_at(self, points: Array) -> Array:
        rows = np.clip((points[:, 2] - self.bottom) / ROW_HEIGHT - 0.5, 0, len(self.radii) - 1)
        columns = (azimuth(points, self.axis_x) + np.pi) / (2 * np.pi) * COLUMNS - 0.5
        return ndimage.map_coordinates(
            np.pad(self.radii, ((0, 0), (1, 1)), "wrap"), [rows, columns + 1], order=1, mode="nearest"
        )

    def depth(self, points: Array) -> tuple[Array, Array]:
        """How far inside each point is, and the level direction that leads out."""
        outward = (points - [self.axis_x, 0, 0]) * [1, 1, 0]
        radius = np.hypot(outward[:, 0], outward[:, 1]) + 1e-9
        return self.radius_at(points) - radius, outward / radius[:, None]
