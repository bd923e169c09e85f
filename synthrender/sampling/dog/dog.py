"""Draws one dog."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from synthrender.bodies.building import build
from synthrender.bodies.quadruped.anatomy import LEGS
from synthrender.bodies.quadruped.body import Coat, QuadrupedBody, Shape
from synthrender.bodies.quadruped.posing import Poser, poser_for
from synthrender.bodies.species.dog.patterns import COLORS, PATTERNS
from synthrender.bodies.species.dog.species import DOG
from synthrender.geometry.chance import pick
from synthrender.geometry.timeline import sway
from synthrender.geometry.vectors import Array
from synthrender.sampling.dog.breeds import BREEDS, COATS, FUR, TRAITS, individual
from synthrender.sampling.dog.gaits import REPERTOIRE
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Choice, Option, Range, Share
from synthrender.sampling.quadruped.expression import Expression
from synthrender.sampling.quadruped.motion import Motion
from synthrender.sampling.stored_bodies import BODIES, stored_body
from synthrender.scene.subject import Subject

_POSES = {
    "stand": 35, "sit": 17, "sit_askew": 5, "paw_raised": 2, "sphinx": 7, "on_hip": 12, "head_on_paws": 2.5,
    "on_side": 2, "curled": 1.5, "bow": 1, "sniff": 1.5, "walk": 7, "trot": 4, "pace": 0.5,
    "transverse_gallop": 1.5, "rotary_gallop": 1, "jump": 1,
}  # fmt: skip
_EIGHT_SHAPES = {
    "train": ("labrador", "greyhound", "staffordshire", "dachshund", "malinois", "pug"),
    "val": ("beagle",),
    "test": ("boxer",),
}
_SECONDS_PER_ACTION = 2.5

DOG_OPTIONS: list[Option] = [
    Choice("breed", list(BREEDS), "the dog's breed", individual=True),
    Share("mixed", 0.2, "dogs with a second parent breed, drawn from the same breeds", individual=True),
    Share("puppy", 0.1, "puppies", individual=True),
    Choice(
        "shapes", ["breeds"], "eight: SyDog's fixed shapes, split 6/1/1", names=["breeds", "eight"], individual=True
    ),
    Choice("coat", None, "the kind of fur, in place of the breed's", names=list(COATS), individual=True),
    Choice("color", None, "the coat's main colour, in place of the breed's", names=list(COLORS), individual=True),
    Choice("pattern", None, "the coat's pattern, in place of the breed's", names=list(PATTERNS), individual=True),
    Range("spot_size", (0.7, 1.5), "scales spots, patches and stripes", limits=(0.2, 5), individual=True),
    Share("fur", 1, "dogs with curve fur", individual=True),
    Choice("pose", _POSES, "what the dog does; a clip changes between them", names=REPERTOIRE.actions),
    Share("looking", 0.6, "dogs that turn their head to the camera"),
    Range("head_turn", (-65, 65), "otherwise, degrees to the dog's left", limits=(-110, 110), bell=2.5),
    Range("head_pitch", (-28, 20), "and degrees upwards", limits=(-60, 60), bell=2.5),
    Range("head_tilt", (-20, 20), "degrees of sideways tilt", limits=(-45, 45), bell=2.5),
    Share("mouth_open", 0.42, "dogs with an open mouth"),
    Share("collar", 0.4, "dogs in a collar"),
    Share("lead", 0.35, "collars with a lead"),
    Range("lameness", 0, "how badly a moving dog limps", limits=(0, 1), individual=True),
    Choice("lame_leg", LEGS, "the leg that it limps on", individual=True),
    *(Range(name, None, t.meaning, limits=(t.low, t.high), individual=True) for name, t in TRAITS.items()),
    BODIES,
]


def dog(draw: Draw, slot: int = 0, viewer: tuple[float, float] | None = None, **fixed: Any) -> Subject:
    """A dog on the ground, facing +x, with its shoulders over the origin when the clip starts.

    `viewer` is the azimuth and elevation that a looking dog turns its head to. Keyword arguments fix options.
    """
    return build(dog_body(draw, slot, viewer, **fixed))


def dog_body(draw: Draw, slot: int = 0, viewer: tuple[float, float] | None = None, **fixed: Any) -> QuadrupedBody:
    own = draw.subject(slot)
    own.require(DOG_OPTIONS, **fixed)
    own.uses("dogs", *["dogs' clips"] * bool(draw.duration))
    if stored := stored_body(own, QuadrupedBody, DOG_OPTIONS):
        return stored
    poser, coat = _individual(own)
    motion = _motion(own, poser)
    travel = motion.travel(draw.time)
    own.note(pose=motion.action(draw.time), travel=travel)
    pose = motion.pose(draw.time, _expression(own, viewer))
    return QuadrupedBody(DOG.name, poser.shape, coat, pose, own["collar"], position=(travel, 0, 0), **own.origin)


class Course(NamedTuple):
    outline: Array
    """N×3 points round every posture of the clip, less the dog's travel."""
    distance: float
    """Metres along x by the clip's end."""


