"""Draws one woman."""

from typing import Any

from synthrender.bodies.human.body import HumanBody
from synthrender.bodies.human.building import build_human
from synthrender.sampling.draw import Draw
from synthrender.sampling.human.looks import LOOK_OPTIONS, clothes, hair, skin
from synthrender.sampling.human.postures import POSTURE_OPTIONS, posture
from synthrender.sampling.human.shapes import SHAPE_OPTIONS, shape
from synthrender.sampling.options import Option
from synthrender.sampling.stored_bodies import BODIES, stored_body
from synthrender.scene.adults import Human

HUMAN_OPTIONS: list[Option] = [*SHAPE_OPTIONS, *LOOK_OPTIONS, *POSTURE_OPTIONS, BODIES]


def human_body(draw: Draw, slot: int = 0, **fixed: Any) -> HumanBody:
    """The body of an adult woman who stands at the origin, facing +x. Keyword arguments fix options."""
    own = draw.subject(slot)
    own.require(HUMAN_OPTIONS, **fixed)
    own.uses("women")
    # The options are this module's, whatever the recipe declared under their names.
    own.options = {**own.options, **{option.name: option for option in HUMAN_OPTIONS}}
    own.settings = {**own.settings, **{o.name: o.parse(own.settings[o.name]) for o in HUMAN_OPTIONS}}
    own.params.clear()
    if stored := stored_body(own, HumanBody, HUMAN_OPTIONS):
        return stored
    return HumanBody(
        shape=shape(own), pose=posture(own), clothes=clothes(own), hair=hair(own), skin=skin(own), **own.origin
    ).checked()


def human(draw: Draw, slot: int = 0, **fixed: Any) -> Human:
    """An adult woman standing at the origin, facing +x. Keyword arguments fix options."""
    woman = build_human(human_body(draw, slot, **fixed))
    draw.subject(slot).note(measures=dict(woman.measures))
    return woman
