"""From a body of any kind to its subject."""

from synthrender.bodies.human.body import HumanBody
from synthrender.bodies.human.building import build_human
from synthrender.bodies.imported.body import ModelBody
from synthrender.bodies.imported.library import model_of
from synthrender.bodies.quadruped.body import QuadrupedBody
from synthrender.bodies.quadruped.building import build_quadruped
from synthrender.bodies.species.dog.species import DOG
from synthrender.checks import one_of
from synthrender.errors import SynthrenderError
from synthrender.scene.body import Body
from synthrender.scene.subject import Subject

SPECIES = {species.name: species for species in (DOG,)}


def build(body: Body) -> Subject:
    """The same body always gives the same subject. It needs neither a random generator nor Blender."""
    if isinstance(body, QuadrupedBody):
        return build_quadruped(SPECIES[one_of("species", body.species, SPECIES)], body)
    if isinstance(body, HumanBody):
        return build_human(body)
    if isinstance(body, ModelBody):
        return model_of(body).build(body)
    raise SynthrenderError(f"build takes a body, such as sample.bodies[0], not {type(body).__name__}")
