"""Knows the human in a mesh file, however she was moved, renamed, split, joined to other things or cropped."""

from collections.abc import Collection, Iterable
from functools import cache

import numpy as np

from synthrender.bodies.human.anatomy import SIDES, human_rig, patch
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.scene.adults import HUMAN_FACES
from synthrender.scene.parts import Mesh, Part

_REACH = 3
"""Edges, from a vertex to the farthest that its signature tells of."""
_ENOUGH = 0.3
"""The share of her signatures that a mesh must have."""


def refuse_copies(parts: Iterable[Part]) -> None:
    """In a saved file her skin is joined to more. `Scene` knows the skin alone, and a model is checked on loading."""
    for mesh in (part for part in parts if isinstance(part, Mesh)):
        if mesh.origins is None and len(mesh.faces) > HUMAN_FACES and has_her_skin(mesh.faces):
            raise SynthrenderError("adults only: a saved human cannot be used as a mesh; use human()")


def has_her_bones(bones: Collection[str]) -> bool:
    return set(human_rig().bones) <= set(bones)


def has_her_skin(faces: Array) -> bool:
    """By how the triangles meet round her breasts, which no other mesh shares. Split vertices must be welded."""
    return bool(np.isin(_her_signatures(), _signatures(faces)).mean() >= _ENOUGH)


@cache
def _her_signatures() -> Array:
    """Of the irregular seam, two edges outside each breast's rings, that joins them to the chest."""
    faces = human_rig().faces
    inside = np.concatenate([patch(side)[1].ravel() for side in SIDES])
    inside = np.unique(faces[np.isin(faces, inside).any(axis=1)])
    seam = np.setdiff1d(faces[np.isin(faces, inside).any(axis=1)], inside)
    return np.unique(_signatures(faces)[seam])


def _signatures(faces: Array) -> Array:
    """For each vertex, a hash of the mesh round it that does not depend on how anything is numbered."""
    hashes = np.ones(faces.max() + 1, np.uint64)
    for _ in range(_REACH):
        around = hashes.copy()
        np.add.at(around, faces.ravel(), np.repeat(_scrambled(hashes[faces].sum(axis=1)), 3))
        hashes = _scrambled(around)
    return hashes


def _scrambled(values: Array) -> Array:
    values = values * np.uint64(0x9E3779B97F4A7C15)
    return values ^ (values >> np.uint64(29))
