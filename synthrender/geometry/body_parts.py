"""Divides a rig's skin into named parts of the body."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array, cross, length

NO_SUBJECT = "none"
BY_ROLE = {"clothes": "garment", "hair": "hair", "body": "other", "fur": "other"}
"""The names that every rig has, for whatever is neither its skin nor grows from it."""
_MOST_BONES = 255 - len({*BY_ROLE.values()})
_LEAST_LEAD = 1e-4


@dataclass(frozen=True, eq=False)
class BodyParts:
    names: tuple[str, ...]
    """The first stands for no subject."""
    numbers: Array
    """V: the part that has the largest share in each vertex."""
    leads: Array
    """V: by how much. It tells where between two vertices a border runs."""

    @classmethod
    def from_shares(cls, names: list[str], shares: sparse.csr_array) -> "BodyParts":
        """`shares` are V×len(names)."""
        columns, leads = leaders(shares)
        named = (NO_SUBJECT, *names, *dict.fromkeys(name for name in BY_ROLE.values() if name not in names))
        return cls(named, (columns + 1).astype(np.uint8), np.maximum(leads, _LEAST_LEAD).astype(np.float32))

    def as_fields(self) -> Mapping[str, Array]:
        """To bake with the rig."""
        return {"part_names": np.array(self.names), "part_numbers": self.numbers, "part_leads": self.leads}

    def at(self, corners: Array, weights: Array) -> Array:
        """The part at each point, given C×N vertices and its weights among them."""
        numbers = self.numbers.take(corners)
        found, mixed = numbers[0].copy(), np.flatnonzero((numbers != numbers[0]).any(axis=0))
        numbers, votes = numbers[:, mixed], self.leads[corners[:, mixed]] * weights[:, mixed]
        found[mixed] = np.choose(((numbers[:, None] == numbers) * votes).sum(axis=1).argmax(axis=0), numbers)
        return found


@lru_cache(maxsize=8)
def body_parts(rig: Rig) -> BodyParts:
    """Those that were baked with the rig, or else one for each bone that carries skin."""
    if "part_names" in rig.fields:
        return BodyParts(tuple(rig.fields["part_names"].tolist()), rig.fields["part_numbers"], rig.fields["part_leads"])
    shares, drawn = rig.weights, np.unique(rig.faces)
    if len(np.unique(leaders(shares)[0][drawn])) > _MOST_BONES:
        shares = shares @ sparse.eye_array(len(rig.bones), format="csr")[_heirs(rig)]
    bones = np.unique(leaders(shares)[0][drawn])
    return BodyParts.from_shares([rig.bones[bone] for bone in bones], shares[:, bones])


def part_names(rig: Rig | None) -> tuple[str, ...]:
    return body_parts(rig).names if rig else (NO_SUBJECT,)


def _heirs(rig: Rig) -> Array:
    """For each bone itself or, if it carries too little skin to be a part, the nearest above it that is one."""
    a, b, c = rig.vertices[rig.faces.T]
    areas = np.bincount(rig.faces.ravel(), length(cross(b - a, c - a)).repeat(3), len(rig.vertices))
    carried, heirs = areas @ rig.weights, np.arange(len(rig.bones))
    for bone in heirs[:0:-1]:
        carried[rig.parents[bone]] += carried[bone]
    for bone in np.sort(np.argsort(-carried, kind="stable")[_MOST_BONES:]):
        heirs[bone] = heirs[rig.parents[bone]]
    return heirs


def leaders(shares: sparse.csr_array) -> tuple[Array, Array]:
    """The column of each row's largest entry, and its lead over the next. An empty row gets 0 for both."""
    counts, starts = np.diff(shares.indptr), shares.indptr[:-1]
    order = np.lexsort((-shares.data, np.arange(len(counts)).repeat(counts)))
    values, columns = np.pad(shares.data[order], (0, 2)), np.pad(shares.indices[order], (0, 1))
    return columns[starts] * (counts > 0), values[starts] * (counts > 0) - values[starts + 1] * (counts > 1)
