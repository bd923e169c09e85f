"""Reads StanfordExtra: one JSON of every dog, and a file of row numbers for each split."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from synthrender.errors import SynthrenderError
from synthrender.train.labels import Annotation, Labels, Photo
from synthrender.train.splits import split_named

_POINTS = 24


def read_stanford_extra(path: Path, content: list[dict[str, Any]], split: str | Path) -> Labels:
    """`split` is a split's name or its file."""
    from synthrender.bodies.quadruped.anatomy import LANDMARKS

    names = list(LANDMARKS.names[:_POINTS])
    labels = Labels(spellings=dict(zip(names, names)))
    labels.edges = [(LANDMARKS.names[a], LANDMARKS.names[b]) for a, b in LANDMARKS.edges]
    for entry in content:
        joints = np.array(entry["joints"], float).reshape(-1, 3)[:_POINTS]
        photo = Photo.of(entry["img_path"], entry.get("img_width"), entry.get("img_height"))
        labels.subjects.append(Annotation(photo, names[: len(joints)], joints, entry.get("img_bbox")))
    if file := split if isinstance(split, Path) else _split_file(path, split):
        labels.subjects = [labels.subjects[row] for row in _rows(file, path, len(content))]
        if file != split:
            share = f"{len(labels.subjects):,} of its {len(content):,} dogs"
            warnings.warn(f"{path}: using the {share} that {file.name} lists", stacklevel=2)
    return labels


def labels_of_split(file: Path) -> Path:
    """The JSON whose rows a split file counts."""
    files = _beside(file, ".json")
    named = [path for path in files if _belongs(file, path)] or files
    if len(named) != 1:
        raise SynthrenderError(f"{file} is read as a split of StanfordExtra, which needs its one .json beside it")
    return named[0]


def _split_file(path: Path, split: str) -> Path | None:
    files = [file for file in _beside(path, ".npy") if split_named(file.stem)]
    files = [file for file in files if _belongs(file, path)] or files * (len(_beside(path, ".json")) == 1)
    if not files:
        if "stanfordextra" in path.stem.lower().replace("_", ""):
            cause = "has no train, val and test .npy files beside it, so dogs of every split are used"
            warnings.warn(f"{path} {cause}", stacklevel=2)
        return None
    own = [file for file in files if (named := split_named(file.stem)) and named.kind == split]
    if len(own) != 1:
        choices = ", ".join(file.name for file in files)
        raise SynthrenderError(f"{path} has no single {split} split beside it; in its place, name one of: {choices}")
    return own[0]


def _beside(path: Path, suffix: str) -> list[Path]:
    return sorted(file for file in path.parent.iterdir() if file.suffix.lower() == suffix and file.name[0] != ".")


def _belongs(file: Path, labels: Path) -> bool:
    """As train_stanford_StanfordExtra_v12.npy does to StanfordExtra_v12.json."""
    return file.stem.lower().endswith(f"_{labels.stem.lower()}")


def _rows(file: Path, labels: Path, count: int) -> list[int]:
    try:
        rows = np.load(file)
    except (OSError, ValueError, EOFError):
        rows = None
    if not isinstance(rows, np.ndarray) or rows.ndim != 1 or not np.isin(rows, np.arange(count)).all():
        raise SynthrenderError(f"{file} is not a list of row numbers among the {count:,} of {labels}")
    return rows.astype(int).tolist()
