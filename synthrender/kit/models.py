"""Loads a user's model, with a Blender of its own to read the file."""

import hashlib
import os
import re
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

from synthrender.blender.process.worker import Worker
from synthrender.bodies.imported.assembling import Spot, assembled
from synthrender.bodies.imported.asset import Asset
from synthrender.bodies.imported.library import ModelFile, model_file, shelve
from synthrender.bodies.imported.placing import Placing, facing
from synthrender.checks import between
from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.skeleton import Skeleton
from synthrender.sampling.models import ModelSampler

_SUFFIXES = (".blend", ".glb", ".gltf", ".fbx")
_NAME = re.compile(r"\w[\w .-]*")


def load_model(
    path: str | os.PathLike[str],
    landmarks: Mapping[str, Spot],
    edges: Sequence[Sequence[str]] = (),
    height: float | None = None,
    forward: str = "-y",
    up: str = "z",
    pairs: Sequence[Sequence[str]] = (),
) -> ModelSampler:
    """Read a .blend, .glb, .gltf or .fbx file. Each of `edges` is a chain of landmark names.

    `forward` and `up` are the model's axes as Blender shows it. `height`, in metres, overrides the file's units.
    `pairs` are (left, right) landmarks whose names do not tell. One warning names all that is guessed or not kept.
    """
    skeleton, rotation = _skeleton(landmarks, edges, pairs), facing(forward, up)
    height = None if height is None else between("height", height, 0.001, 100)
    file = model_file(os.fspath(path), lambda: _read(Path(path).expanduser().resolve()))
    model, placing = assembled(ModelSampler, file, skeleton, list(landmarks.values()), rotation, height)
    _tell(file, placing, skeleton)
    shelve(model)
    return model


def _read(path: Path) -> ModelFile:
    if path.suffix.lower() not in _SUFFIXES:
        raise unknown("model type", path.suffix, _SUFFIXES)
    if not path.is_file():
        raise SynthrenderError(f"there is no model file {path}")
    with Worker() as worker:
        asset: Asset = worker.call("read_model", path)
    return ModelFile(path.name, _digest(path, asset.side_files), asset)


def _skeleton(
    landmarks: Mapping[str, Spot], edges: Sequence[Sequence[str]], pairs: Sequence[Sequence[str]]
) -> Skeleton:
    if not isinstance(landmarks, Mapping) or not landmarks:
        raise SynthrenderError("landmarks must map at least one name to a bone or a vertex")
    for name in landmarks:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise SynthrenderError(f"a landmark's name takes letters, digits, spaces and _.- only, unlike {name!r}")
    for name in (name for chain in edges for name in chain):
        if name not in landmarks:
            raise unknown("landmark", name, landmarks)
    return Skeleton.from_chains(list(landmarks), [list(chain) for chain in edges], pairs)


def _tell(file: ModelFile, placing: Placing, skeleton: Skeleton) -> None:
    """Workers load the model too, but what they print is never shown."""
    lines = [placing.doubt] if placing.doubt else []
    if skeleton.sides.doubtful:
        lines.append(
            f"{skeleton.sides.describe()}; state them with pairs=[(LEFT, RIGHT), ...], or (NAME, NAME) for none"
        )
    lines += [f"not kept: {omission}" for omission in file.asset.omissions]
    if lines:
        # Blamed on this line, it is shown once however often the recipe is run.
        warnings.warn("\n  ".join([f"the model {file.name}:", *lines]), stacklevel=1)


def _digest(path: Path, side_files: list[Path]) -> str:
    """Of the files' contents alone, so that they may be moved together."""
    digest = hashlib.sha256()
    for each in (path, *side_files):
        with each.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
