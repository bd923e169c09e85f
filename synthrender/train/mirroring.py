"""Decides whether each set is mirrored in training, and which landmarks then change places."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from synthrender.sides import Sides
from synthrender.train.examples import Examples, Pair, landmark_name


def checked_pairs(pairs: Iterable[Sequence[str]], sets: list[Examples]) -> list[Pair]:
    """The user's pairs, in the sets' names."""
    spellings = {name: spelling for each in sets for name, spelling in each.spellings.items()}
    return [(landmark_name(left), landmark_name(right)) for left, right in Sides.of(spellings.values(), pairs).stated]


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
    advice = "state pairs with --pair LEFT:RIGHT, and a midline point with --pair NAME:NAME"
    return f"not mirrored: {sides.describe()}; {advice}"
