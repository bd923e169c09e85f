"""Grows curve fur on a posed rig, so that it follows the skin and hangs with gravity."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from synthrender.geometry.body_parts import leaders
from synthrender.geometry.rig import Posed, Rig
from synthrender.geometry.surface import SurfacePoints, scatter
from synthrender.geometry.vectors import Array, by_axis, cross, dot, length, mix, ramp, unit, vertex_normals
from synthrender.scene.colors import LUMA
from synthrender.scene.parts import Material, Strands

STRANDS = 12_000
_LOCKS = 1100
_SHADOW_SHARE = 0.22
"""Real fur is translucent. Letting only some strands cast shadows mimics that, and keeps white coats white."""
_DOWN = np.array([0, 0, -1], np.float32)


class FurStyle(NamedTuple):
    """`lift`, `girth` and `fineness` may have a value for each root."""

    lift: float | Array
    droop: float
    curl: float
    clump: float
    mess: float
    sheen: float
    girth: float | Array = 0.11
    """The radius of the body part that the fur wraps round."""
    fineness: float | Array = 1


@dataclass(frozen=True, eq=False)
class Roots(SurfacePoints):
    locks: Array
    """For each root, the root whose strand its lock gathers round."""
    comb: Array
    """The way the fur lies at each vertex."""

    @classmethod
    def on(cls, rig: Rig, count: int, density: Array, comb: Array) -> "Roots":
        rng = np.random.default_rng(0)
        # Evenly spaced draws leave fewer bald patches than independent ones.
        quantiles = rng.permutation((np.arange(count) + 0.5) / count)
        points = scatter(rng, rig.vertices, rig.faces, quantiles, density[rig.faces].min(axis=1).clip(0))
        # The normal keeps a lock from gathering hair off the far side of an ear or a leg.
        places = points.blend @ np.hstack([rig.vertices, 0.015 * vertex_normals(rig.vertices, rig.faces)])
        return cls(points.faces, points.corners, points.blend, KDTree(places[:_LOCKS]).query(places)[1], comb)

    @cached_property
    def origins(self) -> Array:
        return leaders(self.blend)[0]


def grow(
    rng: np.random.Generator, roots: Roots, posed: Posed, style: FurStyle, scale: float, lengths: Array, coat: Array
) -> Strands:
    """`lengths`, which `scale` multiplies, and the `coat`'s colours are given for each root."""
    locks, count = roots.locks, len(roots.locks)
    material = Material("glossy" if style.sheen > 0.3 else "matte", roughness=0.45, gloss=0.1 + 0.6 * style.sheen)
    # One double among them would widen every array below.
    style, scale, coat = FurStyle._make(np.asarray(each, np.float32) for each in style), float(scale), by_axis(coat)
    chance = by_axis(rng.standard_normal((count, 8), np.float32))
    of_lock = chance.T.take(locks, axis=1).T
    longest = float(np.percentile(lengths, 85))
    segments = 4 if style.curl > 0.55 else 1 + (longest > 0.02) + (longest > 0.055)
    reach = (lengths * scale * np.exp(0.15 * chance[:, 0] + 0.18 * of_lock[:, 1]))[:, None]
    girth = scale * np.reshape(style.girth, (-1, 1))

    normal = unit(by_axis(roots.blend @ posed.normals))
    comb = by_axis(roots.blend @ np.einsum("vab,vb->va", posed.vertex_turns, roots.comb))
    tousle = style.mess * (of_lock[:, 2:5] + 0.45 * chance[:, 5:])
    lift = np.reshape(style.lift, (-1, 1))
    direction = unit(comb + lift * normal + tousle)
    sag = style.droop * np.minimum(reach / (0.06 * scale), 2) * 2 / segments
    points = [by_axis(roots.blend @ posed.vertices)]
    facing = normal
    for segment in range(segments):
        direction = direction + sag * _DOWN * (1 if segment else 0.5)
        # A strand slides over the body, whose normal turns as it travels.
        direction = unit(direction + normal * np.maximum(0.12 - dot(direction, normal), 0)[:, None])
        points.append(points[-1] + direction * reach / segments)
        normal = unit(normal + direction * reach / segments / girth * 0.7)
        facing = normal if segment == 0 and segments > 1 else facing
    strands = np.stack([each.T for each in points], axis=1).T

    along = np.linspace(0, 1, segments + 1, dtype=np.float32)[:, None]
    if style.curl:
        phase = by_axis(4 * of_lock[:, 0, None, None] + along * mix(5, 8, style.curl))
        coil = np.sin(phase) * cross(direction, facing)[:, None] + np.cos(phase) * 0.6 * facing[:, None]
        strands += coil * (style.curl * np.minimum(0.3 * reach, 0.022 * scale))[:, None] * np.sqrt(along)
    guides = strands.T.take(locks, axis=2).T
    apart = length(guides[:, -1] - strands[:, -1])[:, None]
    gather = style.clump * np.minimum(1, 0.6 * reach / (apart + 1e-6))
    strands += (guides - strands) * gather[:, None] * along
    strands[..., 2] = np.maximum(strands[..., 2], 0.001)

    width = scale * np.sqrt(STRANDS / count) * np.interp(lengths, [0, 0.005, 0.03, 0.12], [1e-4, 6e-4, 0.0011, 0.0014])
    radii = np.outer(1 - 0.8 * along**2, (width * style.fineness).astype(np.float32)).T
    darkness = 1 - 0.8 * (coat @ LUMA)
    streaks = np.exp(darkness * (0.09 * chance[:, 6] + 0.12 * of_lock[:, 7] * ramp(lengths, 0.005, 0.04)))
    depth = (0.45 * darkness * ramp(lengths, 0.004, 0.05))[:, None, None]
    colors = (coat * streaks[:, None])[:, None] * by_axis(1 + depth * (1.3 * along - 0.9))
    facing = unit(facing + 0.8 * tousle + 0.07 * chance[:, 5:])
    strands = np.ascontiguousarray(strands, np.float32)
    grown = Strands(strands, radii, colors.clip(0, 0.92), facing, material, origins=roots.origins)
    # A smooth coat hardly stands off the skin, which has its colours too.
    return grown.subset(slice(count // 2 if longest < 0.012 else None), shadows=True)


def in_layers(fur: Strands) -> tuple[Strands, Strands]:
    casting = int(len(fur.points) * _SHADOW_SHARE)
    return fur.subset(slice(casting), shadows=True), fur.subset(slice(casting, None), shadows=False)
