"""Merges the source's 57 bones into a smaller skeleton that bends evenly."""

import numpy as np

from synthrender.bodies.quadruped.anatomy import FORELEG, HIND_LEG, NECK, SIDES, SPINE, TAIL

JAW_HINGE = (0.306, 0, 0.686)
ATLAS = (0.279, 0, 0.695)
_TRUNK = {"chest": 0.09, "back": -0.02, "loin": -0.12, "waist": -0.21, "pelvis": -0.3}
"""Where along x each trunk bone has the skin to itself."""
_NUDGES = {
    "upper_leg": np.array([0, 0, 0.012]),
    "lower_leg": np.array([-0.014, 0, -0.014]),
    "foot": np.array([0.004, 0, 0.008]),
}
"""The source's tibia is a third longer than its femur, and such a leg cannot fold under a sitting dog."""
_SOURCE_FORELEG = ("scapula", "upper_arm", "lower_arm", "hand", "finger")
_SOURCE_HIND_LEG = ("upper_leg", "lower_leg", "foot", "toe")


def build_skeleton(vertices, positions, weights):
    """{bone: (parent, joint, weights)}, parents first."""
    bones = {}

    def chain(parent, names, joints, shares):
        for name, joint, share in zip(names, joints, shares):
            bones[name] = (parent, np.array(joint, float), share)
            parent = name

    def total(*names):
        return sum(weights[name] for name in names)

    trunk = total("torso", "pelvis", *(f"L_{n}" for n in range(1, 8)))
    centres = list(_TRUNK.values())[::-1]
    hats = [trunk * np.interp(vertices[:, 0], centres, row[::-1]) for row in np.eye(5)]
    joints = [(0.12, 0, 0.47), (0.035, 0, 0.48), (-0.07, 0, 0.49), (-0.165, 0, 0.5), (-0.255, 0, 0.5)]
    chain(None, ("chest", *SPINE), joints, hats)
    neck = [total("C_7", "C_6"), total("C_5", "C_4"), total("C_3", "C_2"), total("C_1", "skull"), weights["jaw"]]
    joints = [(0.165, 0, 0.5), (0.2, 0, 0.555), (0.23, 0, 0.62), np.subtract(ATLAS, (0.012, 0, 0.015)), JAW_HINGE]
    chain("chest", (*NECK, "head", "jaw"), joints, neck)
    groups = [range(4, 7), range(7, 10), range(10, 12), range(12, 14), range(14, 16), range(16, 19), range(19, 22)]
    bones["pelvis"] = (*bones["pelvis"][:2], bones["pelvis"][2] + total("Ca_1", "Ca_2", "Ca_3", "Ca_4"))
    tail = [total(*(f"Ca_{n}" for n in group if n > 4)) for group in groups]
    chain("pelvis", TAIL, [positions[f"Ca_{max(group[0], 5)}"] for group in groups], tail)
    for side, suffix in zip(SIDES, "LR"):
        for parent, names, sources in (("chest", FORELEG, _SOURCE_FORELEG), ("pelvis", HIND_LEG, _SOURCE_HIND_LEG)):
            sources = [f"{source}_{suffix}" for source in sources]
            joints = [positions[source] + _NUDGES.get(source[:-2], 0) for source in sources]
            chain(parent, [f"{side}_{name}" for name in names], joints, map(weights.get, sources))
    return bones
