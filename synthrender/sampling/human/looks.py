"""Draws her skin, hair and clothes."""

from synthrender.bodies.human.body import WITH_BRIEFS, Clothes, Hair, LowerGarment, Skin, UpperGarment
from synthrender.bodies.human.garments import LOWER, UPPER
from synthrender.bodies.human.hairstyles import HAIRSTYLES
from synthrender.geometry.chance import pick
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Choice, Option, Range, Share
from synthrender.scene.colors import rgb, vary

LOOK_OPTIONS: list[Option] = [
    Range("skin_tone", (0, 1), "palest to darkest", limits=(0, 1), individual=True),
    Range("moles", (0, 90), "how many she has", limits=(0, 1000), whole=True, skew=2, individual=True),
    Share("freckles", 0.25, "women with freckles", individual=True),
    Share("tan_lines", 0.2, "women with tan lines", individual=True),
    Share("marker_lines", 0.15, "pictures with a surgeon's markings"),
    Choice("hairstyle", dict.fromkeys(HAIRSTYLES, 1) | {"bun": 2, "ponytail": 2}, "how she wears her hair"),
    Share("clothed", 0.5, "pictures with an upper garment; the lower body is always dressed"),
    Choice("garment", list(UPPER), "the upper garment"),
    Choice("lower_garment", list(LOWER), "the lower garment, where the upper one leaves room for it"),
]
_HAIR_COLORS = {"#15110f": 4, "#2e1f17": 3, "#55392a": 2, "#8c6c45": 1, "#bd9c68": 1, "#7a3a1e": 0.5}
_DESIGNS = {"train": (0, 400), "val": (400, 500), "test": (500, 600)}
"""No two splits share one."""


def skin(own: Draw) -> Skin:
    drawn = {name: own[name] for name in ("skin_tone", "moles", "freckles", "tan_lines", "marker_lines")}
    return Skin(**drawn, lipstick=own.stream("lipstick").random() < 0.12)


def hair(own: Draw) -> Hair:
    rng = own.traits("hair")
    weights = {name: weight ** (1 + 2 * own["skin_tone"]) for name, weight in _HAIR_COLORS.items()}
    color = vary(rng, rgb(pick(rng, weights)))
    return Hair(own["hairstyle"], tuple(color.tolist()), greying=rng.random() < 0.7)


def clothes(own: Draw) -> Clothes:
    upper: UpperGarment = own["garment"] if own["clothed"] else "none"
    lower: LowerGarment = "briefs" if upper in WITH_BRIEFS else own["lower_garment"]
    upper_design, lower_design = (
        int(own.stream(f"{option} design").integers(*_DESIGNS[own.split])) for option in ("garment", "lower_garment")
    )
    own.note(garment=upper, lower_garment=lower, lower_garment_design=f"{lower} {lower_design}")
    if upper != "none":
        own.note(garment_design=f"{upper} {upper_design}")
    return Clothes(upper, upper_design, lower, lower_design)
