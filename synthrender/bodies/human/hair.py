"""Head hair: strands that fill out the guide curves."""

from functools import cache

import numpy as np
from scipy.spatial import KDTree

from synthrender.bodies.human.anatomy import human_rig, level, region
from synthrender.bodies.human.body import HumanBody
from synthrender.bodies.human.combing import Head, Obstacle, combed
from synthrender.bodies.human.hairstyles import HAIRSTYLES
from synthrender.geometry.chance import pick
from synthrender.geometry.rig import Posed
from synthrender.geometry.surface import scatter
from synthrender.geometry.vectors import Array, cross, mix, ramp, reject, unit, vertex_normals
from synthrender.scene.colors import rgb
from synthrender.scene.parts import Material, Mesh, Part, Strands

_GUIDES, _STRANDS = 400, 1800


@cache
def _scalp_faces() -> Array:
    faces = human_rig().faces
    return faces[region("scalp")[faces].min(axis=1) > 0.3]


def hair_color(body: HumanBody) -> Array:
    greyness = ramp(body.shape.age, 48, 80) * body.hair.greying
    return mix(np.array(body.hair.hair_color, np.float32), rgb("#aaa7a2"), greyness)


def hair(body: HumanBody, posed: Posed, clothes: list[Part], color: Array) -> Strands:
    rng, style, rig = body.clip_seed.stream("hair"), HAIRSTYLES[body.hair.hairstyle], posed.rig
    count = max(body.detail.count(_STRANDS), _GUIDES)
    # In double precision, as a rounding error in a root can send its guide another way round an edge.
    blend = scatter(rng, rig.vertices, _scalp_faces(), rng.random(count)).blend.astype(float)
    total = blend.sum(axis=1)[:, None]
    rest, roots, normals = (blend @ values / total for values in (rig.vertices, posed.vertices, posed.normals))
    turn = posed.turns[rig.bone("head")]
    centre = (roots - (rest - rig.sites["skull"].centre) @ turn.T).mean(axis=0)
    parting = pick(rng, [0, 0, -0.025, 0.025])
    side = np.sign(rest[:, 1] - parting)
    head = Head(roots[:_GUIDES], rest[:_GUIDES], side[:_GUIDES], centre, turn)
    guides, facing = combed(rng, style, _beneath(posed, clothes), head)

    keys = np.column_stack([rest, 0.02 * side])
    follows = KDTree(keys[:_GUIDES]).query(keys)[1]
    along = np.linspace(0, 1, guides.shape[1])[:, None]
    phase = rng.uniform(0, 7, (_GUIDES, 1, 1))[follows] + np.arange(len(along))[:, None] * (
        1.3 if style.curl < 0.012 and style.weight else 2.3
    )
    facing = facing[follows]
    across = unit(cross(np.gradient(guides, axis=1)[follows], facing))
    spread = reject((roots - guides[follows, 0])[:, None], facing) * (1 - 0.75 * along * bool(style.tie) - 0.3 * along)
    stray = across * rng.normal(0, 0.003, (count, 1, 1)) * along + facing * rng.uniform(0, 0.003, (count, 1, 1))
    points = (
        guides[follows]
        + spread
        + stray
        + style.curl * np.sqrt(along) * (across * np.sin(phase) + facing * (0.5 + 0.5 * np.cos(phase)))
    )
    points[:, 0] = roots
    kept = slice(None, None, 1 if style.curl > 0.005 else 2)
    points, along = points[:, kept], along[kept]
    radii = np.tile(0.0013 * np.sqrt(_STRANDS / count) * (1 - 0.7 * along[:, 0] ** 3), (count, 1))
    shades = np.exp(rng.normal(0, 0.2, (count, 1, 1)) + rng.normal(0, 0.2, (_GUIDES, 1, 1))[follows]) * (
        0.75 + 0.5 * along
    )
    shading = unit(facing[:, len(facing[0]) // 4] + normals * 0.5 + rng.normal(0, 0.15, (count, 3)))
    return Strands(
        points, radii, color * shades, shading, Material("glossy", 0.38, 0.55 - 20 * style.curl), role="hair"
    )


def _beneath(posed: Posed, clothes: list[Part]) -> Obstacle:
    """The head, the shoulders and what is worn on them."""
    chosen = region("under_hair")
    surfaces = [(posed.vertices[chosen], posed.normals[chosen])]
    surfaces += [
        (part.vertices, vertex_normals(part.vertices, part.faces)) for part in clothes if isinstance(part, Mesh)
    ]
    points, normals = (np.concatenate(column) for column in zip(*surfaces))
    in_reach = points[:, 2] > level("pelvis") + 0.02
    return Obstacle(points[in_reach][::2], normals[in_reach][::2])
