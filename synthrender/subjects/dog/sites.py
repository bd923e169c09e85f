"""The places that a coat is worked out at: every vertex, and then every root of fur."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from synthrender.scene.vectors import Array, by_axis, mix, ramp, reject, unit, vertex_normals
from synthrender.subjects.dog.anatomy import FORELEG, HIND_LEG, NECK, TAIL, dog_rig
from synthrender.subjects.fur import Roots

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
    roots: Roots
    at_roots: slice
    """Where the roots are among the sites."""


@cache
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
    normals = vertex_normals(rig.vertices, rig.faces)
    roots = Roots.on(
        rig, count, zones["furred"] * mix(1, _HEAD_DENSITY, zones["head"]), _comb(rig.vertices, normals, zones)
    )

    def extended(values: Array) -> Array:
        return np.concatenate([values, roots.blend @ values]).astype(np.float32)

    points = extended(rig.vertices)
    folded = np.stack([points[:, 0], abs(points[:, 1]), points[:, 2]], axis=1)
    zones = {name: extended(zone) for name, zone in zones.items()}
    return Sites(
        by_axis(points), by_axis(folded), by_axis(extended(normals)), zones, roots, slice(len(rig.vertices), None)
    )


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
