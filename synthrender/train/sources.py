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
from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.vectors import Array
from synthrender.labels.occluders import Occluder
from synthrender.sampling.draw import split_of
from synthrender.train.annotations import read_annotations
from synthrender.train.coco import is_called
from synthrender.train.examples import Examples, State, landmark_name, spellings_of, usable_rows
from synthrender.train.labels import Selection
from synthrender.train.mirroring import pooled, sides_of, with_sides
from synthrender.train.overlap import individual

Location = str | os.PathLike[str]


def read_examples(
    place: Location,
    images: Location | None = None,
    limit: int | None = None,
    *,
    categories: tuple[str, ...] = (),
    split: str = "train",
    images_shared: bool = False,
) -> Examples:
    """The first `limit` subjects that have a box and show a landmark. `split` is for a file that has several."""
    path = Path(place).expanduser()
    if not path.exists():
        raise SynthrenderError(f"there is no dataset or annotation file at {path}")
    if is_rendered(path):
        examples = _rendered(path if path.is_dir() else path.parent).subset(slice(limit))
    else:
        selection = Selection(images, images_shared, limit, categories, split)
        examples = read_annotations(_annotations_in(path) if path.is_dir() else path, selection)
    return with_sides(examples, sides_of(examples, pooled(examples.pairs)))


def is_rendered(place: Location) -> bool:
    path = Path(place).expanduser()
    return path.name == MANIFEST or (path / MANIFEST).exists()


def categories_in(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(map(str, given or ()))


def require_categories(wanted: tuple[str, ...], sets: list[Examples]) -> None:
    known = dict.fromkeys(title for each in sets for title in each.categories)
    for name in wanted:
        if not any(is_called(title, name) for title in known):
            raise unknown("category", name, known)


def places(given: Location | Iterable[Location]) -> list[Location]:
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
    manifest, spellings = dataset.manifest, spellings_of(dataset.landmark_names, str(folder))
    names = list(spellings)
    visibility = dataset.column("visibility")
    states = np.array([State.OUTSIDE, State.HIDDEN, State.VISIBLE], np.uint8)[visibility]
    # Apparel fitting needs a torso's clothed landmarks. A collar only hides a dog's.
    if manifest.kind == "human":
        states[dataset.column("occluder") == Occluder.CLOTHES] = State.CLOTHED
    count, slots, landmarks = states.shape
    points = dataset.column("landmarks").reshape(-1, landmarks, 2)
    examples = Examples(
        str(folder),
        names,
        [(names[a], names[b]) for a, b in dataset.edges],
        np.nan_to_num(points),
        states.reshape(-1, landmarks),
        np.nan_to_num(dataset.column("bbox")).reshape(-1, 4),
        np.repeat(np.arange(count), slots),
        partial(_stored_picture, dataset),
        individuals=_individuals(dataset),
        spellings=spellings,
        pairs=[(landmark_name(left), landmark_name(right)) for left, right in dataset.sides.stated],
    ).subset(~np.isnan(points).all(axis=(1, 2)))
    return examples.subset(usable_rows(examples.source, examples.states, examples.boxes, {}))


def _individuals(dataset: Dataset) -> Array:
    manifest, ids = dataset.manifest, dataset.column("subject_id")
    if not manifest.settings.get("bodies"):
        ids, places_of_ids = np.unique(ids.ravel(), return_inverse=True)
        return np.array([individual(manifest.seed, manifest.split, each) for each in ids.tolist()], np.int64)[
            places_of_ids
        ]
    # Bodies from a file are the individuals of the set that first drew them.
    found = np.zeros(ids.shape, np.int64)
    for row, sample in enumerate(dataset):
        for slot, body in enumerate(sample.bodies):
            found[row, slot] = individual(body.seed.root, split_of(body.id), body.id) if body else 0
    return found.ravel()


def _stored_picture(dataset: Dataset, position: int) -> Image.Image:
    return Image.fromarray(dataset[position].image)
