"""Gives each bone axes as animation programs expect them: y along the bone, and x to the subject's left."""

import numpy as np

from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array, X, Y, Z, cross, length, reject, unit
from synthrender.scene.subject import Subject


def bone_axes(subject: Subject) -> Array:
    """J×3×3 rotations in the world, with a column for each axis."""
    axes = _at_rest(subject.rig)
    if subject.turns is None:
        return axes
    # A model's bones may also stretch, mirror or vanish. The vertices show that already.
    left, _, right = np.linalg.svd(subject.turns)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[:, None]
    return left @ right @ axes


def _at_rest(rig: Rig) -> Array:
    """A bone points at its only child, or else at the middle of its skin."""
    shares = rig.weights.sum(axis=0)[:, None]
    aims = np.where(shares > 0, rig.weights.T @ rig.vertices / np.maximum(shares, 1e-30), rig.joints).astype(float)
    for child, parent in enumerate(rig.parents):
        if parent >= 0 and np.count_nonzero(rig.parents == parent) == 1:
            aims[parent] = rig.joints[child]
    along = aims - rig.joints
    along = np.where(length(along)[:, None] > 1e-6, unit(along), Z)
    side = unit(reject(np.where(abs(along[:, 1:2]) < 0.9, Y, X), along))
    return np.stack([side, along, cross(side, along)], axis=-1)
