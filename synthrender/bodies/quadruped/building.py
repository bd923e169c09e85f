"""Builds a quadruped."""

from functools import cache

from synthrender.bodies.quadruped.anatomy import FORELEG, HIND_LEG, NECK, SIDES, SPINE, TAIL
from synthrender.bodies.quadruped.body import QuadrupedBody
from synthrender.bodies.quadruped.posing import poser_for
from synthrender.bodies.quadruped.species import Species
from synthrender.geometry.rest_shape import RestShape
from synthrender.scene.subject import Subject

_LEG_JOINTS = (f"{side}_{bone}" for side in SIDES for bone in (*FORELEG, *HIND_LEG))
_READY_JOINTS = ("chest", *SPINE, *NECK, "head", "jaw", *TAIL, *_LEG_JOINTS)


def build_quadruped(species: Species, body: QuadrupedBody) -> Subject:
    body = body.checked()
    posed = poser_for(species, body.shape).posed(body.pose)
    parts, landmarks = species.dress(body, posed)
    frame = landmarks, posed.joints, posed.turns, posed.vertices
    return Subject(body.id, posed.rig, tuple(parts), *frame, rest=_rest_shape(species)).built_from(body)


@cache
def _rest_shape(species: Species) -> RestShape:
    return RestShape.of(species.rig(), ready_joints=_READY_JOINTS)
