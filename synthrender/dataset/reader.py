"""Reads a dataset as a sequence of samples."""

import operator
import os
import warnings
from bisect import bisect_right
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, overload

import h5py
import numpy as np
from numpy.typing import NDArray

from synthrender.dataset.manifest import Manifest
from synthrender.dataset.opening import Replaced, open_shard
from synthrender.dataset.sample import Sample
from synthrender.dataset.shard import SHARED, identity_fault, length_fault
from synthrender.dataset.spans import describe, gaps, shard_name, stored_spans
from synthrender.errors import SynthrenderError
from synthrender.sides import Sides

_KNOWN_SHARDS = 256
"""HDF5 keeps the layout of this many in memory."""


class IncompleteDataset(UserWarning):
    """Some planned samples are not there yet."""


class Dataset(Sequence[Sample]):
    """The stored samples, in order. It may be pickled, or used after a fork."""

    def __init__(self, folder: str | os.PathLike[str], without: Container[range] = ()) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.manifest = Manifest.read(self.folder)
        self.landmark_names, self.edges = self.manifest.landmark_names, self.manifest.edges
        self.joint_names, self.joint_parents = self.manifest.joint_names, self.manifest.joint_parents
        self.sides = Sides.of(self.landmark_names, self.manifest.pairs)
        self.flip = self.sides.flip
        self.part_names = self.manifest.part_names
        described = ("landmark_names", "edges", "pairs", "joint_names", "joint_parents", "part_names")
        self.skeleton = {name: getattr(self.manifest, name) for name in described}
        self.spans = [span for span in stored_spans(self.folder) if span not in without]
        self.missing = gaps(self.spans, self.manifest.count)
        # Per shard that adds samples: the position of the first that it adds, its span, and that sample's row.
        self._positions: list[int] = []
        self._shards: list[tuple[range, int]] = []
        self._length = reached = 0
        for span in self.spans:
            if span.stop > reached:
                first = max(span.start, reached)
                self._positions.append(self._length)
                self._shards.append((span, first - span.start))
                self._length += span.stop - first
                reached = span.stop

    @property
    def shortfall(self) -> str | None:
        if not self.missing:
            return None
        lacking = (
            f"{sum(map(len, self.missing))} of {self.manifest.count} samples are missing ({describe(self.missing)})"
        )
        return f"{self.folder} is incomplete: {lacking}; run the render command again"

    @property
    def faces(self) -> NDArray[Any] | None:
        """F×3 numbers among any sample's `vertices`; None without that layer, or before any sample is stored."""
        return self[0].faces if len(self) else None

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, position: int) -> Sample: ...
    @overload
    def __getitem__(self, position: slice) -> list[Sample]: ...
    def __getitem__(self, position: int | slice) -> Sample | list[Sample]:
        if isinstance(position, slice):
            return [self[each] for each in range(len(self))[position]]
        position = operator.index(position)
        if not -len(self) <= position < len(self):
            raise IndexError(f"there is no sample {position} among {len(self)}")
        position %= len(self)
        shard = bisect_right(self._positions, position) - 1
        span, row = self._shards[shard]
        return Sample(_Row(self, span, row + position - self._positions[shard]), self.skeleton)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} {self.manifest.recipe} samples in {self.folder}>"

    def _repr_html_(self) -> str:
        """For notebooks: what it is, and its first samples."""
        from synthrender.dataset.sheets import as_html, tile

        return as_html(repr(self)[1:-1], [tile(sample, self.skeleton, 160) for sample in self[:12]])

    def with_index(self, index: int) -> Sample:
        """In an incomplete dataset, a sample's index is not its position."""
        for span, _ in self._shards:
            if index in span:
                return Sample(_Row(self, span, index - span.start), self.skeleton)
        raise SynthrenderError(f"{self.folder} holds no sample {index}; it has {describe(self.spans) or 'none'}")

    def indices(self) -> Iterator[int]:
        """Each stored sample's index, without opening a shard."""
        return (index for span, row in self._shards for index in span[row:])

    def column(self, name: str, count: int | None = None, step: int = 1) -> NDArray[Any]:
        """One label of the samples `[:count:step]`, far quicker than sample by sample."""
        stop, pieces = len(self) if count is None else count, []
        for position, (span, row) in zip(self._positions, self._shards):
            if rows := range(row + -position % step, min(row + stop - position, len(span)), step):
                pieces.append(_Row(self, span, slice(rows.start, rows.stop, step))[name])
        return np.concatenate(pieces)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "shard"}

    @cached_property
    def shard(self) -> Callable[[range], "_Shard"]:
        folder, manifest = self.folder, self.manifest
        return lru_cache(_KNOWN_SHARDS)(lambda span: _Shard(folder / shard_name(span), span, manifest))


class _Shard:
    def __init__(self, path: Path, span: range, manifest: Manifest) -> None:
        self.file = open_shard(path)
        if fault := identity_fault(self.file, span, manifest):
            raise SynthrenderError(f"shard {path} {fault}")
        self.columns: dict[str, h5py.Dataset | None] = dict.fromkeys(self.file)

    def read(self, name: str, row: int | slice) -> Any:
        """None if the shard has no such column."""
        if name not in self.columns:
            return None
        column = self.columns[name]
        if column is None:
            column = self.columns[name] = self.file[name]
        return column[() if name == SHARED else row]


class _Row(Mapping[str, Any]):
    def __init__(self, dataset: Dataset, span: range, row: int | slice) -> None:
        self.dataset, self.span, self.row = dataset, span, row

    def __getitem__(self, name: str) -> Any:
        try:
            try:
                value = self.dataset.shard(self.span).read(name, self.row)
            except Replaced:
                del self.dataset.shard
                value = self.dataset.shard(self.span).read(name, self.row)
        except (OSError, KeyError, RuntimeError) as error:
            path = self.dataset.folder / shard_name(self.span)
            fault = length_fault(path) or "is damaged"
            raise SynthrenderError(f"shard {path} {fault}; render again with --repair") from error
        if value is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self.dataset.shard(self.span).columns)

    def __len__(self) -> int:
        return len(self.dataset.shard(self.span).columns)


def open_dataset(folder: str | os.PathLike[str]) -> Dataset:
    """Open a rendered dataset. If it is incomplete, this warns and gives the samples that exist."""
    dataset = Dataset(folder)
    if dataset.shortfall:
        warnings.warn(dataset.shortfall, IncompleteDataset, stacklevel=2)
    return dataset
