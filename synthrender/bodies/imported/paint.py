"""A material's colour and opacity, as formulas of pictures and of what the mesh stores at its corners.

A value is an array whose last axis holds 3 numbers, or 1 that stands for all three.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from synthrender.geometry.vectors import Array, mix
from synthrender.scene.colors import to_linear
from synthrender.scene.parts import Wrap

_LEVELS = np.arange(256, dtype=np.float32) / 255


class Stored(NamedTuple):
    """An empty name means the one that the mesh renders with."""

    kind: Literal["uv", "color", "alpha", "object", "generated"]
    name: str = ""


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    texels: Array
    """uint8, top row first: three sRGB channels, or one linear one."""
    place: "Term"
    wrap: tuple[Wrap, Wrap]
    nearest: bool

    def linear(self, texels: Array) -> Array:
        return (to_linear(_LEVELS) if texels.shape[-1] == 3 else _LEVELS)[texels]

    @cached_property
    def mean(self) -> Array:
        rows, columns = (max(side // 64, 1) for side in self.texels.shape[:2])
        return self.linear(self.texels[::rows, ::columns]).mean(axis=(0, 1))

    def grid(self, uv: Array) -> Array:
        """Columns and rows, whole at the centres of texels."""
        height, width = self.texels.shape[:2]
        return uv[..., :2] * np.array([width, -height]) + np.array([-0.5, height - 0.5])

    def at(self, uv: Array) -> Array:
        places = self.grid(uv)
        first = np.floor(places + 0.5 * self.nearest).astype(int)
        across, down = np.moveaxis((places - first)[..., None] * (not self.nearest), -2, 0)

        def texel(right: int, below: int) -> Array:
            column = wrapped(first[..., 0] + right, self.texels.shape[1], self.wrap[0])
            return self.linear(self.texels[wrapped(first[..., 1] + below, len(self.texels), self.wrap[1]), column])

        return mix(mix(texel(0, 0), texel(1, 0), across), mix(texel(0, 1), texel(1, 1), across), down)


def wrapped(numbers: Array, count: int, wrap: Wrap) -> Array:
    if wrap == "extend":
        return numbers.clip(0, count - 1)
    return numbers % count if wrap == "repeat" else np.minimum(numbers % (2 * count), (-1 - numbers) % (2 * count))


@dataclass(frozen=True, eq=False)
class Formula:
    function: Callable[..., Array]
    inputs: tuple["Term", ...]


Term = Array | Stored | Picture | Formula


def formula(function: Callable[..., Array], *inputs: Term) -> Term:
    """It is worked out at once if nothing in it varies."""
    made = Formula(function, inputs)
    return evaluate(made, np.asarray) if all(isinstance(each, np.ndarray) for each in inputs) else made


def evaluate(term: Term, given: Callable[..., Array]) -> Array:
    """`given` supplies the value of each `Stored` and each `Picture`."""
    known: dict[int, Array] = {}

    def value(term: Term) -> Array:
        if isinstance(term, np.ndarray):
            return term
        if id(term) not in known:
            known[id(term)] = term.function(*map(value, term.inputs)) if isinstance(term, Formula) else given(term)
        return known[id(term)]

    with np.errstate(all="ignore"):
        return np.nan_to_num(value(term), nan=0, posinf=0, neginf=0)


def sources(term: Term) -> tuple[list[Picture], list[Stored]]:
    """What a term takes its values from, apart from the places of the pictures."""
    seen: dict[int, Term] = {}
    waiting = [term]
    while waiting:
        if id(each := waiting.pop()) not in seen:
            seen[id(each)] = each
            waiting += reversed(each.inputs) if isinstance(each, Formula) else ()
    stored = dict.fromkeys(each for each in seen.values() if isinstance(each, Stored))
    return [each for each in seen.values() if isinstance(each, Picture)], list(stored)


def typical(source: Picture | Stored) -> Array:
    return source.mean if isinstance(source, Picture) else np.ones(1, np.float32)


def full(value: Array) -> Array:
    return np.broadcast_to(value, (*value.shape[:-1], 3))


@dataclass(frozen=True, eq=False)
class Look:
    name: str
    color: Term
    alpha: Term
    roughness: float

    @property
    def stored(self) -> list[Stored]:
        """All that it needs of a mesh."""
        terms = [self.color, self.alpha]
        for term in terms:
            terms += [picture.place for picture in sources(term)[0]]
        return list(dict.fromkeys(each for term in terms for each in sources(term)[1]))


@dataclass(frozen=True, eq=False)
class Patch:
    """The triangles that have one look."""

    faces: Array
    smooth: Array
    normals: Array
    """F×3×3, as the values in `stored` are F×3×C."""
    stored: dict[Stored, Array]

    def values(self, term: Term, faces: Array, blends: Array) -> Array:
        """At N×P points, each given by the shares (N×P×3) of the corners of one of N faces."""

        def given(source: Picture | Stored) -> Array:
            if isinstance(source, Picture):
                return source.at(full(self.values(source.place, faces, blends)))
            return blends @ self.stored[source][faces]

        value = evaluate(term, given)
        return np.broadcast_to(value, (*blends.shape[:2], value.shape[-1]))

    def uv(self, picture: Picture) -> Array:
        """F×3×2."""
        return full(self.values(picture.place, *self.whole()))[..., :2]

    def whole(self) -> tuple[Array, Array]:
        return np.arange(len(self.faces)), np.broadcast_to(np.eye(3, dtype=np.float32), (len(self.faces), 3, 3))

    def lie_alike(self, a: Picture, b: Picture) -> bool:
        return a.wrap == b.wrap and np.allclose(self.uv(a), self.uv(b), atol=1e-5)
