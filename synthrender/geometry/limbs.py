"""Finds the joint angles, each within its range, that cost a few limbs the least."""

from collections.abc import Callable

import numpy as np

from synthrender.geometry.vectors import Array

_ROUNDS, _LARGEST_STEP, _PROBE = 32, 16, 0.01


def settle(costs_of: Callable[[Array], Array], wanted: Array, low: Array, high: Array) -> Array:
    """Damped least squares for L limbs of A angles in degrees, all at once, from the `wanted` angles.

    `costs_of` takes T×L×A trials, of which the first is the present angles, and gives T×L×C costs.
    """
    angles, identity = wanted.clip(low, high), np.eye(wanted.shape[-1])
    probes = np.vstack([np.zeros(len(identity)), identity * _PROBE])[:, None]
    for attempt in range(_ROUNDS):
        costs = costs_of(angles + probes)
        slopes = (costs[1:] - costs[0]).swapaxes(0, 1) / _PROBE
        downhill = -np.einsum("lvc,lc->lv", slopes, costs[0])
        # An angle that presses against its limit sits this round out.
        free = ~(((angles <= low) & (downhill < 0)) | ((angles >= high) & (downhill > 0)))
        slopes *= free[..., None]
        damping = identity * (3 + 300 * 0.7**attempt)
        step = np.linalg.solve(slopes @ slopes.transpose(0, 2, 1) + damping, (downhill * free)[..., None])[..., 0]
        limit = _LARGEST_STEP * 0.88**attempt
        if abs(step).max() < 0.1:
            break
        angles = (angles + step * limit / np.maximum(abs(step).max(axis=1, keepdims=True), limit)).clip(low, high)
    return angles
