"""The 1€ filter (Casiez, Roussel and Vogel 2012): strong on a landmark that rests, light on one that moves."""

import numpy as np

from synthrender.geometry.vectors import Array, length, mix

_RESTING_HERTZ, _SPEED_HERTZ = 1.0, 2.0
_HERTZ_PER_SPEED = 40
"""Speed is in windows a second, so the filter acts the same at any resolution."""


class Smoother:
    """It uses no later frame, so it works on a live camera."""

    def __init__(self, points: Array) -> None:
        self.points, self._velocity = points, np.zeros_like(points)

    def follow(self, points: Array, seconds: float, side: float) -> Array:
        self._velocity = mix(self._velocity, (points - self.points) / seconds, _share(_SPEED_HERTZ, seconds))
        cutoff = _RESTING_HERTZ + _HERTZ_PER_SPEED * length(self._velocity)[:, None] / side
        self.points = mix(self.points, points, _share(cutoff, seconds))
        return self.points


def _share(hertz: float | Array, seconds: float) -> float | Array:
    return 1 / (1 + 1 / (2 * np.pi * hertz * seconds))
