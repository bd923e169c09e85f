"""Change through a clip: a run of poses, and the sway about them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from synthrender.geometry.vectors import Array, mix, ramp


@dataclass(frozen=True)
class Schedule:
    """The poses share the duration equally. A change is over before the next begins."""

    poses: int
    duration: float
    change_seconds: float

    def at(self, times: ArrayLike) -> tuple[Any, Any, Any]:
        """For each time: the pose that is being left, the one being taken, and how far the change has come."""
        times = np.asarray(times)
        if self.poses == 1:
            return (np.zeros(times.shape, int),) * 2 + (np.zeros(times.shape),)
        each, half = self.duration / self.poses, self.change_seconds / 2
        taken = np.round(times / each).clip(1, self.poses - 1).astype(int)
        return taken - 1, taken, ramp(times - taken * each, -half, half)

    def blend(self, values: ArrayLike, times: ArrayLike) -> Array:
        """`values` has a row for each pose."""
        values, (left, taken, share) = np.asarray(values), self.at(times)
        return mix(values[left], values[taken], np.reshape(share, np.shape(share) + (1,) * (values.ndim - 1)))


def sway(time: float, rates: Array, phases: Array) -> Array:
    """Slow swings that are 0 when the clip starts, and stay within ±2. `rates` are radians a second."""
    return np.sin(time * rates + phases) - np.sin(phases)
