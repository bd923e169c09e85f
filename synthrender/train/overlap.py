"""Knows a photo or a rendered individual again, so that training data does not pass for validation data."""

import hashlib
import warnings
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.train.examples import Examples

_SAME = "the same photos, or the same rendered individuals"


def individual(seed: int, split: str, subject_id: int) -> int:
    return _number(hashlib.sha256(f"{seed} {split} {subject_id}".encode()).digest())


def marks_of(sets: Iterable[Examples]) -> Array:
    """One number for each photo and each individual."""
    return np.setdiff1d(np.concatenate([_marks(each).ravel() for each in sets]), [0])


def count_known(examples: Examples, marks: Array) -> int:
    """Warns of any."""
    count = int(_known(examples, marks).sum())
    if count:
        share = f"{count:,} of the {len(examples):,} subjects of {examples.source}"
        warnings.warn(f"the model was trained on {share} ({_SAME}), so these scores flatter it", stacklevel=3)
    return count


def unknown_part(examples: Examples, marks: Array) -> Examples:
    known = _known(examples, marks)
    if known.all():
        advice = "give other photos, or render with --split val"
        raise SynthrenderError(f"--val {examples.source} holds only training data: {_SAME}; {advice}")
    if known.any():
        share = f"{known.sum():,} of the {len(examples):,} subjects of {examples.source}"
        warnings.warn(f"{share} are training data ({_SAME}), and are left out of validation", stacklevel=3)
    return examples.subset(~known)


def _known(examples: Examples, marks: Array) -> Array:
    return np.isin(_marks(examples), marks).any(axis=1) if len(marks) else np.zeros(len(examples), bool)


def _marks(examples: Examples) -> Array:
    if not examples.files:
        return examples.individuals[:, None]
    pictures, rows = np.unique(examples.pictures, return_inverse=True)
    with ThreadPoolExecutor(4) as readers:
        photos = np.fromiter(readers.map(_photo, [examples.files[number] for number in pictures]), np.int64)
    return np.column_stack([examples.individuals, photos[rows]])


def _photo(path: str) -> int:
    with open(path, "rb") as file:
        return _number(hashlib.file_digest(file, "sha256").digest())


def _number(digest: bytes) -> int:
    return int.from_bytes(digest[:8], signed=True)
