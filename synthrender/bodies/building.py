"""From a body of any kind to its subject."""

from synthrender.bodies.quadruped.body import QuadrupedBody
from synthrender.bodies.quadruped.building import build_quadruped
from synthrender.bodies.species.dog.species import DOG
from synthrender.checks import one_of
from synthrender.scene.subject import Subject

SPECIES = {species.name: species for species in (DOG,)}


def build(body: QuadrupedBody) -> Subject:
    return build_quadruped(SPECIES[one_of("species", body.species, SPECIES)], body)
