"""Turns what was read from a model file into a rig with its landmarks."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

import numpy as np
from scipy import sparse

from synthrender.bodies.human.likeness import has_her_bones, has_her_skin
from synthrender.bodies.imported.animation import Animation
from synthrender.bodies.imported.asset import Asset
from synthrender.bodies.imported.joinery import Joinery
from synthrender.bodies.imported.library import ModelFile
from synthrender.bodies.imported.model import ImportedModel
from synthrender.bodies.imported.placing import Placing
from synthrender.errors import SynthrenderError
from synthrender.geometry.rest_shape import RestShape
from synthrender.geometry.rig import Posed, Rig
from synthrender.geometry.vectors import Array
from synthrender.scene.adults import is_human_skin
from synthrender.scene.landmarks import Landmarks
from synthrender.scene.marking import marking

M = TypeVar("M", bound=ImportedModel)
_TRIAL_POSES = 6


def assembled(
    kind: type[M], file: ModelFile, landmarks: Landmarks | None, rotation: Array, height: float | None
) -> tuple[M, Placing]:
    asset = file.asset
    _refuse_our_human(asset)
    standing = asset.rest.posed(asset.rig, 0)
    drawn = np.concatenate([surface.blend @ standing.vertices for surface in asset.surfaces])
    placing = Placing.of(drawn, rotation, asset.metres_per_unit, height)
    bones = _needed_bones(asset, [spot for _, spot in (landmarks.points if landmarks else ()) if isinstance(spot, str)])
    rig = _placed(asset.rig, placing, bones)
    rest, *clips = (motion.placed(rotation, placing.scale, bones) for motion in (asset.rest, *asset.clips.values()))
    joinery = Joinery.of(rig, [at_rest := rest.posed(rig, 0), *_some_poses(rig, clips)])
    shape = _rest_shape(asset, at_rest, joinery.carriers, placing.points(standing.joints))
    if landmarks:
        shape = replace(shape, rig=marking(shape, landmarks).rig)
    loading = json.dumps([file.digest, landmarks and [landmarks.points, landmarks.twins()], rotation.tolist(), height])
    identity, motions = hashlib.sha256(loading.encode()).hexdigest()[:16], dict(zip(asset.clips, clips))
    parts = (asset.surfaces, motions, rest, asset.keys, joinery, asset.omissions)
    return kind(file.name, file.digest, identity, shape, *parts), placing


def _refuse_our_human(asset: Asset) -> None:
    rig, firsts = asset.rig, asset.rig.faces[:, 0]
    counted = any(
        is_human_skin(len(span), int(np.count_nonzero((firsts >= span.start) & (firsts < span.stop))))
        for span in (range(len(rig.vertices)), *asset.meshes.values())
    )
    if counted or has_her_bones(rig.bones) or has_her_skin(rig.faces):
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
    heirs: Array = np.full(len(rig.bones), -1)
    heirs[bones] = np.arange(len(bones))
    for bone in np.flatnonzero(heirs < 0):
        heirs[bone] = heirs[rig.parents[bone]]
    names = tuple(rig.bones[bone] for bone in bones.tolist())
    parents = np.insert(heirs[rig.parents[bones[1:]]], 0, -1)
    return replace(
        rig,
        vertices=placing.points(rig.vertices),
        bones=names,
        parents=parents,
        joints=placing.points(rig.joints[bones]),
        weights=rig.weights @ sparse.eye_array(len(bones), dtype=np.float32, format="csr")[heirs],
        keys=placing.offsets(rig.keys[:, : len(rig.vertices) + len(bones)]),
        anchors=sparse.csr_array((0, len(rig.vertices) + len(bones))),
    )


def _some_poses(rig: Rig, clips: list[Animation]) -> list[Posed]:
    places = (divmod((trial + 0.37) / _TRIAL_POSES * len(clips), 1) for trial in range(_TRIAL_POSES * bool(clips)))
    return [clips[int(clip)].posed(rig, share * clips[int(clip)].seconds) for clip, share in places]


def _rest_shape(asset: Asset, standing: Posed, carriers: Array, origins: Array) -> RestShape:
    """As the model stands at rest, which may be far from how its skin was bound."""
    starts = np.cumsum([0] + [surface.blend.shape[0] for surface in asset.surfaces])
    names, bones_first = asset.rig.bones, np.argsort(asset.objects, kind="stable")
    kept = set(standing.rig.bones)
    return RestShape(
        standing.rig,
        standing.vertices,
        standing.joints,
        blend=sparse.csr_array(sparse.vstack([surface.blend for surface in asset.surfaces])),
        faces=np.concatenate([surface.faces + start for surface, start in zip(asset.surfaces, starts)]),
        carriers=carriers,
        joint_names=tuple(names[bone] for bone in bones_first if bone),
        origins={name: origin for name, origin in zip(names, origins) if name not in kept},
        meshes=asset.meshes,
    )
