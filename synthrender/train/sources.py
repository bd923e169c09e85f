"""Reads examples from shards, or from whichever annotations a path leads to."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from synthrender.dataset.manifest import MANIFEST
from synthrender.dataset.reader import Dataset, open_dataset
from synthrender.dataset.verify import faulty_shards, refuse
from synthrender.errors import SynthrenderError
from synthrender.labels.visibility import Occluder
from synthrender.train.annotations import read_annotations
from synthrender.train.examples import Examples, State, landmark_name

Place = str | os.PathLike[str]


def read_examples(place: Place, images: Place | None = None, limit: int | None = None) -> Examples:
    """The first `limit` subjects that have a box and a landmark."""
    path = Path(place).expanduser()
    if not path.exists():
        raise SynthrenderError(f"there is no dataset or annotation file at {path}")
    if path.name == MANIFEST or (path / MANIFEST).exists():
        examples = _rendered(path if path.is_dir() else path.parent)
    else:
        examples = read_annotations(_annotations_in(path) if path.is_dir() else path, images, limit)
    usable = (examples.boxes[:, 2:] >= 1).all(axis=1) & (examples.states >= State.HIDDEN).any(axis=1)
    if not usable.any():
        raise SynthrenderError(f"{path} holds no subject with a labelled landmark")
    return examples.subset(np.flatnonzero(usable)[:limit])


def places(given: Place | Iterable[Place]) -> list[Place]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _annotations_in(folder: Path) -> Path:
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".json" and path.name[0] != ".")
    files = [path for path in files if path.stem.lower() == "annotations"] or files
    if len(files) != 1:
        found = f"several annotation files; name one of: {', '.join(path.name for path in files[:10])}"
        raise SynthrenderError(f"{folder} holds {found if files else 'neither shards nor a .json of annotations'}")
    return files[0]


def _rendered(folder: Path) -> Examples:
    dataset = open_dataset(folder)
    refuse(faulty_shards(dataset.folder, dataset.manifest, thorough=False))
    if not len(dataset):
        raise SynthrenderError(f"{folder} holds no sample yet")
    names = [landmark_name(name) for name in dataset.landmark_names]
    visibility = dataset.column("visibility")
    states = np.array([State.OUTSIDE, State.HIDDEN, State.VISIBLE], np.uint8)[visibility]
    # Apparel fitting needs a torso's clothed landmarks. A collar only hides a dog's.
    if "sternal_notch" in names:
        states[dataset.column("occluder") == Occluder.CLOTHES] = State.CLOTHED
    count, slots, landmarks = states.shape
    return Examples(
        str(folder),
        names,
        [(names[a], names[b]) for a, b in dataset.edges],
        np.nan_to_num(dataset.column("landmarks")).reshape(-1, landmarks, 2),
        states.reshape(-1, landmarks),
        np.nan_to_num(dataset.column("bbox")).reshape(-1, 4),
        np.repeat(np.arange(count), slots),
        partial(_stored_picture, dataset),
    )


def _stored_picture(dataset: Dataset, position: int) -> Image.Image:
    return Image.fromarray(dataset[position].image)
