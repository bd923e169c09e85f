"""The dog's rig and the names of its parts."""

from functools import cache

from synthrender.paths import ASSETS
from synthrender.scene.rig import LandmarkSet, Rig

SIDES = ("left", "right")
FORELEG = ("scapula", "shoulder", "elbow", "carpus", "front_toes")
HIND_LEG = ("hip", "stifle", "hock", "rear_toes")
SPINE = ("back", "loin", "waist", "pelvis")
NECK = ("neck_1", "neck_2", "neck_3")
TAIL = tuple(f"tail_{number}" for number in range(1, 8))
EAR = tuple(f"ear_{number}" for number in range(1, 5))

JOINT_RANGES = {
    "shoulder": (57, 165),
    "elbow": (36, 165),
    "carpus": (32, 196),
    "hip": (50, 162),
    "stifle": (42, 162),
    "hock": (39, 164),
}
"""Degrees between neighbouring bones, after Jaegger et al. 2002."""
PELVIS_SLOPE = 25
"""Degrees by which the pelvis's long axis, the hip angle's other arm, rises towards the head."""

_LEGS = [
    [f"{side}_{point}" for point in points]
    for side in SIDES
    for points in (("front_paw", "carpus", "elbow"), ("rear_paw", "hock", "stifle"))
]
LANDMARKS = LandmarkSet.from_chains(
    [
        *(name for leg in _LEGS for name in leg),
        *("tail_root", "tail_tip", "left_ear_base", "right_ear_base", "nose", "chin"),
        *("left_ear_tip", "right_ear_tip", "left_eye", "right_eye", "withers", "throat", "mid_back"),
    ],
    [
        *([root, *leg[::-1]] for root, leg in zip(("withers", "tail_root") * 2, _LEGS)),
        *(["nose", f"{side}_eye", f"{side}_ear_base", f"{side}_ear_tip"] for side in SIDES),
        ["nose", "chin", "throat", "withers", "mid_back", "tail_root", "tail_tip"],
    ],
)


@cache
def dog_rig() -> Rig:
    return Rig.load(ASSETS / "dog.npz", LANDMARKS)
