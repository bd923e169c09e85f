"""Builds a quadruped."""

from synthrender.bodies.quadruped.body import QuadrupedBody
from synthrender.bodies.quadruped.posing import poser_for
from synthrender.bodies.quadruped.species import Species
from synthrender.scene.subject import Subject


def build_quadruped(species: Species, body: QuadrupedBody) -> Subject:
    body = body.checked()
    posed = poser_for(species, body.shape).posed(body.pose)
    parts, landmarks = species.dress(body, posed)
    return Subject(body.id, posed.rig, tuple(parts), landmarks, posed.joints, posed.turns, posed.vertices).built_from(
        body
    )
