"""The landmarks of one kind of subject: their names, the lines between them, and their sides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from synthrender.sides import Sides


@dataclass(frozen=True)
class Skeleton:
    names: tuple[str, ...]
    edges: tuple[tuple[int, int], ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()
    """(left, right) names that are stated, where their spelling does not tell."""
    kind: str = "model"
    """What it is the skeleton of: a quadruped, a human, or a user's model."""

    @classmethod
    def from_chains(
        cls, names: list[str], chains: list[list[str]], pairs: Iterable[Sequence[str]] = (), kind: str = "model"
    ) -> "Skeleton":
        edges = tuple((names.index(a), names.index(b)) for chain in chains for a, b in zip(chain, chain[1:]))
        return cls(tuple(names), edges, tuple(Sides.of(names, pairs).stated), kind)

    @cached_property
    def sides(self) -> Sides:
        return Sides.of(self.names, self.pairs)

    @property
    def flip(self) -> list[int]:
        """Each landmark's number after the image is mirrored."""
        return list(self.sides.flip)
