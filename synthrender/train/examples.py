"""Labelled subjects, whatever file they came from."""

import hashlib
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np
from PIL import Image

from synthrender.checks import canonical
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.train.meanings import columns, meanings

Pair = tuple[str, str]
_ROWS = ("points", "states", "boxes", "pictures", "individuals")


class State(IntEnum):
    UNLABELLED = 0
    OUTSIDE = 1
    HIDDEN = 2
    CLOTHED = 3
    VISIBLE = 4


@dataclass(frozen=True, eq=False)
class Examples:
    """N subjects with K landmarks. A picture may hold several."""

    source: str
    names: list[str]
    edges: list[Pair]
    points: Array
    """N×K×2 pixels."""
    states: Array
    boxes: Array
    """N×4: x, y, width, height."""
    pictures: Array
    """For each subject, what to ask `read` for."""
    read: Callable[[int], Image.Image]
    individuals: Array
    """For each subject, a number that is the same wherever that individual is rendered, or 0 if unknown."""
    spellings: dict[str, str]
    """From each of the source's own names to how it writes it."""
    pairs: list[Pair]
    """The left and right landmarks that the source states."""
    categories: tuple[str, ...] = ()
    """All that the source has, chosen or not."""
    files: tuple[str, ...] = ()
    """The photos that `pictures` count."""
    twins: Array | None = None
    """Each landmark's number in a mirrored picture, or -1 if that is missing. None if it must not be mirrored."""

    def __len__(self) -> int:
        return len(self.points)

    def picture(self, row: int) -> Image.Image:
        return self.read(int(self.pictures[row]))

    def subset(self, rows: Array | slice) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in _ROWS})

    @property
    def labelled_names(self) -> list[str]:
        return [name for name, used in zip(self.names, (self.states >= State.HIDDEN).any(axis=0)) if used]

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(each.tobytes() for each in (self.points, self.states, self.boxes))).hexdigest()

    def in_our_names(self) -> Self:
        ours = dict(zip(self.names, meanings(self.names)))
        return replace(self, names=list(ours.values()), edges=[(ours.get(a, a), ours.get(b, b)) for a, b in self.edges])

    def unmatched(self, names: list[str]) -> list[str]:
        """The labelled landmarks that are none of these."""
        found = {self.names[column] for column in columns(names, self.names) if column >= 0}
        return [name for name in self.labelled_names if name not in found]

    def matched(self, names: list[str]) -> Self:
        """With these landmarks in this order. Those that the set lacks are unlabelled."""
        if self.unmatched(names) == self.labelled_names:
            raise SynthrenderError(
                f"{self.source} labels none of the model's landmarks: it has {', '.join(self.names[:3])}, ... "
                f"and the model {', '.join(names[:3])}, ..."
            )
        own, twins = np.array(columns(names, self.names)), None
        if self.twins is not None:
            places = {column: place for place, column in enumerate(own.tolist()) if column >= 0}
            twins = np.array([places.get(self.twins[column], -1) if column >= 0 else -1 for column in own])
        states = (self.states[:, own] * (own >= 0)).astype(np.uint8)
        return replace(self, names=names, points=self.points[:, own], states=states, twins=twins)


def landmark_name(name: object) -> str:
    """One spelling for "Left Eye", "leftEye" and "left_eye"."""
    return canonical(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name)))


def spellings_of(names: list[str], owner: str) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for name in names:
        if landmark_name(name) in spellings:
            raise SynthrenderError(f"{owner} names one landmark twice: {spellings[landmark_name(name)]} and {name}")
        spellings[landmark_name(name)] = name
    return spellings


def usable_rows(
    source: str, states: Array, boxes: Array, skipped: Mapping[str, int], hidden_too: bool = False
) -> Array:
    """The subjects that can be learnt from. The others are counted aloud, with those `skipped` already."""
    tests = {
        "with no labelled landmark in the picture": (states >= State.HIDDEN).any(axis=1),
        "with every landmark hidden": (states >= State.CLOTHED).any(axis=1) | hidden_too,
        "with no box of at least a pixel": (boxes[:, 2:] >= 1).all(axis=1),
    }
    usable, counts = np.ones(len(states), bool), dict(skipped)
    for reason, passed in tests.items():
        counts[reason] = counts.get(reason, 0) + int((usable & ~passed).sum())
        usable &= passed
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in counts.items() if count)
    if not usable.any():
        raise SynthrenderError(f"{source} holds no subject to use: {reasons or 'it is empty'}")
    if reasons:
        total = sum(counts.values())
        warnings.warn(f"{source}: skipped {total:,} of {total + usable.sum():,} subjects: {reasons}", stacklevel=2)
    return np.flatnonzero(usable)
