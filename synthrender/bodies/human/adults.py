"""The least age, height and build of the human, singly and together."""

from collections.abc import Mapping

import numpy as np

from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import ramp

YOUNGEST, OLDEST = 22, 90
"""Years. The rig is baked at the first, and its age key only adds to it."""
YOUNGEST_AFTER_MASTECTOMY = 35
SHORTEST = 1.45
"""Metres."""
LEAST_VOLUME = 130
"""Millilitres in each breast."""
_YEARS_PER_SLIGHT_TRAIT = 9


def least_age(traits: Mapping[str, float], flat_chested: bool) -> float:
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


def require_grown(traits: Mapping[str, float], flat_chested: bool) -> None:
    if traits["age"] < (least := least_age(traits, flat_chested)):
        cause = "a mastectomy with this build" if flat_chested else "a build this slight"
        raise SynthrenderError(f"adults only: {cause} needs an age of {np.ceil(least):.0f} or more")
