"""Eyes and brows."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from synthrender.bodies.human.anatomy import SIDES, human_rig, region
from synthrender.bodies.human.body import HumanBody
from synthrender.geometry.chance import pick
from synthrender.geometry.rig import Posed
from synthrender.geometry.surface import even_blend
from synthrender.geometry.vectors import Array, attitude, length, reject, unit
from synthrender.scene.colors import rgb
from synthrender.scene.parts import Material, Mesh, Strands, merge
from synthrender.scene.shapes import sheet

_RINGS = np.radians([0.1, 8, 10, 20, 23, 25, 45, 70, 110])
_BROW_HAIRS = 130


def eyes(body: HumanBody, posed: Posed) -> Mesh:
    rng, rig, pale = body.seed.stream("eyes"), posed.rig, max(0.0, 1 - 2.2 * body.skin.skin_tone)
    gaze = attitude(body.pose.gaze_turn, body.pose.gaze_pitch)
    iris = rgb(pick(rng, {"#3a2214": 1, "#5e4020": 0.5, "#5f7f9c": 1.5 * pale, "#5f7048": 0.6 * pale}))
    white = rgb("#cfc6bf")
    colors = np.repeat(
        [rgb("#050505")] * 2 + [iris, iris, 0.4 * iris, white, white, white * [1, 0.8, 0.8], white], 14, axis=0
    )
    around = np.linspace(0, 2 * np.pi, 14, endpoint=False)
    ring = np.sin(_RINGS)[:, None]
    ball = np.stack(np.broadcast_arrays(np.cos(_RINGS)[:, None], ring * np.sin(around), ring * np.cos(around)), axis=-1)
    bones = [rig.bone(f"{side}_eye") for side in SIDES]
    growth = length(np.subtract(*posed.joints[bones])) / length(np.subtract(*rig.joints[bones]))
    ball = ball * rig.fields["eye_radius"] * min(growth, 1.03) @ (posed.turns[rig.bone("head")] @ gaze).T
    pair = [sheet(ball + posed.joints[bone], colors, Material("glossy", gloss=1), closed=True) for bone in bones]
    return replace(merge(pair), body_part="head")


@cache
def _forehead() -> tuple[Array, KDTree]:
    ids = np.flatnonzero(region("forehead"))
    return ids, KDTree(human_rig().vertices[ids, 1:])


def brows(body: HumanBody, posed: Posed, color: Array) -> Strands:
    rng, (_, inner_end, base) = body.seed.stream("brows"), posed.rig.sites["brow"].centre
    along, sign = rng.random(2 * _BROW_HAIRS), np.repeat([1, -1], _BROW_HAIRS)
    thickness, arch = rng.uniform(0.001, 0.002), rng.uniform(0.002, 0.005)
    height = base + arch * np.sin(along * 2.3) + rng.normal(0, thickness, len(along)) * (1 - 0.6 * along)
    places = np.column_stack([sign * (inner_end + 0.039 * along), height])
    ids, tree = _forehead()
    near = ids[tree.query(places, 6)[1]]
    blend = even_blend(posed.rig.vertices[near, 1:] - places[:, None])
    roots, normals = (np.einsum("hn,hna->ha", blend, values[near]) for values in (posed.vertices, posed.normals))
    lie = np.column_stack([0 * along, sign * (0.4 + along), 0.9 - 1.3 * along]) @ posed.turns[posed.rig.bone("head")].T
    roots += 0.0005 * normals
    points = np.stack([roots, roots + 0.006 * unit(reject(lie, unit(normals)) + 0.1 * normals)], axis=1)
    radii = np.tile([0.0004, 0.0001], (len(roots), 1))
    return Strands(
        points, radii, np.broadcast_to(np.minimum(color * 0.6, 0.13), points.shape), normals, role="hair", shadows=False
    )
