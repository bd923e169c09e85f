"""The bones and landmarks that all quadrupeds share."""

import numpy as np

from synthrender.geometry.skeleton import Skeleton

SIDES = ("left", "right")
FORELEG = ("scapula", "shoulder", "elbow", "carpus", "front_toes")
HIND_LEG = ("hip", "stifle", "hock", "rear_toes")
SPINE = ("back", "loin", "waist", "pelvis")
NECK = ("neck_1", "neck_2", "neck_3")
TAIL = tuple(f"tail_{number}" for number in range(1, 8))
EAR = tuple(f"ear_{number}" for number in range(1, 5))

LEGS = ("left_fore", "right_fore", "left_hind", "right_hind")
"""The order of every array that has a row for each leg."""
FORE, HIND = np.array([0, 1]), np.array([2, 3])
LEFTWARD = np.array([1, -1, 1, -1])

_LEG_LANDMARKS = [
    [f"{side}_{point}" for point in points]
    for side in SIDES
    for points in (("front_paw", "carpus", "elbow"), ("rear_paw", "hock", "stifle"))
]
LANDMARKS = Skeleton.from_chains(
    [
        *(name for leg in _LEG_LANDMARKS for name in leg),
        *("tail_root", "tail_tip", "left_ear_base", "right_ear_base", "nose", "chin"),
        *("left_ear_tip", "right_ear_tip", "left_eye", "right_eye", "withers", "throat", "mid_back"),
    ],
    [
        *([root, *leg[::-1]] for root, leg in zip(("withers", "tail_root") * 2, _LEG_LANDMARKS)),
        *(["nose", f"{side}_eye", f"{side}_ear_base", f"{side}_ear_tip"] for side in SIDES),
        ["nose", "chin", "throat", "withers", "mid_back", "tail_root", "tail_tip"],
    ],
    kind="quadruped",
)
