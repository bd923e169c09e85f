"""The shape on which landmarks are chosen for the human."""

from functools import cache

import numpy as np

from synthrender.bodies.human.anatomy import human_rig, level
from synthrender.geometry.rest_shape import RestShape
from synthrender.geometry.vectors import Array

_MARGIN = 0.01
"""Metres by which the smallest lower garment reaches beyond the gap in the skin."""


class HumanRestShape(RestShape):
    def beneath_briefs(self, points: Array) -> Array:
        # Her hands come down to the same level, far out to the sides.
        half_way_to_hands = abs(self.joints[[self.rig.bone("left_hip"), self.rig.bone("left_wrist")], 1]).mean()
        _, y, z = np.moveaxis(points, -1, 0)
        return (z > level("briefs_hem") - _MARGIN) & (z < level("briefs_top") + _MARGIN) & (abs(y) < half_way_to_hands)


@cache
def human_rest_shape() -> RestShape:
    rig = human_rig()
    return HumanRestShape.of(rig, faces=np.vstack([rig.faces, rig.fields["briefs_faces"]]))
