"""Head hair: guide curves that slide over the posed body and its clothes, filled out with strands."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Choice, Option, pick
from synthrender.scene.colors import rgb, vary
from synthrender.scene.parts import Material, Strands
from synthrender.scene.rig import Body
from synthrender.scene.vectors import Array, X, Y, Z, cross, dot, length, mix, ramp, reject, unit
from synthrender.subjects.human.anatomy import human_rig


@dataclass(frozen=True)
class Style:
    length: float
    volume: float = 0.008
    """How far off the scalp the outermost hair lies."""
    weight: float = 1
    """At 0 it stands out from the head; at 1 it hangs."""
    forward: float = 0
    """The share of the side hair that falls in front of the shoulders."""
    curl: float = 0
    tie: tuple[float, float, float] | None = None
    """Where it is gathered, from the centre of the skull."""
    bundle: str = ""


STYLES = {
    "pixie": Style(0.06, 0.012, weight=0.6),
    "bob": Style(0.21, 0.013),
    "shoulder_length": Style(0.3, 0.012, forward=0.5, curl=0.003),
    "long": Style(0.47),
    "over_shoulders": Style(0.46, 0.01, forward=1),
    "wavy": Style(0.42, 0.018, forward=0.7, curl=0.011),
    "curly": Style(0.27, 0.035, weight=0.8, forward=0.4, curl=0.015),
    "afro": Style(0.04, 0.01, weight=0, curl=0.009),
    "ponytail": Style(0.28, 0.005, tie=(-0.1, 0, 0.015), bundle="loose"),
    "braid": Style(0.36, 0.005, tie=(-0.075, 0, -0.06), bundle="braid"),
    "bun": Style(0.2, 0.005, tie=(-0.085, 0, 0.055), bundle="bun"),
}
HAIR_OPTIONS: list[Option] = [
    Choice("hairstyle", dict.fromkeys(STYLES, 1) | {"bun": 2, "ponytail": 2}, "how she wears her hair")
]
_SKULL_CENTRE = np.array([0.055, 0, 1.51])
_GUIDES, _STRANDS, _STEPS = 400, 1800, 16
_COLORS = {"#15110f": 4, "#2e1f17": 3, "#55392a": 2, "#8c6c45": 1, "#bd9c68": 1, "#7a3a1e": 0.5}


@cache
def scalp() -> Array:
    """From 0 to 1 at each vertex."""
    rig = human_rig()
    x, _, z = rig.vertices.T
    hairline = np.interp(x, [0, 0.03, 0.05, 0.078, 0.092, 0.105, 0.13], [1.42, 1.44, 1.492, 1.475, 1.5, 1.53, 1.548])
    return ramp(z - hairline, -0.004, 0.006) * (1 - rig.fields["ears"])


@cache
def _scalp_faces() -> tuple[Array, Array]:
    rig = human_rig()
    faces = rig.faces[scalp()[rig.faces].min(axis=1) > 0.3]
    a, b, c = rig.vertices[faces.T].astype(float)
    return faces, length(cross(b - a, c - a))


def hair_color(own: Draw) -> Array:
    rng = own.traits("hair")
    color = vary(rng, rgb(pick(rng, {name: weight ** (1 + 2 * own["skin_tone"]) for name, weight in _COLORS.items()})))
    return mix(color, rgb("#aaa7a2"), ramp(own.params["age"], 48, 80) * (rng.random() < 0.7))


def hair(own: Draw, body: Body, obstacles: tuple[Array, Array], color: Array) -> Strands:
    """`obstacles` are points and normals of all that the hair lies on."""
    rng, style, rig = own.stream("hair"), STYLES[own["hairstyle"]], body.rig
    faces, areas = _scalp_faces()
    count = max(own.strands(_STRANDS), _GUIDES)
    corners = faces[rng.choice(len(faces), count, p=areas / areas.sum())]
    blend = rng.dirichlet(np.ones(3), count)
    rest, roots, normals = (
        np.einsum("hn,hna->ha", blend, values[corners]) for values in (rig.vertices, body.vertices, body.normals)
    )
    turn = body.turns[rig.bone("head")]
    centre = (roots - (rest - _SKULL_CENTRE) @ turn.T).mean(axis=0)
    parting = pick(rng, [0, 0, -0.025, 0.025])
    side = np.sign(rest[:, 1] - parting)
    surface = _Surface(*obstacles)
    head = _Head(roots[:_GUIDES], rest[:_GUIDES], side[:_GUIDES], centre, turn)
    guides, facing = (_tied if style.tie else _loose)(rng, style, surface, head)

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


class _Head(NamedTuple):
    """The guides' roots, posed and at rest, their side of the parting, and the skull's place."""

    roots: Array
    rest: Array
    side: Array
    centre: Array
    turn: Array


class _Surface:
    def __init__(self, points: Array, normals: Array) -> None:
        self.points, self.normals, self.tree = points, normals, KDTree(points, balanced_tree=False)

    def outside(self, places: Array, gap: Array | float, cling: Array | float = 0) -> tuple[Array, Array]:
        """Places moved out to at least `gap`, and in by the share `cling`; and the normals there."""
        distances, near = self.tree.query(places, 4, eps=0.5)
        normals = unit(self.normals[near].sum(axis=1))
        heights = dot(places[:, None] - self.points[near], self.normals[near]).mean(axis=1)
        # Past an edge, such as a collar's, a place is behind the surface without being inside anything.
        short = gap - np.where(distances[:, 0] > 0.012 + 1.2 * abs(heights), distances[:, 0], heights.clip(-0.025))
        return places + normals * np.maximum(short, short * cling)[:, None], normals


def _loose(rng: np.random.Generator, style: Style, surface: _Surface, head: _Head) -> tuple[Array, Array]:
    roots, rest, side, centre, turn = head
    crown = ramp(rest[:, 2], 1.43, 1.58)
    step = (
        style.length
        * rng.uniform(0.85, 1.1)
        * rng.uniform(0.9, 1.05, len(roots))
        * mix(mix(1, 0.5, style.length > 0.1), 1, crown)
        / _STEPS
    )[:, None]
    gap = 0.002 + style.volume * crown * rng.uniform(0.6, 1, len(roots))
    in_front = (rest[:, 0] > mix(0.16, 0.02, style.forward * rng.uniform(0.7, 1, 2))[(side > 0).astype(int)])[:, None]
    outward = unit(roots - centre)
    direction = unit(
        mix(
            outward,
            reject(((side * ramp(rest[:, 0], -0.01, 0.07))[:, None] * Y - X * 0.3 - Z * 0.5) @ turn.T, outward),
            style.weight**0.3,
        )
    )
    points, normals = [roots], [outward]
    for number in range(_STEPS):
        x, y, z = ((points[-1] - centre) @ turn).T
        # Hair is swept off the face, and then to one side of the shoulder or the other.
        off_face = (ramp(x, 0.01, 0.06) * ramp(abs(y), 0.08, 0.045) * ramp(z, -0.15, -0.1))[:, None] * (
            side[:, None] * Y * 1.6 - X * 1.2
        )
        past_neck = (ramp(z, -0.05, -0.11) * ramp(z, -0.25, -0.19))[:, None] * np.where(in_front, 0.8, -0.45) * X
        direction = unit(direction + style.weight * ((off_face + past_neck) @ turn.T - Z) * step * 45)
        place, normal = surface.outside(
            points[-1] + direction * step, gap * min(1, (number + 1) / 3), style.weight * ramp(z, -0.03, 0.02)
        )
        direction = unit(
            reject(
                direction,
                normal
                * (dot(direction, normal) < 0)[:, None]
                * (length(place - points[-1] - direction * step) > 1e-4)[:, None],
            )
        )
        points.append(place)
        normals.append(normal)
    return np.stack(points, axis=1), np.stack(normals, axis=1)


def _tied(rng: np.random.Generator, style: Style, surface: _Surface, head: _Head) -> tuple[Array, Array]:
    roots, side, centre, turn = head.roots, head.side, head.centre, head.turn
    knot = surface.outside((centre + turn @ np.array(style.tie))[None], 0.012, 1)[0][0]
    points, normals = [roots], [unit(roots - centre)]
    for share in np.linspace(0, 1, 11)[1:]:
        direction = unit(
            mix(unit(roots - centre), unit(knot - centre), share)
            + 0.35 * np.sin(np.pi * share) * (0.5 * side[:, None] * turn[:, 1] + normals[0])
        )
        place, normal = surface.outside(centre + direction * length(points[-1] - centre)[:, None], style.volume, 1)
        points.append(mix(place, knot, share**8))
        normals.append(normal)

    out, scatter = unit(knot - centre), rng.normal(0, 0.6, (len(roots), 3))
    first = unit(reject(turn[:, 1], out))
    angle, ply = rng.uniform(0, 7, (len(roots), 1)), rng.integers(3, size=(len(roots), 1)) * 2 * np.pi / 3
    spine, direction, hanging = knot, out, style.length * rng.uniform(0.7, 1.1) / 10
    for number in range(1, 11):
        direction = unit(direction - Z * 1.1)
        spine = surface.outside((spine + direction * hanging)[None], 0.025)[0][0]
        if style.bundle == "bun":
            rim = first * np.cos(angle + 0.5 * number) + cross(out, first) * np.sin(angle + 0.5 * number)
            offset = (
                rim * 0.036 * np.sin(0.3 * number) ** 0.5 + out * 0.022 * (0.8 - np.cos(0.3 * number)) + 0.003 * scatter
            )
            points.append(knot + offset)
        else:
            plait = 0.012 * first * np.sin(ply + 1.9 * number) + 0.007 * scatter
            offset = plait if style.bundle == "braid" else scatter * 0.02 * np.sin(0.26 * number) ** 0.5
            points.append(spine + offset)
        normals.append(unit(offset + 0.01 * out))
    return np.stack(points, axis=1), np.stack(normals, axis=1)
