"""Names the regions, sites and slopes of the unshaped human. Sites that have a twin are on her left."""

import numpy as np
from meshwork import named_places
from scipy.spatial import KDTree

from synthrender.bodies.human.anatomy import AREOLA_RING, ARM, BORDER_RING, SPOKES
from synthrender.bodies.human.chart import along_arm
from synthrender.geometry.sites import Site, Slope
from synthrender.geometry.vectors import bell, length, mix, ramp

TRUNK_AXIS_X = 0.045
BRIEFS = (0.69, 0.885)
"""Between these heights the rig has cloth and no skin."""

SITES = {
    "crown": Site((0.055, 0, 1.585)),
    "skull": Site((0.055, 0, 1.51)),
    "brow": Site((0.14, 0.01, 1.4955)),
    "nose_tip": Site((0.16, 0, 1.455)),
    "cheek": Site((0.135, 0.042, 1.45), (0.03, 0.02, 0.018)),
    "neck_base": Site((0.02, 0.05, 1.35)),
    "sternal_notch": Site((0.07, 0, 1.29)),
    "shoulder_tip": Site((0.03, 0.19, 1.29)),
    "armpit": Site((0.035, 0.145, 1.21), (0.035, 0.025, 0.03)),
    # Its radii are those of a box from neck to hips.
    "torso": Site((0.07, 0, 1.14), (0.1, 0.2, 0.23)),
    "xiphoid": Site((0.14, 0, 1.115)),
    "trunk_axis": Site((TRUNK_AXIS_X, 0, 1.02)),
    "waist": Site((0.035, 0.11, 1.02)),
    "navel": Site((0.135, 0, 0.962), (0.03, 0.007, 0.008)),
    "briefs_top": Site((TRUNK_AXIS_X, 0, BRIEFS[1])),
    "pelvis": Site((0.026, 0, 0.83)),
    "thigh_top": Site((0.04, 0.095, 0.8)),
    "crotch": Site((0.04, 0, 0.78)),
    "briefs_hem": Site((0.04, 0.105, BRIEFS[0])),
    "knee": Site((0.04, 0.135, 0.45)),
    "ankle": Site((0.04, 0.175, 0.07)),
}
SLOPES = {
    "top_of_head": Slope(2, 1.43, 1.58),
    "front_of_head": Slope(0, -0.01, 0.07),
    "front_of_neck": Slope(0, 0.01, 0.06),
    "back": Slope(0, 0.04, 0),
    "yoke": Slope(2, 1.22, 1.35),
    "top_of_shoulders": Slope(2, 1.22, 1.3),
    "upper_chest": Slope(2, 1.08, 1.27),
    "legs": Slope(2, 0.98, 0.6),
}


def places(rig, masks):
    """`masks` are MakeHuman's own: lips, ears and fingernails."""
    limbs = _limbs(rig)
    breasts = {"breast": _patches(rig, BORDER_RING), "areola": _patches(rig, AREOLA_RING)}
    regions = masks | limbs | breasts | _colouring(rig, masks["ears"]) | _hair(rig, masks["ears"])
    return named_places(regions | _tailoring(rig, limbs["arm"]), SITES, SLOPES)


def _patches(rig, last_ring, with_tip=True):
    flags = np.zeros(len(rig.vertices), bool)
    for tip in rig.fields["patch_starts"]:
        flags[tip + (not with_tip) : tip + 1 + (last_ring + 1) * SPOKES] = True
    return flags


def _limbs(rig):
    x, y, z = rig.vertices.T
    shares = [bone.endswith(ARM[1:]) + 0.5 * bone.endswith(ARM[0]) for bone in rig.bones]
    arm = np.minimum(rig.weights @ np.array(shares, np.float32), 1)
    clear_of_armpit = (arm > 0.9) & (along_arm(rig, rig.vertices)[0] > 0.15)
    face = (z > 1.39) & (z < 1.5) & (x > 0.07)
    return {
        "arm": arm,
        "without_arms": (rig.carried_by(*ARM) < 0.45) & (abs(y) < np.where(z > 1.1, 0.15, 0.3)),
        "left_free_arm": clear_of_armpit & (y > 0),
        "right_free_arm": clear_of_armpit & (y < 0),
        "arm_obstacle": (arm < 0.1) & (z > 0.55) & ~face,
    }


def _colouring(rig, ears):
    x, y, z = rig.vertices.T
    folded = np.column_stack([x, abs(y), z])
    from_eye = length(folded - rig.joints[rig.bone("left_eye")]) - rig.fields["eye_radius"]
    upper_lid = mix(0.45, 1, ramp(z, 1.478, 1.483))
    return {
        "flush": np.maximum(SITES["cheek"].patch(folded), 0.7 * ears),
        "hollows": np.maximum(SITES["armpit"].patch(folded), SITES["navel"].patch(folded)),
        "lids": bell(folded, (0.135, 0.028, 1.481), (0.03, 0.019, 0.013)),
        "lashes": ramp(from_eye, 0.003, 0.0012) * upper_lid * ramp(abs(z - 1.481), 0.009, 0.006),
    }


def _hair(rig, ears):
    x, y, z = rig.vertices.T
    hairline = np.interp(x, [0, 0.03, 0.05, 0.078, 0.092, 0.105, 0.13], [1.42, 1.44, 1.492, 1.475, 1.5, 1.53, 1.548])
    # The face's features, the mouth's inside and the ears' folds have normals that would throw hair about.
    features = (z > 1.39) & (z < 1.5) & ((x > 0.1) | ((x > 0.04) & (abs(y) < 0.035)))
    folds = (abs(y) > 0.064) & (z > 1.42) & (z < 1.5) & (x > 0.028) & (x < 0.085)
    return {
        "scalp": ramp(z - hairline, -0.004, 0.006) * (1 - ears),
        "forehead": (x > 0.118) & (z > 1.489) & (z < 1.53) & (x > 0.14 - 9 * y**2),
        "under_hair": (z > 0.95) & ~features & ~folds,
    }


def _tailoring(rig, arm):
    points = rig.vertices
    x, wide, z = points[:, 0], abs(points[:, 1]), points[:, 2]
    breasts = KDTree(points[_patches(rig, BORDER_RING, with_tip=False)])
    beside = mix(1, ramp(z, 1.21, 1.13), ramp(x, 0.09, 0.06) * ramp(wide, 0.07, 0.12))
    return {
        "front": x > 0.06,
        "lower_spine": (wide < 0.004) & (x < 0.03) & (z > 0.86) & (z < 1.1),
        "armpits": length(abs(points) - [0.07, 0.135, 1.215]) < 0.085,
        "near_breasts": ramp(breasts.query(points)[0], 0.028, 0.004),
        # Where cloth hangs from the bust instead of lying on the skin.
        "draped": ramp(arm, 0.5, 0.15) * ramp(z, 1.31, 1.255) * beside,
        "upper_cloth": np.where(arm > 0.5, along_arm(rig, points)[0] < 0.47, (z > 0.76) & (z < 1.385)),
        "lower_cloth": (arm <= 0.5) & (z < 1.06),
    }
