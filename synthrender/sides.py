"""Which landmarks are each other's left and right: the one rule for mirroring, exports and colours."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from synthrender.errors import SynthrenderError, unknown

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=\D)|(?<=\D)(?=\d)")
_IN_ENGLISH = {
    "left": re.compile(r"\b(link(s|e[mnrs]?)|gauche|(izquierd|esquerd|sinistr)[oa]|sinister)\b|左"),
    "right": re.compile(r"\b(recht(s|e[mnrs]?)|droite?|(derech|direit|destr)[oa]|dexter)\b|右"),
}
_SPELT_OUT = re.compile(r"(?<!\bc)left|(?<!\bup)right")
_SPELT_OR_INITIAL = re.compile(rf"{_SPELT_OUT.pattern}|\b[lr]\b")
_LIMB_CODE = re.compile(r"\b([lr][fhbmrtu]|[fhbmrtul][lr])\b")
_TAG = re.compile(r"\b(\d+|\w\w?)\b")
_MIDLINE = re.compile(r"tail|spin[ea]|neck|\b(back|body|trunk|mid|midline|cent(re|er)|abdomen|thorax|dorsal)\b")
_OPPOSITE = {"left": "right", "right": "left", "l": "r", "r": "l"}
_SIDE = {"l": "left", "r": "right"}


@dataclass(frozen=True)
class Sides:
    names: list[str]
    flip: list[int]
    """Each landmark's number after mirroring: its own where it has no twin."""
    side: list[str]
    """For each landmark "left", "right" or ""."""
    doubtful: list[str]
    """Names that may be on one side, but have no sure twin."""
    mirrorable: bool
    """Whether `flip` is known to be right. Names that tell no sides apart, such as numbers, may still hide some."""
    stated: list[tuple[str, str]]
    """The pairs that were given, spelt as in `names`."""

    @classmethod
    def of(cls, names: Iterable[str], pairs: Iterable[Sequence[str]] = ()) -> "Sides":
        """`pairs` are (left, right) or "left:right", and overrule spelling. A name paired with itself is midline."""
        names = list(names)
        keys = [_words(name) for name in names]
        stated = _stated(names, keys, pairs)
        known = stated | _spelt({place: key for place, key in enumerate(keys) if place not in stated})
        flip = [known[place][0] if place in known else place for place in range(len(names))]
        side = [known[place][1] if place in known else _named_side(key) for place, key in enumerate(keys)]
        doubtful = [names[place] for place in _doubtful(keys, known, stated)]
        told = any(twin != place for place, twin in enumerate(flip)) or 0 < len(stated) == len(names)
        given = [(names[place], names[twin]) for place, (twin, own) in stated.items() if own != "right"]
        return cls(names, flip, side, doubtful, told and not doubtful, given)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        lefts = [place for place, twin in enumerate(self.flip) if twin != place and self.side[place] == "left"]
        return [(self.names[place], self.names[self.flip[place]]) for place in lefts]

    def describe(self) -> str:
        pairs = ", ".join(f"{left}/{right}" for left, right in self.pairs)
        found = f"left/right pairs: {pairs}" if pairs else "no left/right pairs"
        return f"{found}; no sure twin for: {', '.join(self.doubtful)}" if self.doubtful else found


_Twins = dict[int, tuple[int, str]]
"""From a landmark's number to its twin's, and its own side."""


def _words(name: str) -> str:
    """In lower case and apart: forelegL1 gives "foreleg l 1"."""
    key = " ".join(_WORD_BREAK.sub(" ", unicodedata.normalize("NFKC", name)).casefold().split())
    for side, pattern in _IN_ENGLISH.items():
        key = pattern.sub(side, key)
    return key


