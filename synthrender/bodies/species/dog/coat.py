"""How long a dog's fur is on each part, and how it lies."""

import numpy as np

from synthrender.bodies.fur import FurStyle
from synthrender.bodies.quadruped.body import Coat
from synthrender.bodies.species.dog.coat_points import CoatPoints
from synthrender.geometry.vectors import Array, mix, ramp


def fur_lengths(points: CoatPoints, coat: Coat) -> Array:
    """At every point, in metres at size 0."""
    regions, normals = points.regions, points.normals
    lengths = coat.fur_length * (1 + 0.3 * regions["neck"])
    lengths = mix(lengths, coat.leg_fur * mix(0.55, 1, points.on("above_paws")), regions["legs"])
    fringes = [
        points.near("ruff"),
        ramp(normals[:, 2], -0.3, -0.9) * (1 - regions["legs"]) * 0.8,
        ramp(normals[:, 0], -0.4, -0.9) * points.on("above_pasterns") * 0.8,
    ]
    lengths += coat.feathering * np.max(fringes, axis=0)
    lengths = mix(lengths, coat.tail_fur * mix(0.6, 1, points.on("plume")), regions["tail"])
    on_cheeks = points.on("behind_eyes") * points.on("below_brows")
    cheeks = mix(coat.head_fur, max(coat.head_fur, 0.6 * coat.fur_length), on_cheeks)
    whiskery = np.maximum(points.on("muzzle"), 0.6 * points.near("brow"))
    lengths = mix(lengths, mix(cheeks, coat.beard, whiskery) * (1 - 0.55 * points.near("bridge")), regions["head"])
    lengths = mix(lengths, coat.ear_fur * (1 - 0.65 * regions["ear_inside"]), regions["ear"])
    clear = np.maximum(points.near("round_eye"), points.near("round_nose"))
    return (lengths * (1 - clear) ** 1.5 * regions["furred"]).astype(np.float32)


def fur_style(points: CoatPoints, coat: Coat) -> FurStyle:
    head, legs, tail, ear = (points.regions[name][points.at_roots] for name in ("head", "legs", "tail", "ear"))
    return FurStyle(
        lift=coat.fur_lift * (1 - 0.5 * ear),
        droop=coat.fur_droop,
        curl=coat.fur_curl,
        clump=coat.fur_clump,
        mess=coat.fur_mess,
        sheen=coat.sheen,
        girth=mix(mix(0.11, 0.06, head), 0.04, np.maximum(legs, tail)),
        fineness=1 - 0.3 * head,
    )
