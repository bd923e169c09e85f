"""Turns a user's model file into a rig."""

import hashlib
import os
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from synthrender.bodies.human.anatomy import human_rig
from synthrender.checks import between
from synthrender.errors import SynthrenderError, unknown
from synthrender.jobs.worker import Worker
from synthrender.scene.rig import Body, LandmarkSet, Rig
from synthrender.scene.vectors import Array
from synthrender.subjects.imported.asset import Asset
from synthrender.subjects.imported.joinery import Joinery
from synthrender.subjects.imported.model import Model
from synthrender.subjects.imported.motion import Motion
from synthrender.subjects.imported.placing import Placing, facing

Spot = str | int | tuple[str, int]
"""A bone's or an object's name, a vertex of the only mesh, or a mesh's name and one of its vertices."""
_SUFFIXES = (".blend", ".glb", ".gltf", ".fbx")
_NAME = re.compile(r"\w[\w .-]*")
_TRIAL_POSES = 6


def load_model(
    path: str | os.PathLike[str],
    landmarks: Mapping[str, Spot],
    edges: Sequence[Sequence[str]] = (),
    height: float | None = None,
    forward: str = "-y",
    up: str = "z",
    pairs: Sequence[Sequence[str]] = (),
) -> Model:
    """Read a .blend, .glb, .gltf or .fbx file. Each of `edges` is a chain of landmark names.

    `forward` and `up` are the model's axes as Blender shows it. `height`, in metres, overrides the file's units.
    `pairs` are (left, right) landmarks whose names do not tell. One warning names all that is guessed or not kept.
    """
    path = Path(path).expanduser().resolve()
    if path.suffix.lower() not in _SUFFIXES:
        raise unknown("model type", path.suffix, _SUFFIXES)
    if not path.is_file():
        raise SynthrenderError(f"there is no model file {path}")
    names, rotation = _landmark_set(landmarks, edges, pairs), facing(forward, up)
    height = None if height is None else between("height", height, 0.001, 100)
    with Worker() as worker:
        asset: Asset = worker.call("read_model", path)
    if len(human_rig().vertices) in (len(asset.rig.vertices), *map(len, asset.meshes.values())):
        raise SynthrenderError("adults only: synthrender's human cannot be loaded as a model; use human()")

    standing = asset.rest.body(asset.rig, 0).vertices
    drawn = np.concatenate([surface.blend @ standing for surface in asset.surfaces])
    placing = Placing.of(drawn, rotation, asset.metres_per_unit, height)
    bones = _needed_bones(asset, [spot for spot in landmarks.values() if isinstance(spot, str)])
    rig = _placed(asset.rig, placing, bones)
    rest, *clips = (motion.placed(rotation, placing.scale, bones) for motion in (asset.rest, *asset.clips.values()))
    joinery = Joinery.of(rig, [rest.body(rig, 0), *_some_poses(rig, clips)])
    count, spots = len(rig.vertices), [_locate(asset, rig, spot) for spot in landmarks.values()]
    rig = replace(
        rig,
        landmarks=names,
        anchors=sparse.eye_array(count + len(bones), format="csr")[spots],
        covers=np.array([_limb(rig, joinery, spot - count) for spot in spots]),
    )
    _tell(path, asset.omissions, placing, names)
    motions, digest = dict(zip(asset.clips, clips)), _digest(path, asset.side_files)
    return Model(path.name, digest, rig, asset.surfaces, motions, rest, asset.keys, joinery, asset.omissions)


def _landmark_set(
    landmarks: Mapping[str, Spot], edges: Sequence[Sequence[str]], pairs: Sequence[Sequence[str]]
) -> LandmarkSet:
    if not isinstance(landmarks, Mapping) or not landmarks:
        raise SynthrenderError("landmarks must map at least one name to a bone or a vertex")
    for name in landmarks:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise SynthrenderError(f"a landmark's name takes letters, digits, spaces and _.- only, unlike {name!r}")
    for name in (name for chain in edges for name in chain):
        if name not in landmarks:
            raise unknown("landmark", name, landmarks)
    return LandmarkSet.from_chains(list(landmarks), [list(chain) for chain in edges], pairs)


def _tell(path: Path, omissions: list[str], placing: Placing, names: LandmarkSet) -> None:
    """Workers load the model too, but what they print is never shown."""
    lines = [placing.doubt] if placing.doubt else []
    if names.sides.doubtful:
        lines.append(f"{names.sides.describe()}; state them with pairs=[(LEFT, RIGHT), ...], or (NAME, NAME) for none")
    lines += [f"not kept: {omission}" for omission in omissions]
    if lines:
        # Blamed on this line, it is shown once however often the recipe is run.
        warnings.warn("\n  ".join([f"the model {path.name}:", *lines]), stacklevel=1)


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


def _some_poses(rig: Rig, clips: list[Motion]) -> list[Body]:
    places = (divmod((trial + 0.37) / _TRIAL_POSES * len(clips), 1) for trial in range(_TRIAL_POSES * bool(clips)))
    return [clips[int(clip)].body(rig, share * clips[int(clip)].seconds) for clip, share in places]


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


def _digest(path: Path, side_files: list[Path]) -> str:
    """Of the files' contents alone, so that they may be moved together."""
    digest = hashlib.sha256()
    for each in (path, *side_files):
        with each.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
