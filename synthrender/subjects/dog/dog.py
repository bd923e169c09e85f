"""Draws one dog."""

from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Choice, Option, Range, Share, pick
from synthrender.scene.parts import Part
from synthrender.scene.scene import Subject
from synthrender.scene.vectors import Array, X
from synthrender.subjects import fur
from synthrender.subjects.dog import gear
from synthrender.subjects.dog.anatomy import dog_rig
from synthrender.subjects.dog.breeds import BREEDS, COATS, individual
from synthrender.subjects.dog.coat import fur_lengths, fur_style
from synthrender.subjects.dog.motion import ACTIONS, Motion
from synthrender.subjects.dog.patterns import COLORS, PATTERNS, coat_colors
from synthrender.subjects.dog.placement import on_folded_legs, out_to_the_coat
from synthrender.subjects.dog.posing import Expression, Poser
from synthrender.subjects.dog.sites import Sites, coat_sites
from synthrender.subjects.dog.skin import skin
from synthrender.subjects.dog.traits import SHAPE, TRAITS

_LEGS = ("left_fore", "right_fore", "left_hind", "right_hind")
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
    Choice("pose", _POSES, "what the dog does; a clip changes between them", names=ACTIONS),
    Share("looking", 0.6, "dogs that turn their head to the camera"),
    Range("head_turn", (-65, 65), "otherwise, degrees to the dog's left", limits=(-110, 110), bell=2.5),
    Range("head_pitch", (-28, 20), "and degrees upwards", limits=(-60, 60), bell=2.5),
    Range("head_tilt", (-20, 20), "degrees of sideways tilt", limits=(-45, 45), bell=2.5),
    Share("mouth_open", 0.42, "dogs with an open mouth"),
    Share("collar", 0.4, "dogs in a collar"),
    Share("lead", 0.35, "collars with a lead"),
    Range("lameness", 0, "how badly a moving dog limps", limits=(0, 1), individual=True),
    Choice("lame_leg", _LEGS, "the leg that it limps on", individual=True),
    *(Range(name, None, t.meaning, limits=(t.low, t.high), individual=True) for name, t in TRAITS.items()),
]


def dog(draw: Draw, slot: int = 0, viewer: tuple[float, float] | None = None, **fixed: Any) -> Subject:
    """A dog on the ground, facing +x, with its shoulders over the origin when the clip starts.

    `viewer` is the azimuth and elevation that a looking dog turns its head to. Keyword arguments fix options.
    """
    own = draw.subject(slot)
    own.require(DOG_OPTIONS, **fixed)
    own.uses("dogs", *["dogs' clips"] * bool(draw.duration))
    traits, poser, motion = _living(own)
    moment = motion.at(draw.time)
    own.note(pose=moment.action, travel=moment.travel)
    body = poser.body(moment, _expression(own, viewer))

    sites = coat_sites(draw.strands(fur.STRANDS))
    lengths = fur_lengths(sites, traits) * own["fur"]
    colors, count = _colors(own, sites), len(body.vertices)
    parts: list[Part] = [skin(own.traits("skin"), body, colors[:count], lengths[:count], traits["sheen"])]
    landmarks = on_folded_legs(body, poser.scale)
    if own["fur"]:
        strands = fur.grow(
            own.traits("fur"), sites.roots, body, fur_style(sites, traits), poser.scale, lengths[count:], colors[count:]
        )
        parts += fur.in_layers(strands)
        landmarks = out_to_the_coat(landmarks, sites, strands)
    if own["collar"]:
        parts.append(gear.collar(own.stream("collar"), body, lengths[:count] * poser.scale, poser.scale))
    return Subject(own.subject_id, body.rig, tuple(parts), landmarks, body.joints).moved(X * moment.travel)


