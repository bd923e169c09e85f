"""Labelled subjects, whatever file they came from."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np
from PIL import Image

from synthrender.checks import canonical
from synthrender.errors import SynthrenderError
from synthrender.scene.vectors import Array

_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}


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
    edges: list[tuple[str, str]]
    points: Array
    """N×K×2 pixels."""
    states: Array
    boxes: Array
    """N×4: x, y, width, height."""
    pictures: Array
    """For each subject, what to ask `read` for."""
    read: Callable[[int], Image.Image]

    def __len__(self) -> int:
        return len(self.points)

    def picture(self, row: int) -> Image.Image:
        return self.read(int(self.pictures[row]))

    def subset(self, rows: Array | slice) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in ("points", "states", "boxes", "pictures")})

    @property
    def labelled_names(self) -> list[str]:
        return [name for name, used in zip(self.names, (self.states >= State.HIDDEN).any(axis=0)) if used]

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(each.tobytes() for each in (self.points, self.states, self.boxes))).hexdigest()

    def matched(self, names: list[str]) -> Self:
        """With these landmarks in this order. Those that the set lacks are unlabelled."""
        if not set(names) & set(self.labelled_names):
            raise SynthrenderError(
                f"{self.source} labels none of the model's landmarks: it has {', '.join(self.names[:3])}, ... "
                f"and the model {', '.join(names[:3])}, ..."
            )
        columns = np.array([self.names.index(name) if name in self.names else -1 for name in names])
        states = (self.states[:, columns] * (columns >= 0)).astype(np.uint8)
        return replace(self, names=names, points=self.points[:, columns], states=states)


def landmark_name(name: object) -> str:
    """One spelling for "Left Eye", "leftEye" and "left_eye"."""
    return canonical(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name)))


def mirrored(names: Sequence[str]) -> Array | None:
    """Each landmark's twin, or -1 if that is missing. None if the names tell no sides apart."""
    twins = ["_".join(_OTHER_SIDE.get(word, word) for word in name.split("_")) for name in names]
    if not any(twin != name and twin in names for name, twin in zip(names, twins)):
        return None
    return np.array([names.index(twin) if twin in names else -1 for twin in twins])
