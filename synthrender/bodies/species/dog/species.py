"""The dog, as a species of quadruped."""

from synthrender.bodies import fur
from synthrender.bodies.quadruped.body import QuadrupedBody
from synthrender.bodies.quadruped.species import Species
from synthrender.bodies.species.dog import gear
from synthrender.bodies.species.dog.coat import fur_lengths, fur_style
from synthrender.bodies.species.dog.coat_points import coat_points
from synthrender.bodies.species.dog.patterns import coat_colors
from synthrender.bodies.species.dog.placement import on_folded_legs, out_to_the_coat
from synthrender.bodies.species.dog.rig import dog_rig
from synthrender.bodies.species.dog.skin import skin
from synthrender.geometry.rig import Posed
from synthrender.geometry.vectors import Array
from synthrender.scene.parts import Part


def _dress(body: QuadrupedBody, posed: Posed) -> tuple[list[Part], Array]:
    coat, scale, count = body.coat, 1 + body.shape.size, len(posed.vertices)
    points = coat_points(body.detail.count(fur.STRANDS))
    lengths, colors = fur_lengths(points, coat) * coat.fur, coat_colors(body.seed.stream("colors"), points, coat)
    parts: list[Part] = [skin(body.seed.stream("skin"), posed, colors[:count], lengths[:count], coat.sheen)]
    landmarks = on_folded_legs(posed, scale)
    if coat.fur:
        rng, style = body.seed.stream("fur"), fur_style(points, coat)
        strands = fur.grow(rng, points.roots, posed, style, scale, lengths[count:], colors[count:])
        parts += fur.in_layers(strands)
        landmarks = out_to_the_coat(landmarks, points, strands)
    if body.collar:
        parts.append(gear.collar(body.clip_seed.stream("collar"), posed, lengths[:count] * scale, scale))
    return parts, landmarks


DOG = Species(
    name="dog",
    rig=dog_rig,
    # After Jaegger et al. 2002.
    joint_ranges={
        "shoulder": (57, 165),
        "elbow": (36, 165),
        "carpus": (32, 196),
        "hip": (50, 162),
        "stifle": (42, 162),
        "hock": (39, 164),
    },
    pelvis_slope=25,
    leg_length=0.425,
    limb_radii=((0.028, 0.017, 0.015), (0.035, 0.022, 0.016)),
    dress=_dress,
)
