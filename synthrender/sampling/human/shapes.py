"""Draws one woman's build."""

import numpy as np

from synthrender.bodies.human import adults
from synthrender.bodies.human.anatomy import SIDES
from synthrender.bodies.human.body import Ancestry, Shape, Surgery
from synthrender.geometry.vectors import mix
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Choice, Option, Range
from synthrender.scene.data import traits_of

_TRAITS, _ANCESTRIES = traits_of(Shape), tuple(traits_of(Ancestry))
_FACE = ("face_width", "nose_width", "nose_length", "mouth_width", "lip_fullness", "chin", "cheekbones")
_SURGERIES = {"none": 76, "implants": 9, "reduction": 7, "mastectomy": 5, "reconstruction": 3}
_ORDINARY = {"hips": 0.15, "shoulders": 0, "weight": 0, "breast_volume": 280, "height": 1.6}
"""From these values up, a trait does not raise the least age."""
SHAPE_OPTIONS: list[Option] = [
    *(
        Range(name, None, meaning, limits=(low, high), individual=True)
        for name, (low, high, meaning) in _TRAITS.items()
    ),
    Choice("ancestry", _ANCESTRIES, "the largest part of the mix that shapes face and build", individual=True),
    Choice("surgery", _SURGERIES, "breast surgery that she has had", individual=True),
    Choice("surgery_side", {"left": 2, "right": 2, "both": 1}, "for mastectomy and reconstruction", individual=True),
]


def shape(own: Draw) -> Shape:
    others = {name: weight for name, weight in own.settings["surgery"].items() if name != "mastectomy"}
    if others and (own["age"] or np.inf) < adults.YOUNGEST_AFTER_MASTECTOMY:
        own.fix(surgery=others)
    traits, surgery = _traits(own), own["surgery"]
    traits = _grown_up(own, traits, flat_chested=surgery == "mastectomy")
    own.note(**traits)
    one_sided = surgery in ("mastectomy", "reconstruction") and own["surgery_side"] != "both"
    sides: list[Surgery] = [surgery if not one_sided or own["surgery_side"] == side else "none" for side in SIDES]
    shares = own.traits("ancestry").dirichlet([0.5] * len(_ANCESTRIES))
    ancestry = Ancestry(*(mix(share, name == own["ancestry"], 0.55) for name, share in zip(_ANCESTRIES, shares)))
    return Shape(**traits, ancestry=ancestry, left_surgery=sides[0], right_surgery=sides[1])


def _grown_up(own: Draw, traits: dict[str, float], flat_chested: bool) -> dict[str, float]:
    """Towards the joint limits: first by raising the age, then by easing whatever no option has fixed."""
    traits = dict(traits)
    if own.settings["age"] is None:
        traits["age"] = max(traits["age"], adults.least_age(traits, flat_chested))
    for name, ordinary in _ORDINARY.items():
        if traits["age"] < adults.least_age(traits, flat_chested) and own.settings[name] is None:
            traits[name] = max(traits[name], ordinary)
    return traits


def _traits(own: Draw) -> dict[str, float]:
    """Each is drawn with those that it depends on in real people, unless an option fixes it."""
    traits: dict[str, float] = {}

    def trait(name: str, mean: float, spread: float, skewed: bool = False) -> float:
        chance = own.traits(name).normal()
        drawn = mean * np.exp(spread * chance) if skewed else mean + spread * chance
        traits[name] = own.get(name, float(np.clip(drawn, _TRAITS[name].low, _TRAITS[name].high)))
        return traits[name]

    years = (trait("age", 43, 0.3, skewed=True) - 43) / 20
    trait("height", 1.635, 0.07)
    weight = trait("weight", 0.45 + 0.1 * years, 0.65)
    trait("muscle", -0.2 - 0.15 * years, 0.3)
    trait("proportions", 0, 0.4)
    trait("shoulders", -0.04 - 0.2 * weight, 0.36)
    trait("ribcage", 0.24 + 0.22 * weight, 0.17)
    trait("waist", 0.1 + 0.35 * weight, 0.3)
    trait("hips", 0.25 + 0.2 * weight, 0.25)
    trait("torso_length", 0.15, 0.39)
    trait("belly", 0.0 + 0.13 * weight, 0.07)
    for name in ("neck_length", *_FACE):
        trait(name, 0, 0.3)
    surgery = own["surgery"]
    usual = {"implants": 520, "reduction": 430}.get(surgery, 325) * np.exp(0.35 * (weight - 0.45))
    size = np.log(trait("breast_volume", usual, 0.45 if surgery == "none" else 0.25, skewed=True) / 350)
    lifted = surgery in ("implants", "reduction")
    sag = (
        trait("ptosis", 0.1, 0.08)
        if lifted
        else trait("ptosis", 0.3 * np.exp(0.6 * years + 1.0 * size), 1.0, skewed=True)
    )
    trait("firmness", 0.65 - 0.2 * sag - 0.1 * years, 0.15)
    trait("breast_projection", 0, 0.4)
    trait("breast_width", 1.45 * size - 0.15, 0.45)
    trait("breast_spacing", 0.3, 0.35)
    trait("breast_height", -0.1 - 0.25 * years, 0.6)
    trait("areola", 4.1 if surgery == "reduction" else 4.4 * np.exp(0.22 * size), 0.16, skewed=True)
    trait("nipple", 1.1, 0.18)
    trait("asymmetry", 0, 0.11)
    return traits
