"""Decides whether each set is mirrored in training, and which landmarks then change places."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from synthrender.errors import SynthrenderError, unknown
from synthrender.sides import Sides
from synthrender.train.examples import Examples, Pair, landmark_name


def checked_pairs(pairs: Iterable[Sequence[str]], sets: list[Examples]) -> list[Pair]:
    """The user's pairs, in the sets' names."""
    spellings = {name: spelling for each in sets for name, spelling in each.spellings.items()}
    checked = []
    for pair in pairs:
        if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
            raise SynthrenderError(f"a pair is two landmarks' names, left and then right, not {pair!r}")
        if strangers := [name for name in pair if landmark_name(name) not in spellings]:
            raise unknown("landmark", strangers[0], spellings.values())
        checked.append((landmark_name(pair[0]), landmark_name(pair[1])))
    Sides.of(spellings, checked)  # Refuses a landmark with two twins.
    return checked


def pooled(*statements: Iterable[Pair]) -> list[Pair]:
    """Where two disagree about a landmark, the earlier holds."""
    pairs: list[Pair] = []
    taken: set[str] = set()
    for left, right in chain(*statements):
        if taken.isdisjoint((left, right)):
            pairs.append((left, right))
            taken.update((left, right))
    return pairs


def sides_of(examples: Examples, pairs: list[Pair]) -> Sides:
    """A stated twin that the set lacks comes after its own names, so that the other is not taken for midline."""
    pairs = [pair for pair in pairs if examples.spellings.keys() & pair]
    spellings = examples.spellings | {name: name for name in chain(*pairs) if name not in examples.spellings}
    return Sides.of(spellings.values(), [(spellings[left], spellings[right]) for left, right in pairs])


def with_sides(examples: Examples, sides: Sides) -> Examples:
    flip = np.array(sides.flip[: len(examples.names)])
    return replace(examples, twins=np.where(flip < len(flip), flip, -1) if sides.mirrorable else None)


def explain(sides: Sides) -> str:
    if sides.mirrorable:
        return f"mirrored, with {sides.describe()}"
    advice = "state each with --pair LEFT RIGHT, and a name on the midline with --pair NAME NAME"
    return f"not mirrored: {sides.describe()}; {advice}"
