"""Draws one woman's build, and shapes the rig to it."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Choice, Option, Range
from synthrender.scene.rig import Form
from synthrender.scene.vectors import Array, mix
from synthrender.subjects.human import adults
from synthrender.subjects.human.anatomy import ARM, SIDES, human_rig, patch
from synthrender.subjects.human.breasts import Breast, grade, raise_breast
from synthrender.subjects.human.envelope import Envelope

_ANCESTRIES = ("african", "asian", "caucasian")
_FACE = ("face_width", "nose_width", "nose_length", "mouth_width", "lip_fullness", "chin", "cheekbones")
_SURGERIES = {"none": 76, "implants": 9, "reduction": 7, "mastectomy": 5, "reconstruction": 3}

# Limits and meaning.
_TRAITS = {
    "age": (adults.YOUNGEST, 90, "in years"),
    "height": (adults.SHORTEST, 1.95, "in metres"),
    "weight": (-0.8, 2, "thin to heavy"),
    "muscle": (-1, 1, "soft to muscular"),
    "proportions": (-1, 1, "uncommon to classical"),
    "shoulders": (-1, 1.5, "shoulder breadth"),
    "ribcage": (-0.3, 1.1, "the ribcage's girth"),
    "waist": (-1, 1.5, "waist girth"),
    "hips": (-0.2, 1.2, "hip girth"),
    "torso_length": (-0.7, 1, "short to long"),
    "belly": (-0.3, 0.6, "flat to round"),
    "neck_length": (-0.6, 0.6, "short to long"),
    **dict.fromkeys(_FACE, (-0.8, 0.8, "a feature of the face")),
    "breast_volume": (adults.LEAST_VOLUME, 1600, "each breast's, in millilitres"),
    "ptosis": (0, 3, "sag, which rounds to Regnault's grade"),
    "firmness": (0, 1, "soft to firm"),
    "breast_projection": (-1, 1, "round to pointed"),
    "breast_width": (-1.4, 1.4, "the footprint's size"),
    "breast_spacing": (-0.8, 1, "close to wide set"),
    "breast_height": (-1.8, 0.9, "low to high set"),
    "areola": (2.4, 8, "diameter in centimetres"),
    "nipple": (0.7, 1.7, "diameter in centimetres"),
    "asymmetry": (-0.5, 0.5, "how much larger and lower the left breast is"),
}
FIGURE_OPTIONS: list[Option] = [
    *(
        Range(name, None, meaning, limits=(low, high), individual=True)
        for name, (low, high, meaning) in _TRAITS.items()
    ),
    Choice("ancestry", _ANCESTRIES, "the largest part of the mix that shapes face and build", individual=True),
    Choice("surgery", _SURGERIES, "breast surgery that she has had", individual=True),
    Choice("surgery_side", {"left": 2, "right": 2, "both": 1}, "for mastectomy and reconstruction", individual=True),
]


@dataclass(frozen=True, eq=False)
class Figure:
    wall: Form
    """The shaped body, with a bare chest wall in place of the breasts."""
    breasts: tuple[Breast, Breast]
    surgeries: dict[str, str]
    belly: Envelope
    axis_x: float

    def form(self, lifts: tuple[float, float] = (0, 0)) -> tuple[Form, list[float]]:
        """The whole body and its breast volumes. A bra or a raised arm lifts a breast."""
        vertices = self.wall.vertices.copy()
        volumes = [raise_breast(vertices, breast, self.belly, lift) for breast, lift in zip(self.breasts, lifts)]
        return replace(self.wall, vertices=vertices), volumes

    def facts(self) -> dict[str, Any]:
        """As she stands upright and unsupported."""
        form, volumes = self.form()
        return {
            **{f"{side}_breast_volume": round(volume) for side, volume in zip(SIDES, volumes)},
            **{f"{side}_ptosis_grade": grade(form.vertices, side) for side in SIDES},
        }


@cache
def on_trunk() -> Array:
    """Which vertices are not part of an arm."""
    rig = human_rig()
    arms = rig.weights @ np.array([bone.endswith(ARM) for bone in rig.bones], np.float32)
    return (arms < 0.45) & (abs(rig.vertices[:, 1]) < np.where(rig.vertices[:, 2] > 1.1, 0.15, 0.3))


def figure(own: Draw) -> Figure:
    others = {name: weight for name, weight in own.settings["surgery"].items() if name != "mastectomy"}
    if others and (own["age"] or np.inf) < adults.YOUNGEST_AFTER_MASTECTOMY:
        own.fix(surgery=others)
    traits, surgery = _traits(own), own["surgery"]
    one_sided = surgery in ("mastectomy", "reconstruction") and own["surgery_side"] != "both"
    surgeries = {side: "none" if one_sided and own["surgery_side"] != side else surgery for side in SIDES}
    traits = adults.grown_up(traits, surgery == "mastectomy", lambda name: own.settings[name] is None)
    own.note(**traits)
    wall = _shaped(own, traits)

    fold = min(wall.vertices[patch(side)[1], 2].min() for side in SIDES)
    trunk = wall.vertices[on_trunk()]
    band = trunk[abs(trunk[:, 2] - fold) < 0.05, 0]
    axis_x = float(band.min() + band.max()) / 2
    left, right = (_breast(side, traits, surgeries[side]) for side in SIDES)
    return Figure(
        wall, (left, right), surgeries, Envelope.around(trunk, fold - 0.16, fold + 0.02, axis_x).softened(), axis_x
    )


def _traits(own: Draw) -> dict[str, float]:
    """Each is drawn with those that it depends on in real people, unless an option fixes it."""
    traits: dict[str, float] = {}

    def trait(name: str, mean: float, spread: float, skewed: bool = False) -> float:
        chance = own.traits(name).normal()
        drawn = mean * np.exp(spread * chance) if skewed else mean + spread * chance
        traits[name] = own.get(name, float(np.clip(drawn, *_TRAITS[name][:2])))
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


def _shaped(own: Draw, traits: dict[str, float]) -> Form:
    rig, weight, muscle = human_rig(), traits["weight"], traits["muscle"]
    keys = {name: value for name, value in traits.items() if name in rig.key_names}
    keys |= {"heavy": max(weight, 0), "thin": max(-weight, 0), "muscular": max(muscle, 0), "soft": max(-muscle, 0)}
    keys |= {"arm_fat": 0.4 * max(weight, 0), "face_fullness": 0.3 * weight, "height": 0}
    keys |= {
        "age": (traits["age"] - adults.YOUNGEST) / (90 - adults.YOUNGEST),
        "smile": 0.55 * own.stream("face").random(),
    }
    shares = own.traits("ancestry").dirichlet([0.5] * 3)
    keys |= {name: mix(share, name == own["ancestry"], 0.55) for name, share in zip(_ANCESTRIES, shares)}
    for side, sign in zip(SIDES, (1, -1)):
        keys[f"{side}_breast_width"] = traits["breast_width"] + sign * traits["asymmetry"]
        keys[f"{side}_breast_spacing"] = traits["breast_spacing"]
        keys[f"{side}_breast_height"] = traits["breast_height"] - sign * traits["asymmetry"]
    form = rig.shaped(keys)
    # Height goes last, so that it comes out exactly whatever the other keys did to it.
    taller, crown = rig.keys[rig.key_names.index("height")], rig.vertices[:, 2].argmax()
    amount = (traits["height"] - form.vertices[crown, 2]) / taller[crown, 2]
    count = len(form.vertices)
    return Form(rig, form.vertices + np.float32(amount) * taller[:count], form.joints + amount * taller[count:])


def _breast(side: str, traits: dict[str, float], surgery: str) -> Breast:
    lean = traits["asymmetry"] * (1 - 2 * SIDES.index(side))
    rebuilt = surgery == "reconstruction"
    return Breast(
        side,
        volume=max(traits["breast_volume"] * (1 + lean / 2), adults.LEAST_VOLUME),
        ptosis=0.05 if rebuilt else min(traits["ptosis"] * (1 + lean / 2), 3),
        firmness=traits["firmness"],
        projection=traits["breast_projection"] - rebuilt,
        implant=rebuilt or surgery == "implants",
        areola=traits["areola"] / 100 * (1 + lean / 6),
        nipple=traits["nipple"] / 100,
        flat=surgery == "mastectomy",
    )
