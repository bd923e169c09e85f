"""A user's own landmarks, as data."""

import re
import reprlib
import unicodedata
import warnings
from collections.abc import Collection, Mapping
from contextlib import suppress
from numbers import Integral
from typing import Any

from msgspec.structs import force_setattr

from synthrender.checks import canonical
from synthrender.errors import SynthrenderError
from synthrender.geometry.rest_shape import Spot
from synthrender.scene.data import Data
from synthrender.sides import Sides

MAX_LANDMARKS = 5000
_NAME = re.compile(r"\w[\w .-]*")
_SIDE_WORD = re.compile(r"(?<![A-Za-z])(?:left|right|LEFT|RIGHT)|Left|Right")
_SIDE_LETTER = re.compile(r"(?<![^\W\d_])[lrLR](?![^\W\d_])|^[LR](?=[A-Z][a-z])|(?<=[a-z])[LR]$")
_SIDE_MARKS = [(spell("left"), spell("right")) for spell in (str.lower, str.title, str.upper)] + [
    ("l", "r"),
    ("L", "R"),
]
_OPPOSITE = {own: other for left, right in _SIDE_MARKS for own, other in ((left, right), (right, left))}


class Landmarks(Data, frozen=True):
    """For `subject.with_landmarks`. All fields are kept as tuples."""

    points: Any = ()
    """For each name: a joint's name, a vertex's number, or x, y and z on the rest shape."""
    edges: Any = ()
    """Chains of names."""
    pairs: Any = ()
    """(left, right) names whose spelling does not tell their sides. (name, name) has no twin."""
    mirror: bool = False
    """Whether to add the mirrored twin of each point that has a side."""
    built_in: Any = False
    """Whether the built-in landmarks are kept, or the names of those that are."""
    joints: bool = False
    """Whether to add a quadruped's joint centres."""

    def __post_init__(self) -> None:
        # A body's JSON has a list. Its doubts were told when a mapping was made into it.
        is_new = isinstance(self.points, Mapping)
        force_setattr(self, "points", _points([*self.points.items()] if is_new else self.points))
        force_setattr(self, "edges", _chains("edges", self.edges))
        force_setattr(self, "pairs", _pairs(self.pairs))
        if not isinstance(self.built_in, bool):
            force_setattr(self, "built_in", _names("built_in is true, false or a list of names", self.built_in))
        for name in ("mirror", "joints"):
            if not isinstance(getattr(self, name), bool):
                raise SynthrenderError(f"{name} is true or false, not {reprlib.repr(getattr(self, name))}")
        if not (self.points or self.built_in or self.joints):
            raise SynthrenderError("landmarks must map at least one name to a bone, a vertex or a point")
        if is_new and (doubt := self.doubt()):
            warnings.warn(f"the landmarks have {doubt}", stacklevel=2)

    def twins(self) -> dict[str, str]:
        """The names of the twins that `mirror` adds, by those of the given points."""
        if not self.mirror:
            return {}
        names = dict(self.points)
        stated = {own: other for left, right in self.pairs for own, other in ((left, right), (right, left))}
        sides, twins = Sides.of(names), {}
        for place, name in enumerate(names):
            if name in stated:
                twins[name] = stated[name]
            elif sides.side[place] and sides.flip[place] == place:
                twins[name] = _opposite(name)
        return {name: _checked_name(twin) for name, twin in twins.items() if twin not in names}

    def doubt(self) -> str:
        """What to tell the user, if the names leave their sides unsure."""
        names = [*dict(self.points), *self.twins().values()]
        # A pair may name a built-in landmark, which only the subject knows.
        known = set(map(canonical, names))
        sides = Sides.of(names, [pair for pair in self.pairs if known.issuperset(map(canonical, pair))])
        if self.mirror and not sides.pairs and not any(left != right for left, right in self.pairs):
            return "no side to mirror; put left or right in their names, or state pairs"
        advice = "state them with pairs=[(LEFT, RIGHT), ...], or (NAME, NAME) for none, or add twins with mirror"
        return f"{sides.describe()}; {advice}" if sides.doubtful else ""


