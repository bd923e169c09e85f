"""Named places on a rig's unshaped skin. They are baked with the rig, so that no other code holds its coordinates."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from synthrender.geometry.vectors import Array, bell, ramp


@dataclass(frozen=True, eq=False)
class Site:
    """A point, with the patch round it. One that has a twin is given on the left."""

    centre: Any
    """3, metres."""
    radii: Any = (1, 1, 1)
    """3, metres."""

    def patch(self, points: Array, growth: Any = 1) -> Array:
        """N: 1 at the centre, and 1/e at the radii times `growth`."""
        return bell(points, self.centre, np.multiply(self.radii, growth))


@dataclass(frozen=True)
class Slope:
    """A smooth passage into some part of the body, along one axis."""

    axis: int
    start: float
    """Metres: 0 up to here, and 1 from `end` on."""
    end: float

    def at(self, points: Array) -> Array:
        return ramp(points[..., self.axis], self.start, self.end)
