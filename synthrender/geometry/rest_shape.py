"""The shape on which users choose landmarks, and the ways in which they may name a place on it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.probing import Probe
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array
from synthrender.sides import Sides

Spot = str | int | tuple[str, int] | tuple[float, float, float]
"""A joint's name, a vertex's number, a mesh's name and one of its vertices, or x, y and z in metres."""
_SYMMETRIC = 0.005
"""As a share of the shape's size."""
_NUMBER = re.compile(r"(v?)([0-9]{1,12})")


@dataclass(frozen=True, eq=False)
class RestShape:
    rig: Rig
    """With its built-in landmarks."""
    vertices: Array
    joints: Array
    blend: sparse.csr_array
    """Turns the rig's vertices into the corners of the surface."""
    faces: Array
    """Of those corners."""
    carriers: Array
    """For each bone, the one that it is attached to, or -1."""
    joint_names: tuple[str, ...]
    """All that a landmark may name."""
    origins: Mapping[str, Array] = field(default_factory=dict)
    """Where those of them are that the rig has no bone for."""
    meshes: Mapping[str, range] = field(default_factory=dict)
    ready_joints: tuple[str, ...] = ()
    """The bones whose joints make a ready set of landmarks."""

    @classmethod
    def of(cls, rig: Rig, **others: Any) -> Self:
        """The unshaped rig."""
        blend = sparse.eye_array(len(rig.vertices), format="csr")
        usual = {"blend": blend, "faces": rig.faces, "carriers": rig.parents, "joint_names": rig.bones}
        return cls(rig, rig.vertices, rig.joints, **usual | others)

    def beneath_briefs(self, points: Array) -> Array:
        """Flags for the places that are always dressed, and take no landmark."""
        return np.zeros(points.shape[:-1], bool)

    @cached_property
    def surface(self) -> Probe:
        return Probe((self.blend @ self.vertices).astype(float), self.faces)

    @cached_property
    def size(self) -> float:
        """Its longest side, in metres."""
        return float(np.ptp(self.surface.points, axis=0).max())

    @cached_property
    def points(self) -> Array:
        """The vertices, and then the joints."""
        return np.concatenate([self.vertices, self.joints]).astype(float)

    @cached_property
    def bone_sides(self) -> Sides:
        """By their names; or, as exporters number left and right bones apart, by their joints' mirror images."""
        bones, spelt, depths = self.rig.bones, Sides.of(self.rig.bones), np.zeros(len(self.joints))
        for bone, parent in enumerate(self.rig.parents):
            depths[bone] = depths[parent] + 1 if parent >= 0 else 0
        near = _SYMMETRIC * self.size
        lone = np.flatnonzero((np.array(spelt.flip) == np.arange(len(bones))) & (abs(self.joints[:, 1]) > near))
        if not len(lone):
            return spelt
        # Twins are equally far from the root, which tells apart joints that coincide.
        places = np.column_stack([self.joints, depths * self.size])[lone]
        gaps, twins = KDTree(places).query(places * [1, -1, 1, 1])
        paired = (gaps < near) & (twins[twins] == np.arange(len(lone))) & (places[:, 1] > 0)
        return Sides.of(bones, [(bones[a], bones[b]) for a, b in zip(lone[paired], lone[twins[paired]])])

    def located(self, spot: Spot) -> int | Array:
        """Its number among `points`, or else its coordinates."""
        if isinstance(spot, str):
            return self._named(spot)
        if isinstance(spot, int):
            if len(self.meshes) > 1:
                listed = ", ".join(self.meshes)
                raise SynthrenderError(f"name the mesh of vertex {spot}, as in (MESH, {spot}), from: {listed}")
            return _vertex(spot, range(len(self.vertices)), "the skin")
        if len(spot) == 3:
            return np.array(spot, float)
        if not self.meshes:
            raise SynthrenderError("a point is [x, y, z]; only a model's vertex is given with its mesh")
        if spot[0] not in self.meshes:
            raise unknown("mesh", spot[0], self.meshes)
        return _vertex(spot[1], self.meshes[spot[0]], f"the mesh {spot[0]}")

    def number_of(self, vertex: int) -> str:
        """As it is drawn and written. Among several meshes, a bare number would not say how it is counted."""
        return f"v{vertex}" if len(self.meshes) > 1 or str(vertex) in self.joint_names else str(vertex)

    def _named(self, name: str) -> int | Array:
        if name in self.origins:
            return self.origins[name]
        if name in self.joint_names:
            return len(self.vertices) + self.rig.bones.index(name)
        if not (number := _NUMBER.fullmatch(name)):
            raise unknown("bone", name, self.joint_names)
        if number[1]:
            return _vertex(int(number[2]), range(len(self.vertices)), "the skin")
        return self.located(int(name))


def _vertex(number: int, among: range, holder: str) -> int:
    if not 0 <= number < len(among):
        raise SynthrenderError(f"{holder} has vertices 0 to {len(among) - 1}, not {number}")
    return among[number]
