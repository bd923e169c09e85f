"""Ties each landmark to the surface. The placements are model-labelled."""

import numpy as np
from human.surface import locate
from scipy import sparse

from synthrender.bodies.human.anatomy import LANDMARKS, PATCH_LANDMARKS, SIDES, SPOKES

# The side that each is seen from, and its two other coordinates on the unshaped left half.
_FRONT, _BACK, _SIDE, _TOP = (0, 1), (0, -1), (1, 1), (2, 1)
_PLACES = {
    "neck_front": (_FRONT, 0, 1.333),
    "sternal_notch": (_FRONT, 0, 1.29),
    "sternal_angle": (_FRONT, 0, 1.245),
    "mid_sternum": (_FRONT, 0, 1.185),
    "xiphoid": (_FRONT, 0, 1.115),
    "epigastrium": (_FRONT, 0, 1.045),
    "umbilicus": (_FRONT, 0, 0.965),
    "nape": (_BACK, 0, 1.345),
    "neck_base": (_SIDE, 0.02, 1.352),
    "clavicle_medial": (_FRONT, 0.022, 1.29),
    "clavicle_mid": (_FRONT, 0.09, 1.299),
    "acromion": (_TOP, 0.03, 0.168),
    "deltoid": (_TOP, 0.035, 0.222),
    "axilla_front": (_FRONT, 0.147, 1.217),
    "axilla_back": (_BACK, 0.148, 1.212),
    "chest_side": (_SIDE, 0.035, 1.14),
    "costal_margin": (_FRONT, 0.082, 1.045),
    "waist": (_SIDE, 0.05, 1.02),
    "iliac_crest": (_SIDE, 0.04, 0.935),
}


def tie_landmarks(points, faces, patch_starts):
    trunk = faces[(abs(points[faces, 1]) < 0.165).all(axis=1)]
    rows = []
    for name in LANDMARKS.names:
        side, _, rest = name.partition("_")
        name, sign = (rest, 1 - 2 * SIDES.index(side)) if side in SIDES else (name, 1)
        if name in _PLACES:
            (axis, towards), *place = _PLACES[name]
            mirrored = points * [1, sign, 1]
            flat = np.delete(mirrored, axis, axis=1)
            rows.append(locate(flat, trunk if axis == 1 else faces, np.array([place]), towards * mirrored[:, axis]))
        else:
            ring, spoke = PATCH_LANDMARKS.get(name, (0, -1))
            rows.append(sparse.eye_array(1, len(points), k=patch_starts[SIDES.index(side)] + 1 + ring * SPOKES + spoke))
    return sparse.vstack(rows).toarray()