def as_spot(given: Any) -> Spot:
    if isinstance(given, str):
        with suppress(SynthrenderError):
            return as_spot(given.strip("[]() ").split(","))
        return given
    if (isinstance(given, Integral) and not isinstance(given, bool)) or (isinstance(given, float) and given % 1 == 0):
        return int(given)
    with suppress(TypeError, ValueError, OverflowError):
        if _is_list(given) and len(given) == 2 and isinstance(given[0], str) and isinstance(given[1], Integral | str):
            return str(given[0]), int(given[1])
        x, y, z = map(float, given if _is_list(given) else ())
        if all(abs(each) < 1e9 for each in (x, y, z)):
            return x, y, z
    raise SynthrenderError(f"a point is a joint's name, a vertex's number or [x, y, z], not {reprlib.repr(given)}")


def _is_list(value: Any) -> bool:
    return isinstance(value, Collection) and not isinstance(value, str | Mapping) and getattr(value, "ndim", 1) > 0


def _points(given: Any) -> tuple[tuple[str, Spot], ...]:
    if not _is_list(given) or not all(_is_list(entry) and len(entry) == 2 for entry in given):
        raise SynthrenderError("landmarks must map at least one name to a bone, a vertex or a point")
    if len(given) > MAX_LANDMARKS:
        raise SynthrenderError(f"there may be {MAX_LANDMARKS:,} landmarks at most, not {len(given):,}")
    points: dict[str, Spot] = {}
    for name, spot in given:
        if (name := _checked_name(name)) in points:
            raise SynthrenderError(f"the landmark {name} is given twice")
        try:
            points[name] = as_spot(spot)
        except SynthrenderError as error:
            raise SynthrenderError(f"the landmark {name}: {error}") from None
    return tuple(points.items())


def _checked_name(name: Any) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name := _composed(name)):
        raise SynthrenderError(
            f"a landmark's name takes letters, digits, spaces and _.- only, unlike {reprlib.repr(name)}"
        )
    return name


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", str(name))


def _names(rule: str, given: Any) -> tuple[str, ...]:
    if not _is_list(given) or not all(isinstance(name, str) for name in given):
        raise SynthrenderError(f"{rule}, not {reprlib.repr(given)}")
    return tuple(map(_composed, given))


def _chains(field: str, given: Any) -> tuple[tuple[str, ...], ...]:
    rule = f"{field} are lists of names, as in [[A, B], [C, D]]"
    if not _is_list(given):
        raise SynthrenderError(f"{rule}, not {reprlib.repr(given)}")
    if sum(len(chain) for chain in given if _is_list(chain)) > 10 * MAX_LANDMARKS:
        raise SynthrenderError(f"{field} may hold {10 * MAX_LANDMARKS:,} names at most")
    return tuple(_names(rule, chain) for chain in given)


def _pairs(given: Any) -> tuple[tuple[str, ...], ...]:
    """Each may be spelt LEFT:RIGHT."""
    if _is_list(given := [given] if isinstance(given, str) else given):
        given = [[*map(str.strip, pair.split(":"))] if isinstance(pair, str) else pair for pair in given]
    for pair in (pairs := _chains("pairs", given)):
        if len(pair) != 2:
            raise SynthrenderError(f"a pair is two landmarks' names, as in [[LEFT, RIGHT]], not {reprlib.repr(pair)}")
    return pairs


def _opposite(name: str) -> str:
    for mark in (_SIDE_WORD, _SIDE_LETTER):
        twin = mark.sub(lambda found: _OPPOSITE[found[0]], name)
        if Sides.of([name, twin]).pairs:
            return twin
    raise SynthrenderError(f"the mirrored twin of {name} needs a name; give the two under pairs")
