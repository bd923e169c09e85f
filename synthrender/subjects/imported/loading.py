"""Turns a user's model file into a rig."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from synthrender.errors import SynthrenderError, unknown
from synthrender.jobs.worker import Worker
from synthrender.scene.rig import LandmarkSet, Rig
from synthrender.scene.vectors import Array, cross
from synthrender.subjects.human.anatomy import human_rig
from synthrender.subjects.imported.asset import Asset
from synthrender.subjects.imported.model import Model, Motion

Spot = str | int | tuple[str, int]
"""A bone's name, a vertex of the only mesh, or a mesh's name and one of its vertices."""
_SUFFIXES = (".blend", ".glb", ".gltf", ".fbx")
_AXES = {sign + name: np.eye(3)[axis] * (-1 if sign else 1) for axis, name in enumerate("xyz") for sign in ("", "-")}
_LARGEST_IN_METRES = 30
_NAME = re.compile(r"\w[\w .-]*")


def load_model(
    path: str | os.PathLike[str],
    landmarks: Mapping[str, Spot],
    edges: Sequence[Sequence[str]] = (),
    height: float | None = None,
    forward: str = "-y",
    up: str = "z",
) -> Model:
    """Read a .blend, .glb, .gltf or .fbx file. Each of `edges` is a chain of landmark names.

    `forward` and `up` are the model's axes as Blender shows it. `height`, in metres, overrides the file's units.
    """
    path = Path(path).expanduser().resolve()
    if path.suffix.lower() not in _SUFFIXES:
        raise unknown("model type", path.suffix, _SUFFIXES)
    if not path.is_file():
        raise SynthrenderError(f"there is no model file {path}")
    names = _landmark_set(landmarks, edges)
    with Worker() as worker:
        asset: Asset = worker.call("read_model", path)
    if len(human_rig().vertices) in map(len, asset.meshes.values()):
        raise SynthrenderError("adults only: synthrender's human cannot be loaded as a model; use human()")

    change = _placing(asset, height, forward, up)
    linear = change[:3, :3].T
    vertices, joints = asset.vertices @ linear + change[:3, 3], asset.joints @ linear + change[:3, 3]
    values, rows, columns = asset.weights
    weights = sparse.csr_array((values.astype(np.float32), (rows, columns)), shape=(len(vertices), len(joints)))
    spots = [_locate(asset, spot) for spot in landmarks.values()]
    welded = _welded(vertices, weights, asset)
    surfaces = [replace(each, faces=welded[each.faces]) if each.smooth else each for each in asset.surfaces]
    keys = np.zeros((len(asset.keys), len(vertices) + len(joints), 3), np.float32)
    for key, offsets in zip(keys, asset.keys.values()):
        key[: len(vertices)] = offsets @ linear
    rig = Rig(
        vertices=vertices.astype(np.float32),
        faces=np.concatenate([surface.faces for surface in surfaces]),
        bones=tuple(asset.bones),
        parents=np.array(asset.parents),
        joints=joints,
        weights=weights,
        key_names=tuple(asset.keys),
        keys=keys,
        landmarks=names,
        anchors=sparse.eye_array(len(vertices) + len(joints), format="csr")[spots],
        covers=np.array([_limb(weights, asset.parents, spot - len(vertices)) for spot in spots]),
    )
    motions = {
        name: Motion.of(rig, clip.seconds, change @ clip.motions @ np.linalg.inv(change), clip.keys)
        for name, clip in asset.clips.items()
    }
    return Model(path.name, _digest(path, asset), rig, surfaces, motions)


def _landmark_set(landmarks: Mapping[str, Spot], edges: Sequence[Sequence[str]]) -> LandmarkSet:
    if not isinstance(landmarks, Mapping) or not landmarks:
        raise SynthrenderError("landmarks must map at least one name to a bone or a vertex")
    for name in landmarks:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise SynthrenderError(f"a landmark's name takes letters, digits, spaces and _.- only, unlike {name!r}")
    for name in (name for chain in edges for name in chain):
        if name not in landmarks:
            raise unknown("landmark", name, landmarks)
    return LandmarkSet.from_chains(list(landmarks), [list(chain) for chain in edges])


def _placing(asset: Asset, height: float | None, forward: str, up: str) -> Array:
    """The 4×4 matrix that stands the model on the origin, in metres, facing +x."""
    for axis in (forward, up):
        if axis.lower().lstrip("+") not in _AXES:
            raise unknown("axis", axis, _AXES)
    x, z = (_AXES[axis.lower().lstrip("+")] for axis in (forward, up))
    if x @ z or (height is not None and not 1e-3 <= height <= 100):
        raise SynthrenderError("forward and up must be different axes, and height from 0.001 to 100 metres")
    rotation = np.array([x, cross(z, x), z])
    points = asset.vertices @ rotation.T
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    scale = asset.metres_per_unit if height is None else height / extent[2]
    if height is None and scale * extent.max() > _LARGEST_IN_METRES:
        # Centimetres or millimetres that the file calls metres.
        scale /= 100 if scale * extent.max() < 10 * _LARGEST_IN_METRES else 1000
    change = np.eye(4)
    change[:3, :3], change[:3, 3] = scale * rotation, -scale * (low + extent * [0.5, 0.5, 0])
    return change


def _locate(asset: Asset, spot: Spot) -> int:
    """The number of a vertex, or of a joint counted on after the vertices."""
    if isinstance(spot, str):
        if spot not in asset.bones[1:]:
            raise unknown("bone", spot, asset.bones[1:])
        return len(asset.vertices) + asset.bones.index(spot)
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


def _limb(weights: sparse.csr_array, parents: list[int], bone: int) -> Array:
    """The skin of the bones that meet at a joint. A vertex, for which `bone` is negative, lies inside nothing."""
    meeting = np.zeros(len(parents))
    if bone >= 0:
        meeting[[bone, *(child for child, parent in enumerate(parents) if parent == bone)]] = 1
        parent = parents[bone]
        while parent > 0 and not (weights @ meeting > 0.25).any():
            meeting[parent], parent = 1, parents[parent]
        meeting[parents[bone]] = parents[bone] > 0
    return weights @ meeting > 0.25


def _welded(vertices: Array, weights: sparse.csr_array, asset: Asset) -> Array:
    """For each vertex, the first that always moves with it. glTF splits vertices at seams, which would crease."""
    signature = np.column_stack([vertices, weights @ np.sqrt(np.arange(weights.shape[1]) + 2), *asset.keys.values()])
    _, first, twins = np.unique(signature.round(6) + 0, axis=0, return_index=True, return_inverse=True)
    return first[twins.ravel()].astype(np.int32)


def _digest(path: Path, asset: Asset) -> str:
    """Of the file, and of the pictures that may lie beside it."""
    digest = hashlib.sha256(path.read_bytes())
    for surface in asset.surfaces:
        if surface.material.texture is not None:
            digest.update(np.ascontiguousarray(surface.material.texture))
    return digest.hexdigest()[:16]
