"""Turns what was read from a model file into a rig with its landmarks."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy import sparse

from synthrender.bodies.imported.animation import Animation
from synthrender.bodies.imported.asset import Asset
from synthrender.bodies.imported.joinery import Joinery
from synthrender.bodies.imported.library import ModelFile
from synthrender.bodies.imported.model import ImportedModel
from synthrender.bodies.imported.placing import Placing
from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.rig import Posed, Rig
from synthrender.geometry.skeleton import Skeleton
from synthrender.geometry.vectors import Array
from synthrender.scene.adults import is_human_skin

Spot = str | int | tuple[str, int]
"""A bone's or an object's name, a vertex of the only mesh, or a mesh's name and one of its vertices."""
M = TypeVar("M", bound=ImportedModel)
_TRIAL_POSES = 6


def assembled(
    kind: type[M], file: ModelFile, skeleton: Skeleton, spots: list[Spot], rotation: Array, height: float | None
) -> tuple[M, Placing]:
    asset = file.asset
    _refuse_our_human(asset)
    standing = asset.rest.posed(asset.rig, 0).vertices
    drawn = np.concatenate([surface.blend @ standing for surface in asset.surfaces])
    placing = Placing.of(drawn, rotation, asset.metres_per_unit, height)
    bones = _needed_bones(asset, [spot for spot in spots if isinstance(spot, str)])
    rig = _placed(asset.rig, placing, bones)
    rest, *clips = (motion.placed(rotation, placing.scale, bones) for motion in (asset.rest, *asset.clips.values()))
    joinery = Joinery.of(rig, [rest.posed(rig, 0), *_some_poses(rig, clips)])
    count, rows = len(rig.vertices), [_locate(asset, rig, spot) for spot in spots]
    rig = replace(
        rig,
        skeleton=skeleton,
        anchors=sparse.eye_array(count + len(bones), format="csr")[rows],
        covers=np.array([_limb(rig, joinery, row - count) for row in rows]),
    )
    loading = json.dumps([file.digest, skeleton.names, rows, rotation.tolist(), height])
    identity, motions = hashlib.sha256(loading.encode()).hexdigest()[:16], dict(zip(asset.clips, clips))
    parts = (asset.surfaces, motions, rest, asset.keys, joinery, asset.omissions)
    return kind(file.name, file.digest, identity, rig, *parts), placing


def _refuse_our_human(asset: Asset) -> None:
    firsts = asset.rig.faces[:, 0]
    for span in (range(len(asset.rig.vertices)), *asset.meshes.values()):
        if is_human_skin(len(span), int(np.count_nonzero((firsts >= span.start) & (firsts < span.stop)))):
            raise SynthrenderError("adults only: synthrender's human cannot be loaded as a model; use human()")


def _needed_bones(asset: Asset, named: Collection[str]) -> Array:
    """All true bones, and the objects that move by themselves or are landmarks."""
    needed = ~asset.objects | np.isin(asset.rig.bones, list(named))
    size = np.ptp(asset.rig.vertices, axis=0).max()
    for motion in (asset.rest, *asset.clips.values()):
        needed |= abs(motion.turns - np.eye(3, dtype=np.float32)).max(axis=(0, 2, 3)) > 1e-4
        needed |= abs(motion.shifts).max(axis=(0, 2)) > 1e-4 * size
    return np.flatnonzero(needed)


def _placed(rig: Rig, placing: Placing, bones: Array) -> Rig:
    """With only these bones. Each of the others leaves its skin and its children to its parent."""
    heirs = np.full(len(rig.bones), -1)
    heirs[bones] = np.arange(len(bones))
    for bone in np.flatnonzero(heirs < 0):
        heirs[bone] = heirs[rig.parents[bone]]
    return replace(
        rig,
        vertices=placing.points(rig.vertices),
        bones=tuple(rig.bones[bone] for bone in bones),
        parents=np.array([-1, *heirs[rig.parents[bones[1:]]]]),
        joints=placing.points(rig.joints[bones]),
        weights=rig.weights @ sparse.eye_array(len(bones), dtype=np.float32, format="csr")[heirs],
        keys=placing.offsets(rig.keys[:, : len(rig.vertices) + len(bones)]),
    )


def _some_poses(rig: Rig, clips: list[Animation]) -> list[Posed]:
    places = (divmod((trial + 0.37) / _TRIAL_POSES * len(clips), 1) for trial in range(_TRIAL_POSES * bool(clips)))
    return [clips[int(clip)].posed(rig, share * clips[int(clip)].seconds) for clip, share in places]


def _locate(asset: Asset, rig: Rig, spot: Spot) -> int:
    """The number of a vertex, or of a joint counted on after the vertices."""
    if isinstance(spot, str):
        if spot not in rig.bones[1:]:
            bones_first = np.argsort(asset.objects, kind="stable")[1:]
            raise unknown("bone", spot, [asset.rig.bones[bone] for bone in bones_first])
        return len(rig.vertices) + rig.bones.index(spot)
    if not isinstance(spot, tuple | list):
        if len(asset.meshes) > 1:
            raise SynthrenderError(
                f"name the mesh of vertex {spot}, as in (MESH, {spot}), from: {', '.join(asset.meshes)}"
            )
        spot = (next(iter(asset.meshes)), spot)
    mesh, vertex = spot
    if mesh not in asset.meshes:
        raise unknown("mesh", mesh, asset.meshes)
    if vertex not in range(len(asset.meshes[mesh])):
        raise SynthrenderError(f"the mesh {mesh} has vertices 0 to {len(asset.meshes[mesh]) - 1}, not {vertex}")
    return asset.meshes[mesh][vertex]


def _limb(rig: Rig, joinery: Joinery, bone: int) -> Array:
    """The skin of the bones that meet at a joint. A vertex, for which `bone` is negative, lies inside nothing."""
    meeting = np.zeros(len(rig.bones))
    if bone >= 0:
        meeting[(rig.parents == bone) | (joinery.carriers == bone)] = meeting[[bone, joinery.carriers[bone]]] = 1
        meeting[0] = 0
    return rig.weights @ meeting > 0.25