def dog_course(draw: Draw, slot: int = 0) -> tuple[Array, float]:
    """Points that outline every posture of the clip, less the dog's travel, and how far along x it travels."""
    own = draw.subject(slot)
    traits, poser, motion = _living(own)
    expression = Expression(np.zeros(3), 0, 0, np.zeros(2), 0, 0, 0, 0)
    times = np.linspace(0, draw.duration, 2 * len(motion.actions) + 1)

    def outline() -> Array:
        bodies = (poser.body(motion.at(time), expression) for time in times)
        coat = 0.6 * traits["fur_length"] * poser.scale
        points = np.concatenate([(body.vertices + coat * body.normals)[::19] for body in bodies])
        return points[ConvexHull(points).vertices]

    return own.once_per_clip(motion, outline), motion.travel(draw.duration)


def _living(own: Draw) -> tuple[dict[str, float], Poser, Motion]:
    rng, breed = own.traits("shape"), own["breed"]
    other = pick(rng, own.settings["breed"])
    own.note(second_breed=other if own["mixed"] else breed)
    drawn = individual(rng, breed, own.params["second_breed"], own["puppy"], own["coat"])
    if own["shapes"] == "eight":
        shape = own.get("shape", pick(rng, _EIGHT_SHAPES[own.split]))
        drawn = BREEDS[shape].traits | COATS[own["coat"] or "smooth"]
    traits = {name: own.get(name, value) for name, value in drawn.items()}
    # Keys add up, so each is scaled by the sizes that apply to its part.
    head = 1 + traits["head_size"]
    on_head = ("skull", "forehead", "muzzle", "jowls", "nose", "eye", "ear")
    keys = {name: traits[name] * (1 + traits["size"]) * (head if name.startswith(on_head) else 1) for name in SHAPE}
    poser = Poser(dog_rig().shaped(keys | {"size": traits["size"]}), traits)

    lameness = own["lameness"] * (np.array(_LEGS) == own["lame_leg"])

    def motion() -> Motion:
        rng = own.stream("actions")
        actions = [own.options["pose"].draw(own.settings["pose"], own.stream("=pose"))]
        actions += [pick(rng, own.settings["pose"]) for _ in range(round(own.duration / _SECONDS_PER_ACTION) - 1)]
        return Motion(own.stream("motion"), poser.legs, actions, own.duration, lameness)

    return traits, poser, own.once_per_clip((*traits.values(), *own.settings["pose"].items(), *lameness), motion)


def _expression(own: Draw, viewer: tuple[float, float] | None) -> Expression:
    rng, time = own.stream("expression"), own.time
    look = np.array([own["head_turn"], own["head_pitch"], own["head_tilt"]])
    if own["looking"] and viewer:
        azimuth = (viewer[0] + 180) % 360 - 180
        look[:2] = np.clip(azimuth, -100, 100) + 0.25 * look[0], 0.6 * viewer[1] + 0.4 * look[1]
    phases = rng.uniform(0, 2 * np.pi, 5)
    look += [9, 4, 3] * (np.sin(time * rng.uniform(0.7, 1.8, 3) + phases[:3]) - np.sin(phases[:3]))
    mouth = rng.uniform(0.35, 1) * (1 + 0.08 * np.sin(time * 14 + phases[3])) * own["mouth_open"]
    ears = rng.gamma(1.2, 7) + rng.normal(0, 5, 2)
    wag = rng.uniform(5, 32) * np.sin(time * rng.uniform(2, 11) + phases[4])
    return Expression(
        look,
        mouth,
        rng.uniform(0.3, 1),
        ears,
        rng.normal(0, 18),
        np.clip(rng.normal(0.15, 0.6), 0, 1),
        rng.uniform(-1, 1),
        wag,
    )


def _colors(own: Draw, sites: Sites) -> Array:
    rng = own.traits("colors")
    color, *patterns = pick(rng, BREEDS[own["breed"]].colourings + BREEDS[own.params["second_breed"]].colourings).split(
        "+"
    )
    patterns = own.get("pattern", "+".join(patterns) or "solid").split("+")
    return coat_colors(rng, sites, own.get("color", color), patterns, own["spot_size"])
