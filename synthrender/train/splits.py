"""Tells from the name of a file or folder which split it holds."""

import re
from typing import NamedTuple

_SPLIT = re.compile(r"(?<![a-z])(train|val|test)(?:ing|id|idation)?(?:set)?(\d*)(?![a-z])")
_YEAR_DIGITS = 4


class NamedSplit(NamedTuple):
    kind: str
    number: str
    """As in train2 or val2017."""

    def agrees(self, other: "NamedSplit") -> bool:
        shorter, longer = sorted((self.number, other.number), key=len)
        return self.kind == other.kind and (shorter == longer or (not shorter and len(longer) == _YEAR_DIGITS))


def split_named(name: str) -> NamedSplit | None:
    found = set(_SPLIT.findall(name.lower()))
    return NamedSplit(*found.pop()) if len(found) == 1 else None


def without_split(name: str) -> list[str]:
    """The other words of the name."""
    return re.findall(r"[^\W_]+", _SPLIT.sub("", name.lower()))
