"""Ties each landmark to the skin around it. The placements are model-labelled."""

import numpy as np
from dog.features import EAR_AXIS, EAR_BASE, EAR_LENGTH, EYE_CENTRE, EYE_RADIUS, GAZE

from synthrender.bodies.quadruped.anatomy import FORELEG, HIND_LEG, LANDMARKS, TAIL
from synthrender.geometry.surface import even_blend
from synthrender.geometry.vectors import length

# Rest position on the left side, the part that it is tied to, and the radius of skin that it is tied to.
_PLACES = {
    "front_paw": ((0.203, 0.057, 0.012), "foreleg", 0.035),
    "carpus": ((0.15, 0.057, 0.113), "foreleg", 0.035),
    "elbow": ((0.156, 0.071, 0.301), "foreleg", 0.055),
    "rear_paw": ((-0.519, 0.082, 0.016), "hind leg", 0.035),
    "hock": ((-0.52, 0.075, 0.156), "hind leg", 0.04),
    "stifle": ((-0.364, 0.078, 0.352), "hind leg", 0.075),
    "tail_root": ((-0.379, 0, 0.502), "tail", 0.04),
    "tail_tip": ((-0.708, 0, 0.335), "tail", 0.025),
    "ear_base": (EAR_BASE + 0.18 * EAR_LENGTH * EAR_AXIS + (0.003, -0.004, 0.002), "ear", 0.03),
    "ear_tip": (EAR_BASE + 0.87 * EAR_LENGTH * EAR_AXIS, "ear", 0.02),
    "nose": ((0.452, 0, 0.669), "nose", 0.022),
    "chin": ((0.429, 0, 0.638), "jaw", 0.02),
    "eye": (EYE_CENTRE + 0.9 * EYE_RADIUS * GAZE, "eye", 0.02),
    "withers": ((0.085, 0, 0.555), "skin", 0.035),
    "throat": ((0.292, 0, 0.6), "skin", 0.03),
    "mid_back": ((-0.11, 0, 0.541), "skin", 0.035),
}
_PATCH = {
    "tail_root": 0.075,
    "ear_base": 0.05,
    "nose": 0.035,
    "chin": 0.034,
    "eye": 0.011,
    "elbow": 0.06,
    "stifle": 0.08,
}
"""Beside its own limb, the skin this near does not hide a landmark."""


def tie_landmarks(vertices, share, masks):
    """Each landmark's weights over the vertices, and the vertices that it lies beneath."""
    parts = {
        "foreleg": share(*FORELEG[1:]) > 0.5,
        "hind leg": share(*HIND_LEG) > 0.5,
        "tail": share(*TAIL) > 0.3,
        "jaw": (share("jaw") > 0.6) & (masks["teeth"] == 0),
        "skin": masks["ear"] == 0,
        **{name: masks[name] > 0.5 for name in ("ear", "nose", "eye")},
    }
    anchors, covers = np.zeros((2, len(LANDMARKS.names), len(vertices)))
    for row, name in enumerate(LANDMARKS.names):
        sign = {"left": 1, "right": -1}.get(name.split("_")[0], 0)
        name = name.split("_", 1)[1] if sign else name
        place, part, radius = _PLACES[name]
        offsets = vertices - np.multiply(place, [1, sign, 1])
        on_side = sign * vertices[:, 1] >= 0
        own = parts[part] & on_side
        ids = np.flatnonzero(own & (length(offsets) < radius))
        anchors[row, ids] = even_blend(offsets[ids])
        covers[row] = on_side & (length(offsets) < _PATCH.get(name, 0.05 if part == "skin" else 0))
        covers[row] += own & (part in ("foreleg", "hind leg", "tail", "ear"))
    return anchors, covers > 0
