"""Where people put a landmark depends on the coat and the pose. These shifts follow StanfordExtra's labellers."""

from functools import lru_cache

import numpy as np

from synthrender.bodies.quadruped.anatomy import LANDMARKS, SIDES
from synthrender.bodies.species.dog.coat_points import CoatPoints
from synthrender.bodies.species.dog.rig import dog_rig
from synthrender.geometry.rig import Posed
from synthrender.geometry.vectors import Array, length, ramp, unit
from synthrender.scene.parts import Strands

_FOLDED_SHIFTS = {"hock": (0.032, 0.006, 0.022), "stifle": (0.035, 0.006, 0.03)}
"""Metres at size 0, in the axes of the skin at rest."""
_COATED_TIPS = {"tail_tip": (0.5, 30), "left_ear_tip": (0.6, 22), "right_ear_tip": (0.6, 22), "chin": (0.6, 16)}
"""Each moves by this share of the mean of so many of its nearest strands."""


def on_folded_legs(posed: Posed, scale: float) -> Array:
    """A folded hind leg hides its joints, and people mark the middle of the haunch and of the shank instead."""
    rig, landmarks = posed.rig, posed.landmarks.copy()
    for side, sign in zip(SIDES, (1, -1)):
        stifle, hock, toes = posed.joints[[rig.bone(f"{side}_{name}") for name in ("stifle", "hock", "rear_toes")]]
        folded = ramp(unit(stifle - hock) @ unit(toes - hock), -0.1, 0.6)
        for name, shift in _FOLDED_SHIFTS.items():
            row = LANDMARKS.names.index(f"{side}_{name}")
            ties = slice(*rig.anchors.indptr[row : row + 2])
            turn = np.average(
                posed.vertex_turns[rig.anchors.indices[ties]], axis=0, weights=abs(rig.anchors.data[ties])
            )
            landmarks[row] += folded * scale * turn @ np.multiply(shift, [1, sign, 1])
    return landmarks


def out_to_the_coat(landmarks: Array, points: CoatPoints, strands: Strands) -> Array:
    """Tips are marked where the fur ends."""
    landmarks = landmarks.copy()
    for name, (share, count) in _COATED_TIPS.items():
        row = LANDMARKS.names.index(name)
        near = _nearest_roots(points, row, count, len(strands.points))
        landmarks[row] += share * (strands.points[near, -1] - strands.points[near, 0]).mean(axis=0)
    landmarks[:, 2] = np.maximum(landmarks[:, 2], 0.002)
    return landmarks


@lru_cache(maxsize=16)
def _nearest_roots(points: CoatPoints, landmark: int, count: int, grown: int) -> Array:
    rig = dog_rig()
    at_rest = rig.anchors[[landmark], : len(rig.vertices)] @ rig.vertices
    return np.argpartition(length(points.points[points.at_roots][:grown] - at_rest), count)[:count]
