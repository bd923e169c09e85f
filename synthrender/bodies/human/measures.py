"""The distances that surgeons and tailors take, in centimetres, on the body as it is drawn."""

import numpy as np
from scipy.spatial import ConvexHull

from synthrender.bodies.human.anatomy import LOWER_SPOKE, SIDES, patch, region
from synthrender.geometry.rig import Posed
from synthrender.geometry.vectors import length


def distances(posed: Posed) -> dict[str, float]:
    """All are straight lines between landmarks, but for the two taken with a tape."""
    points = dict(zip(posed.rig.skeleton.names, posed.landmarks))

    def between(a: str, b: str) -> float:
        return float(length(points[a] - points[b]))

    found = {
        "nipple_to_nipple": between("left_nipple", "right_nipple"),
        "shoulder_breadth": between("left_acromion", "right_acromion"),
        "notch_to_umbilicus": between("sternal_notch", "umbilicus"),
        "chest_circumference": _chest(posed),
    }
    for side in SIDES:
        rings = patch(side)[1]
        # The tape starts at the nipple's base, and follows the skin.
        tape = posed.vertices[rings[3:, LOWER_SPOKE]]
        found |= {
            f"{side}_notch_to_nipple": between("sternal_notch", f"{side}_nipple"),
            f"{side}_nipple_to_fold": float(length(np.diff(tape, axis=0)).sum()),
            f"{side}_base_width": between(f"{side}_breast_medial", f"{side}_breast_lateral"),
            f"{side}_areola_diameter": between(f"{side}_areola_medial", f"{side}_areola_lateral"),
        }
    return {name: round(100 * value, 2) for name, value in found.items()}


def _chest(posed: Posed) -> float:
    """Round the fullest part of the breasts, level with the chest."""
    upright = posed.vertices @ posed.turns[posed.rig.bone("chest")]
    breasts = upright[np.concatenate([patch(side)[1][4:].ravel() for side in SIDES])]
    level = breasts[breasts[:, 0].argmax(), 2]
    return float(ConvexHull(upright[region("without_arms") & (abs(upright[:, 2] - level) < 0.012), :2]).area)
