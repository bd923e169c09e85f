"""The dog's rig."""

from functools import cache

from synthrender.bodies.quadruped.anatomy import LANDMARKS
from synthrender.geometry.rig import Rig
from synthrender.paths import ASSETS


@cache
def dog_rig() -> Rig:
    return Rig.load(ASSETS / "dog.npz", LANDMARKS)
