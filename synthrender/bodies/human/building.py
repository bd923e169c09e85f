"""Builds a woman from her body. The same body always gives the same woman."""

import numpy as np

from synthrender.bodies.human import face
from synthrender.bodies.human.body import HumanBody
from synthrender.bodies.human.figure import figure
from synthrender.bodies.human.hair import hair, hair_color
from synthrender.bodies.human.measures import distances
from synthrender.bodies.human.posing import Standing
from synthrender.bodies.human.rest import human_rest_shape
from synthrender.bodies.human.skin import skin
from synthrender.bodies.human.tailor import Tailor
from synthrender.bodies.human.wardrobe import SUPPORTING, outfit, stand_off, worn
from synthrender.scene.adults import Human, sealed

_LIFT_BY_BRA, _LIFT_BY_ARM = 0.9, 0.4
_PRESSED_CLOTH = 0.006
"""An arm presses loose cloth in until this many metres of it are left."""


def build_human(body: HumanBody) -> Human:
    body = body.checked()
    shaped, garment = figure(body), body.clothes.garment
    standing = Standing(body, shaped.wall)
    left, right = (_LIFT_BY_BRA if garment in SUPPORTING else _LIFT_BY_ARM * raised for raised in standing.raised)
    form, _ = shaped.form((left, right))
    garments = outfit(body.clothes, Tailor(shaped, form))
    posed = form.posed(standing.cleared(form, np.minimum(stand_off(garments, form), _PRESSED_CLOTH)))

    clothes = [part for each in garments for part in worn(each, form, posed)]
    color = hair_color(body)
    parts = (
        skin(body, posed, color),
        face.eyes(body, posed),
        face.brows(body, posed, color),
        hair(body, posed, clothes, color),
        *clothes,
    )
    measures = shaped.facts() | distances(posed)
    frame = posed.landmarks, posed.joints, posed.turns, posed.vertices
    woman = Human(body.id, posed.rig, parts, *frame, measures, rest=human_rest_shape())
    return sealed(woman, clothed=garment != "none").built_from(body)