def dog_course(own: Draw, body: QuadrupedBody) -> Course:
    poser = poser_for(DOG, body.shape)
    motion, coat = _motion(own, poser), 0.6 * body.coat.fur_length * poser.scale

    def outline() -> Array:
        times = np.linspace(0, own.duration, 2 * len(motion.actions) + 1)
        postures = (poser.posed(motion.pose(time, Expression())) for time in times)
        points = np.concatenate([(posed.vertices + coat * posed.normals)[::19] for posed in postures])
        return points[ConvexHull(points).vertices]

    return Course(own.once_per_clip((motion, coat), outline), motion.travel(own.duration))


def _individual(own: Draw) -> tuple[Poser, Coat]:
    rng, breed = own.traits("shape"), own["breed"]
    other = pick(rng, own.settings["breed"])
    own.note(second_breed=(other := other if own["mixed"] else breed))
    drawn = individual(rng, breed, other, own["puppy"], own["coat"])
    if own["shapes"] == "eight":
        drawn = BREEDS[own.get("shape", pick(rng, _EIGHT_SHAPES[own.split]))].traits | COATS[own["coat"] or "smooth"]
    traits = {name: own.get(name, value) for name, value in drawn.items()}
    fur = {name: traits.pop(name) for name in FUR}
    color, _, pattern = pick(own.traits("colors"), BREEDS[breed].colourings + BREEDS[other].colourings).partition("+")
    coat = Coat(own.get("color", color), own.get("pattern", pattern or "solid"), own["spot_size"], own["fur"], **fur)
    return poser_for(DOG, Shape(**traits)), coat


def _motion(own: Draw, poser: Poser) -> Motion:
    lameness, poses = own["lameness"] * (np.array(LEGS) == own["lame_leg"]), own.settings["pose"]

    def plan() -> Motion:
        rng = own.stream("actions")
        actions = [own.options["pose"].draw(poses, own.stream("=pose"))]
        actions += [pick(rng, poses) for _ in range(round(own.duration / _SECONDS_PER_ACTION) - 1)]
        return Motion(own.stream("motion"), poser, REPERTOIRE, actions, own.duration, lameness)

    return own.once_per_clip((poser.shape, *poses.items(), *lameness), plan)


def _expression(own: Draw, viewer: tuple[float, float] | None) -> Expression:
    rng, time = own.stream("expression"), own.time
    look = np.array([own["head_turn"], own["head_pitch"], own["head_tilt"]])
    if own["looking"] and viewer:
        azimuth = (viewer[0] + 180) % 360 - 180
        look[:2] = np.clip(azimuth, -100, 100) + 0.25 * look[0], 0.6 * viewer[1] + 0.4 * look[1]
    phases = rng.uniform(0, 2 * np.pi, 5)
    look += [9, 4, 3] * sway(time, rng.uniform(0.7, 1.8, 3), phases[:3])
    mouth = rng.uniform(0.35, 1) * (1 + 0.08 * np.sin(time * 14 + phases[3])) * own["mouth_open"]
    left_ear, right_ear = rng.gamma(1.2, 7) + rng.normal(0, 5, 2)
    return Expression(
        look=tuple(look),
        mouth=mouth,
        ears_back=(float(left_ear), float(right_ear)),
        wag=rng.uniform(5, 32) * np.sin(time * rng.uniform(2, 11) + phases[4]),
        tongue=rng.uniform(0.3, 1),
        tail_raised=rng.normal(0, 18),
        tail_relaxed=np.clip(rng.normal(0.15, 0.6), 0, 1),
        tail_side=rng.uniform(-1, 1),
    )
