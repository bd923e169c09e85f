"""What to take from an annotation file, and what the reader of each format makes of it."""

import os
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from synthrender.geometry.vectors import Array
from synthrender.train.examples import Pair


class Selection(NamedTuple):
    images: str | os.PathLike[str] | None
    images_shared: bool
    """Whether `images` was given for other annotation files too, and so may not be meant for this one."""
    limit: int | None
    categories: tuple[str, ...]
    split: str


class Photo(NamedTuple):
    name: str
    size: tuple[int, int] | None

    @classmethod
    def of(cls, name: str, width: Any, height: Any) -> "Photo":
        return cls(name.strip(), (round(float(width)), round(float(height))) if width and height else None)


class Annotation(NamedTuple):
    photo: Photo
    names: list[str]
    keypoints: Array
    """K×3: x, y, and a flag that is above 0 if the point is labelled."""
    box: Any
    individual: int = 0


@dataclass
class Labels:
    subjects: list[Annotation] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    edges: list[Pair] = field(default_factory=list)
    pairs: list[Pair] = field(default_factory=list)
    categories: tuple[str, ...] = ()
    skipped: Counter[str] = field(default_factory=Counter)
    visible_flag: float = 0
    """Points with a lower flag are hidden."""
    all_in_sight: bool = False
    """Whether every subject is known to show, even one whose landmarks are all hidden."""
