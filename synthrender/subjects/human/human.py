"""Draws one woman."""

from typing import Any

import numpy as np

from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Option
from synthrender.scene.adults import Human, sealed
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.rig import Body
from synthrender.scene.vectors import Array, vertex_normals
from synthrender.subjects.human import face
from synthrender.subjects.human.figure import FIGURE_OPTIONS, figure
from synthrender.subjects.human.hair import HAIR_OPTIONS, hair, hair_color
from synthrender.subjects.human.measures import distances
from synthrender.subjects.human.posing import POSE_OPTIONS, Stance
from synthrender.subjects.human.skin import SKIN_OPTIONS, skin
from synthrender.subjects.human.tailor import Tailor
from synthrender.subjects.human.wardrobe import CLOTHES_OPTIONS, SUPPORTING, outfit, stand_off, upper_garment, worn

HUMAN_OPTIONS: list[Option] = [*FIGURE_OPTIONS, *SKIN_OPTIONS, *HAIR_OPTIONS, *CLOTHES_OPTIONS, *POSE_OPTIONS]
_LIFT_BY_BRA, _LIFT_BY_ARM = 0.9, 0.4
_PRESSED_CLOTH = 0.006
"""An arm presses loose cloth in until this much of it is left."""


def human(draw: Draw, slot: int = 0, **fixed: Any) -> Human:
    """An adult woman standing at the origin, facing +x. Keyword arguments fix options."""
    own = draw.subject(slot)
    own.require(HUMAN_OPTIONS, **fixed)
    own.uses("women")
    # The limits are this module's, whatever options the recipe declared or fixed.
    own.options = {**own.options, **{option.name: option for option in HUMAN_OPTIONS}}
    own.settings = {**own.settings, **{o.name: o.parse(own.settings[o.name]) for o in HUMAN_OPTIONS}}
    own.params.clear()

    build = figure(own)
    stance, garment = Stance(own, build.wall), upper_garment(own)
    left, right = (_LIFT_BY_BRA if garment in SUPPORTING else _LIFT_BY_ARM * raised for raised in stance.raised)
    form, _ = build.form((left, right))
    garments = outfit(own, Tailor(build, form))
    body = form.posed(stance.cleared(form, np.minimum(stand_off(garments, form), _PRESSED_CLOTH)))
    own.note(measures=build.facts() | distances(body))

    clothes = [part for each in garments for part in worn(each, form, body)]
    color = hair_color(own)
    parts: list[Part] = [
        skin(own, body, build.surgeries, color),
        face.eyes(own.traits("eyes"), body, own["skin_tone"], own.stream("gaze").normal(0, [6, 2])),
        face.brows(own.traits("brows"), body, color),
        hair(own, body, _under_hair(body, clothes), color),
        *clothes,
    ]
    return sealed(Human(own.subject_id, body.rig, tuple(parts), body.landmarks, body.joints), clothed=garment != "none")


def _under_hair(body: Body, clothes: list[Part]) -> tuple[Array, Array]:
    """Points and normals of the head, the shoulders and what is worn on them."""
    x, y, z = body.rig.vertices.T
    # The face's features, the mouth's inside and the ears' folds have normals that would throw hair about.
    features = (z > 1.39) & (z < 1.5) & ((x > 0.1) | ((x > 0.04) & (abs(y) < 0.035)))
    ears = (abs(y) > 0.064) & (z > 1.42) & (z < 1.5) & (x > 0.028) & (x < 0.085)
    chosen = np.flatnonzero((z > 0.95) & ~features & ~ears)
    surfaces = [(body.vertices[chosen], body.normals[chosen])]
    surfaces += [
        (part.vertices, vertex_normals(part.vertices, part.faces)) for part in clothes if isinstance(part, Mesh)
    ]
    points, normals = (np.concatenate(column) for column in zip(*surfaces))
    return points[points[:, 2] > 0.85][::2], normals[points[:, 2] > 0.85][::2]