def _stated(names: list[str], keys: list[str], pairs: Iterable[Sequence[str]]) -> _Twins:
    letters = [key.replace(" ", "") for key in keys]

    def find(name: str) -> int | None:
        loose = _words(name).replace(" ", "")
        return names.index(name) if name in names else letters.index(loose) if letters.count(loose) == 1 else None

    def places(pair: Sequence[str]) -> list[int]:
        if isinstance(pair, str) and ":" in pair:
            # Names may hold colons themselves, as Mixamo's bones do.
            cuts = [(pair[:at].strip(), pair[at + 1 :].strip()) for at, letter in enumerate(pair) if letter == ":"]
            pair = next((cut for cut in cuts if None not in map(find, cut)), cuts[len(cuts) // 2])
        if isinstance(pair, str) or not isinstance(pair, Sequence) or [isinstance(n, str) for n in pair] != [True] * 2:
            raise SynthrenderError(f"a pair is two landmarks' names, as LEFT:RIGHT, not {pair!r}")
        if strangers := [name for name in pair if find(name) is None]:
            raise unknown("landmark", strangers[0], names)
        return [place for place in map(find, pair) if place is not None]

    twins: _Twins = {}
    for pair in [pairs] if isinstance(pairs, str) else pairs:
        left, right = places(pair)
        for own, twin, side in ((left, right, "left"), (right, left, "right")):
            if twins.setdefault(own, (twin, side if twin != own else ""))[0] != twin:
                raise SynthrenderError(f"{names[own]} is paired with both {names[twins[own][0]]} and {names[twin]}")
    return twins


def _spelt(keys: dict[int, str]) -> _Twins:
    """The names that are each other's only mirror image."""
    places = defaultdict(list)
    for place, key in keys.items():
        places[key].append(place)

    def candidates(key: str) -> list[tuple[int, str]]:
        for tier in _mirror_images(key):
            if found := [(twin, side) for image, side in tier for twin in places.get(image, ())]:
                return found
        return []

    only = {place: found[0] for place, key in keys.items() if len(found := candidates(key)) == 1}
    return {place: found for place, found in only.items() if found[0] in only and only[found[0]][0] == place}


def _mirror_images(key: str) -> list[list[tuple[str, str]]]:
    """How its twin may be spelt, and the side that it would then be on itself. The likeliest come first."""
    if side := _named_side(key):
        marks = [_SPELT_OR_INITIAL, _SPELT_OUT] if _SPELT_OUT.search(key) else [_SPELT_OR_INITIAL]
        return [[(mark.sub(lambda found: _OPPOSITE[found[0]], key), side)] for mark in marks]
    # An l or r inside a word tells a side only if the other spelling is there too: "lf paw", but not "tail".
    letters = [(at, letter) for at, letter in enumerate(key) if letter in _SIDE]
    return [[(key[:at] + _OPPOSITE[letter] + key[at + 1 :], _SIDE[letter]) for at, letter in letters]]


def _named_side(key: str) -> str:
    found = _SPELT_OUT.search(key) or _SPELT_OR_INITIAL.search(key)
    return _SIDE[found[0][0]] if found else ""


def _doubtful(keys: list[str], known: _Twins, stated: _Twins) -> list[int]:
    rest = [place for place in range(len(keys)) if place not in known]
    doubtful = {place for place in rest if _named_side(keys[place]) or _LIMB_CODE.search(keys[place])}
    # Beside "lsho" and "rsho", "lelb" has lost its twin.
    if any(keys[a][1:] == keys[b][1:] and a not in stated and keys[a][1:3].isalpha() for a, (b, _) in known.items()):
        doubtful |= {place for place in rest if keys[place][:1] in _SIDE}
    # Beside a pair, "paw1" and "paw2" may be one too, unless the user has seen to the paws.
    if any(side for _, side in known.values()):
        stems = [" ".join(_TAG.sub("", key).split()) for key in keys]
        families = defaultdict(list)
        for place in rest:
            families[stems[place]].append(place)
        settled = {stems[place] for place in stated}
        for stem, family in families.items():
            if len(family) > 1 and stem not in settled and not _MIDLINE.search(stem):
                doubtful.update(family)
    return sorted(doubtful)
