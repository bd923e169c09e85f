"""Writes the bodies of a dataset as one JSON file."""

from collections.abc import Sequence
from pathlib import Path

from synthrender.dataset.files import publish_own, require_replaceable
from synthrender.dataset.reader import Dataset
from synthrender.errors import SynthrenderError


def write_bodies(dataset: Dataset, indices: Sequence[int], path: Path) -> int:
    """Those of the samples with these indices, or of all. Returns how many there are."""
    require_replaceable(path)
    samples = map(dataset.with_index, indices) if indices else dataset
    lines = [body.to_json() for sample in samples for body in sample.whole_bodies()]
    if not lines:
        raise SynthrenderError(f"these samples of {dataset.folder} show no subject")
    publish_own(path, ("[\n" + ",\n".join(lines) + "\n]\n").encode())
    return len(lines)
