"""The places that a coat is worked out at: every vertex, and then every root of fur."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from synthrender.scene.vectors import Array, length, mix, ramp, reject, unit, vertex_normals
from synthrender.subjects.dog.anatomy import FORELEG, HIND_LEG, NECK, TAIL, dog_rig

_LOCKS = 1100
_HEAD_DENSITY = 2.5
"""People look at the face, so it gets more and finer strands."""


@dataclass(frozen=True, eq=False)
class Sites:
    """Positions are those of the unshaped rig, so a marking stays on its body part in any breed."""

    points: Array
    folded: Array
    """The points, mirrored onto the left side."""
    normals: Array
    zones: dict[str, Array]
    """Masks from 0 to 1."""
    roots: slice
    to_roots: sparse.csr_array
    """Blends values at vertices into values at roots."""
    locks: Array
    """For each root, the root whose strand its lock gathers round."""
    comb: Array
    """The way the fur lies at each vertex."""


def bone_share(*names: str) -> Array:
    rig = dog_rig()
    return rig.weights @ np.array([bone.endswith(names) for bone in rig.bones], np.float32)


@lru_cache(maxsize=2)
def coat_sites(count: int) -> Sites:
    rig = dog_rig()
    zones = dict(rig.fields) | {
        "head": np.maximum(bone_share("head", "jaw"), rig.fields["ear"]) * ramp(rig.vertices[:, 0], 0.23, 0.28),
        "jaw": bone_share("jaw"),
        "neck": bone_share(*NECK),
        "tail": bone_share(*TAIL),
        "legs": bone_share(*FORELEG[1:], *HIND_LEG) * ramp(rig.vertices[:, 2], 0.38, 0.24),
    }
    bare = ("nose", "mouth", "eye", "eye_rim", "tongue", "teeth")
    zones["furred"] = 1 - np.max([zones[name] for name in bare], axis=0)
    to_roots = _scatter(count, zones["furred"] * mix(1, _HEAD_DENSITY, zones["head"]))

    def extended(values: Array) -> Array:
        return np.concatenate([values, to_roots @ values]).astype(np.float32)

    normals = vertex_normals(rig.vertices, rig.faces)
    points, roots = extended(rig.vertices), slice(len(rig.vertices), None)
    # The normal keeps a lock from gathering hair off the far side of an ear or a leg.
    places = np.hstack([points[roots], 0.015 * (to_roots @ normals)])
    locks = KDTree(places[:_LOCKS]).query(places)[1]
    folded = np.stack([points[:, 0], abs(points[:, 1]), points[:, 2]], axis=1)
    comb = _comb(rig.vertices, normals, zones)
    return Sites(
        points, folded, extended(normals), {k: extended(v) for k, v in zones.items()}, roots, to_roots, locks, comb
    )


def _scatter(count: int, density: Array) -> sparse.csr_array:
    rig, rng = dog_rig(), np.random.default_rng(0)
    a, b, c = rig.vertices[rig.faces.T].astype(float)
    chance = length(np.cross(b - a, c - a)) * density[rig.faces].min(axis=1).clip(0)
    # Evenly spaced draws leave fewer bald patches than independent ones.
    faces = rig.faces[
        rng.permutation(np.searchsorted(chance.cumsum(), (np.arange(count) + 0.5) / count * chance.sum()))
    ]
    blend = rng.dirichlet(np.ones(3), count).astype(np.float32)
    return sparse.csr_array((blend.ravel(), faces.ravel(), np.arange(count + 1) * 3), shape=(count, len(rig.vertices)))


def _comb(points: Array, normals: Array, zones: dict[str, Array]) -> Array:
    x, y, z = points.T
    flow = np.stack(
        [-np.ones_like(x), 0.25 * np.sign(y), -0.35 - 1.2 * ramp(x, 0.1, 0.25) - ramp(x, -0.3, -0.4)], axis=1
    )
    directions = {
        "legs": np.array([-0.25, 0, -1]),
        "tail": np.array([-1, 0, -0.5]),
        "head": unit(points - [0.465, 0, 0.69])
        + ramp(x, 0.37, 0.41)[:, None] * np.stack([x * 0 + 0.5, np.sign(y), z * 0 - 0.4], 1),
        "ear": np.stack([0 * x, 0.33 * np.sign(y), 0 * z + 1], axis=1),
    }
    for zone, direction in directions.items():
        flow = mix(unit(flow), unit(direction), zones[zone][:, None])
    return unit(reject(flow, normals)).astype(np.float32)
