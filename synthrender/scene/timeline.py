"""Blends a run of poses through a clip."""

import numpy as np

from synthrender.scene.vectors import Array, ramp


def pose_weights(times: Array | float, poses: int, duration: float, change_seconds: float) -> Array:
    """How much of each pose there is at each time. The poses share the duration equally."""
    changes = np.linspace(0, duration, poses + 1)[1:-1]
    begun = ramp(np.asarray(times)[..., None], changes - change_seconds / 2, changes + change_seconds / 2)
    return -np.diff(begun, prepend=1, append=0)
