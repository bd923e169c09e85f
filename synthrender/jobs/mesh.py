"""Builds one stored sample's subjects again, and saves them as a mesh file."""

from pathlib import Path

import numpy as np

from synthrender import __version__
from synthrender.bodies.building import build
from synthrender.bodies.imported.body import ModelBody
from synthrender.bodies.imported.library import model_of
from synthrender.bodies.quadruped.body import QuadrupedBody
from synthrender.dataset.meshes.saving import mesh_path, save_mesh
from synthrender.dataset.reader import Dataset
from synthrender.dataset.sample import Sample
from synthrender.errors import SynthrenderError
from synthrender.jobs.job import REVISION, VERSION
from synthrender.revisions import FIRST_REVISION, REVISIONS
from synthrender.sampling.loading import load
from synthrender.scene.body import Body
from synthrender.scene.subject import Subject

_METRES, _ROUNDING = 1e-4, 1e-6
_GENERATORS = {"human": "women", "model": "imported models"}


def save_sample_mesh(folder: Path, index: int, path: Path, recipe: str | None = None, fur: bool = False) -> Path:
    path, dataset = mesh_path(path), Dataset(folder)
    sample = dataset.with_index(index)
    if not (bodies := sample.whole_bodies()):
        raise SynthrenderError(f"sample {index} of {folder} shows no subject, so it has no mesh")
    for body in bodies:
        _require_revision(dataset, body)
    # A dataset may come from anyone, so it never names code to run.
    if recipe is not None:
        load(recipe)
    for body in bodies:
        if isinstance(body, ModelBody):
            _require_model(dataset, body, recipe)
    subjects = [build(body) for body in bodies]
    _require_stored_landmarks(dataset, sample, subjects)
    return save_mesh(subjects, path, fur)


def _require_revision(dataset: Dataset, body: Body) -> None:
    name = f"{body.species}s" if isinstance(body, QuadrupedBody) else _GENERATORS[body.kind()]
    if dataset.manifest.sources.get(REVISION.format(name), str(FIRST_REVISION)) != str(REVISIONS.get(name)):
        cause = f"synthrender {__version__} makes other {name} than {dataset.folder} holds"
        raise SynthrenderError(f"{cause}{_advice(dataset)}")


def _require_model(dataset: Dataset, body: ModelBody, recipe: str | None) -> None:
    try:
        model_of(body)
    except SynthrenderError:
        remedy = (
            f"give the file of the recipe {dataset.manifest.recipe} with --recipe, and Blender will read the model"
            if recipe is None
            else f"{recipe} does not load that file at its top, or the file or load_model's arguments have changed"
        )
        raise SynthrenderError(f"{dataset.folder} shows the model {body.model}; {remedy}") from None


def _require_stored_landmarks(dataset: Dataset, sample: Sample, subjects: list[Subject]) -> None:
    rotation, shift = sample.extrinsics[:3, :3], sample.extrinsics[:3, 3]
    for subject, stored in zip(subjects, sample.landmarks_3d):
        built = subject.landmarks @ rotation.T + shift
        # Far from the origin or the camera, single precision is coarser than the tolerance.
        tolerance = _METRES + _ROUNDING * max(abs(subject.landmarks).max(), abs(built).max())
        if built.shape != stored.shape or not np.allclose(built, stored, rtol=0, atol=tolerance):
            cause = f"sample {sample.index} of {dataset.folder} stores other landmarks than its bodies build"
            raise SynthrenderError(f"{cause}, so the mesh would not be the one in its picture{_advice(dataset)}")


def _advice(dataset: Dataset) -> str:
    version = dataset.manifest.sources.get(VERSION, __version__)
    return "; render it again" if version == __version__ else f"; install synthrender {version}, which began it"
