"""Opens a user's model, with a Blender of its own to read the file."""

import hashlib
import os
import warnings
from pathlib import Path

from synthrender.blender.process.worker import Worker
from synthrender.bodies.imported.assembling import assembled
from synthrender.bodies.imported.asset import Asset
from synthrender.bodies.imported.library import ModelFile, model_file
from synthrender.bodies.imported.placing import facing
from synthrender.checks import between
from synthrender.errors import SynthrenderError, unknown
from synthrender.sampling.models import ModelSampler
from synthrender.scene.landmarks import Landmarks

MODEL_SUFFIXES = (".blend", ".glb", ".gltf", ".fbx")


def open_model(
    path: str | os.PathLike[str],
    landmarks: Landmarks | None,
    height: float | None = None,
    forward: str = "-y",
    up: str = "z",
) -> ModelSampler:
    rotation, height = facing(forward, up), None if height is None else between("height", height, 0.001, 100)
    file = model_file(os.fspath(path), lambda: _read(Path(path).expanduser().resolve()))
    model, placing = assembled(ModelSampler, file, landmarks, rotation, height)
    _tell(file, [placing.doubt, landmarks.doubt() if landmarks else ""])
    return model


def _read(path: Path) -> ModelFile:
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise unknown("model type", path.suffix, MODEL_SUFFIXES)
    if not path.is_file():
        raise SynthrenderError(f"there is no model file {path}")
    with Worker() as worker:
        asset: Asset = worker.call("read_model", path)
    return ModelFile(path.name, _digest(path, asset.side_files), asset)


def _tell(file: ModelFile, doubts: list[str]) -> None:
    """Workers load the model too, but what they print is never shown."""
    if lines := [*filter(None, doubts), *(f"not kept: {omission}" for omission in file.asset.omissions)]:
        # Blamed on this line, it is shown once however often the recipe is run.
        warnings.warn("\n  ".join([f"the model {file.name}:", *lines]), stacklevel=1)


def _digest(path: Path, side_files: list[Path]) -> str:
    """Of the files' contents alone, so that they may be moved together."""
    digest = hashlib.sha256()
    for each in (path, *side_files):
        with each.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
