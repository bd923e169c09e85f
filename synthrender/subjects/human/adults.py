"""The human is an adult, in a clinical or fitting photograph. These limits bind every recipe."""

from collections.abc import Callable

import numpy as np

from synthrender.errors import SynthrenderError
from synthrender.scene.vectors import ramp

YOUNGEST = 22
"""Years. The rig is baked at this age, and its age key only adds to it."""
SHORTEST = 1.45
LEAST_VOLUME = 130
_YEARS_PER_SLIGHT_TRAIT = 9
YOUNGEST_AFTER_MASTECTOMY = 35


def least_age(traits: dict[str, float], flat_chested: bool) -> float:
    """One slight trait is ordinary at any adult age. Several together need an older face and body."""
    slightness = (
        ramp(traits["height"], 1.6, SHORTEST)
        + ramp(traits["weight"], 0, -0.8)
        + (1 if flat_chested else ramp(traits["breast_volume"], 280, LEAST_VOLUME))
        + 0.5 * ramp(traits["hips"], 0.15, -0.2)
        + 0.5 * ramp(traits["shoulders"], -0.2, -1)
    )
    floor = YOUNGEST_AFTER_MASTECTOMY if flat_chested else YOUNGEST
    return floor + _YEARS_PER_SLIGHT_TRAIT * max(float(slightness) - 1, 0)


def grown_up(traits: dict[str, float], flat_chested: bool, is_free: Callable[[str], bool]) -> dict[str, float]:
    """The traits, within the joint limits: first by raising the age, then by easing whatever no option has fixed."""
    traits = dict(traits)
    if not (traits["age"] >= YOUNGEST and traits["height"] >= SHORTEST and traits["breast_volume"] >= LEAST_VOLUME):
        raise SynthrenderError(f"adults only: the least is {YOUNGEST} years, {SHORTEST} m and {LEAST_VOLUME} ml")
    if is_free("age"):
        traits["age"] = max(traits["age"], least_age(traits, flat_chested))
    for name, ordinary in {"hips": 0.15, "shoulders": 0, "weight": 0, "breast_volume": 280, "height": 1.6}.items():
        if traits["age"] < least_age(traits, flat_chested) and is_free(name):
            traits[name] = max(traits[name], ordinary)
    if traits["age"] < (least := least_age(traits, flat_chested)):
        cause = "a mastectomy with this build" if flat_chested else "a build this slight"
        raise SynthrenderError(f"adults only: {cause} needs an age of {np.ceil(least):.0f} or more")
    return traits
