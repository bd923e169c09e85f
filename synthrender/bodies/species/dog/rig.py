"""The dog's rig."""

from functools import cache

from synthrender.bodies.quadruped.anatomy import LANDMARKS
from synthrender.paths import ASSETS
from synthrender.scene.rig import Rig


@cache
def dog_rig() -> Rig:
    return Rig.load(ASSETS / "dog.npz", LANDMARKS)
