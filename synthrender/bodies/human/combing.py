"""Guide curves for hair, which slide over the posed body and its clothes."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from synthrender.bodies.human.anatomy import human_rig
from synthrender.bodies.human.hairstyles import Hairstyle
from synthrender.geometry.vectors import Array, X, Y, Z, cross, dot, length, mix, ramp, reject, unit

_STEPS = 16


class Head(NamedTuple):
    roots: Array
    """G×3 metres: where the guides start."""
    rest: Array
    """G×3 metres: the same on the unshaped rig."""
    side: Array
    """G: 1 on the left of the parting, and -1 on its right."""
    centre: Array
    """3, metres: the skull's."""
    turn: Array
    """3×3."""


class Obstacle:
    """N×3 points and normals of all that hair lies on."""

    def __init__(self, points: Array, normals: Array) -> None:
        self.points, self.normals, self.tree = points, normals, KDTree(points, balanced_tree=False)

    def outside(self, places: Array, gap: Array | float, cling: Array | float = 0) -> tuple[Array, Array]:
        """Places moved out to at least `gap`, and in by the share `cling`; and the normals there."""
        distances, near = self.tree.query(places, 4, eps=0.5)
        normals = unit(self.normals[near].sum(axis=1))
        heights = dot(places[:, None] - self.points[near], self.normals[near]).mean(axis=1)
        # Past an edge, such as a collar's, a place is behind the obstacle without being inside anything.
        short = gap - np.where(distances[:, 0] > 0.012 + 1.2 * abs(heights), distances[:, 0], heights.clip(-0.025))
        return places + normals * np.maximum(short, short * cling)[:, None], normals


def combed(rng: np.random.Generator, style: Hairstyle, obstacle: Obstacle, head: Head) -> tuple[Array, Array]:
    """G×P×3 points of the guides, and the normals of what they lie on."""
    return (_tied if style.tie else _loose)(rng, style, obstacle, head)


def _loose(rng: np.random.Generator, style: Hairstyle, obstacle: Obstacle, head: Head) -> tuple[Array, Array]:
    roots, rest, side, centre, turn = head
    sites, slopes = human_rig().sites, human_rig().slopes
    crown = slopes["top_of_head"].at(rest)
    step = (
        style.length
        * rng.uniform(0.85, 1.1)
        * rng.uniform(0.9, 1.05, len(roots))
        * mix(mix(1, 0.5, style.length > 0.1), 1, crown)
        / _STEPS
    )[:, None]
    gap = 0.002 + style.volume * crown * rng.uniform(0.6, 1, len(roots))
    divide = mix(sites["nose_tip"].centre[0], sites["neck_base"].centre[0], style.forward * rng.uniform(0.7, 1, 2))
    in_front = (rest[:, 0] > divide[(side > 0).astype(int)])[:, None]
    outward = unit(roots - centre)
    direction = unit(
        mix(
            outward,
            reject(((side * slopes["front_of_head"].at(rest))[:, None] * Y - X * 0.3 - Z * 0.5) @ turn.T, outward),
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
        place, normal = obstacle.outside(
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


def _tied(rng: np.random.Generator, style: Hairstyle, obstacle: Obstacle, head: Head) -> tuple[Array, Array]:
    roots, side, centre, turn = head.roots, head.side, head.centre, head.turn
    knot = obstacle.outside((centre + turn @ np.array(style.tie))[None], 0.012, 1)[0][0]
    points, normals = [roots], [unit(roots - centre)]
    for share in np.linspace(0, 1, 11)[1:]:
        direction = unit(
            mix(unit(roots - centre), unit(knot - centre), share)
            + 0.35 * np.sin(np.pi * share) * (0.5 * side[:, None] * turn[:, 1] + normals[0])
        )
        place, normal = obstacle.outside(centre + direction * length(points[-1] - centre)[:, None], style.volume, 1)
        points.append(mix(place, knot, share**8))
        normals.append(normal)

    out, stray = unit(knot - centre), rng.normal(0, 0.6, (len(roots), 3))
    first = unit(reject(turn[:, 1], out))
    angle, ply = rng.uniform(0, 7, (len(roots), 1)), rng.integers(3, size=(len(roots), 1)) * 2 * np.pi / 3
    spine, direction, hanging = knot, out, style.length * rng.uniform(0.7, 1.1) / 10
    for number in range(1, 11):
        direction = unit(direction - Z * 1.1)
        spine = obstacle.outside((spine + direction * hanging)[None], 0.025)[0][0]
        if style.bundle == "bun":
            rim = first * np.cos(angle + 0.5 * number) + cross(out, first) * np.sin(angle + 0.5 * number)
            offset = (
                rim * 0.036 * np.sin(0.3 * number) ** 0.5 + out * 0.022 * (0.8 - np.cos(0.3 * number)) + 0.003 * stray
            )
            points.append(knot + offset)
        else:
            plait = 0.012 * first * np.sin(ply + 1.9 * number) + 0.007 * stray
            offset = plait if style.bundle == "braid" else stray * 0.02 * np.sin(0.26 * number) ** 0.5
            points.append(spine + offset)
        normals.append(unit(offset + 0.01 * out))
    return np.stack(points, axis=1), np.stack(normals, axis=1)
