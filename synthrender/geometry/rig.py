"""The one rig type: a mesh with shape keys, bones, skinning weights and landmarks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse

from synthrender.errors import unknown
from synthrender.geometry.sites import Site, Slope
from synthrender.geometry.skeleton import Skeleton
from synthrender.geometry.skinning import skinned
from synthrender.geometry.vectors import Array, vertex_normals


@dataclass(frozen=True, eq=False)
class Rig:
    """At rest, every bone's axes are the rig's own: x forward, y to its left, z up. Parents come before children."""

    vertices: Array
    faces: Array
    bones: tuple[str, ...]
    parents: Array
    joints: Array
    weights: sparse.csr_array
    """V×J."""
    key_names: tuple[str, ...]
    keys: Array
    """Per shape key, the offsets of all vertices and then all joints."""
    skeleton: Skeleton
    anchors: sparse.csr_array
    """K×(V+J): each landmark is a fixed blend of drawn vertices and joints."""
    covers: Array | None = None
    """K×V flags: the surface that a landmark lies inside, which does not hide it."""
    regions: Mapping[str, Array] = field(default_factory=dict)
    """V each: flags, or masks from 0 to 1."""
    sites: Mapping[str, Site] = field(default_factory=dict)
    slopes: Mapping[str, Slope] = field(default_factory=dict)
    fields: Mapping[str, Array] = field(default_factory=dict)
    """Whatever else was baked."""

    @classmethod
    def load(cls, path: Path, skeleton: Skeleton) -> "Rig":
        with np.load(path) as file:
            data = dict(file)
        for array in data.values():
            array.flags.writeable = False
        return cls(
            vertices=data.pop("vertices"),
            faces=data.pop("faces"),
            bones=tuple(data.pop("bones").tolist()),
            parents=data.pop("parents"),
            joints=data.pop("joints"),
            weights=sparse.csr_array(data.pop("weights")),
            key_names=tuple(data.pop("key_names").tolist()),
            keys=data.pop("keys").astype(np.float32),
            skeleton=skeleton,
            anchors=sparse.csr_array(data.pop("anchors")),
            covers=data.pop("covers", None),
            regions=dict(_popped(data, "region.")),
            sites={name: Site(*rows.tolist()) for name, rows in _popped(data, "site.")},
            slopes={name: Slope(int(row[0]), *row[1:].tolist()) for name, row in _popped(data, "slope.")},
            fields=data,
        )

    def bone(self, name: str) -> int:
        if name not in self.bones:
            raise unknown("bone", name, self.bones)
        return self.bones.index(name)

    def carried_by(self, *endings: str) -> Array:
        """V: the share of each vertex that belongs to the bones whose names end so."""
        return self.weights @ np.array([bone.endswith(endings) for bone in self.bones], np.float32)

    def shaped(self, keys: Mapping[str, float]) -> "Form":
        amounts = np.zeros(len(self.key_names), np.float32)
        for name, amount in keys.items():
            if name not in self.key_names:
                raise unknown("shape key", name, self.key_names)
            amounts[self.key_names.index(name)] = amount
        offsets = np.tensordot(amounts, self.keys, 1)
        count = len(self.vertices)
        return Form(self, self.vertices + offsets[:count], self.joints + offsets[count:])

    def rest_pose(self) -> "Pose":
        return Pose(np.tile(np.eye(3), (len(self.bones), 1, 1)), np.zeros((len(self.bones), 3)))


def _popped(data: dict[str, Array], prefix: str) -> list[tuple[str, Array]]:
    return [(name.removeprefix(prefix), data.pop(name)) for name in list(data) if name.startswith(prefix)]


@dataclass(frozen=True, eq=False)
class Pose:
    """Each bone's motion about its own joint, in its parent's axes."""

    turns: Array
    """J×3×3: a rotation, which may also scale."""
    shifts: Array


@dataclass(frozen=True, eq=False)
class Form:
    """A rig with its shape keys applied, still at rest."""

    rig: Rig
    vertices: Array
    joints: Array

    def solve(self, pose: Pose) -> tuple[Array, Array]:
        """Every bone's world rotation and joint position."""
        turns, joints = pose.turns.copy(), self.joints + pose.shifts
        for bone, parent in enumerate(self.rig.parents.tolist()):
            if parent >= 0:
                joints[bone] = joints[parent] + turns[parent] @ (joints[bone] - self.joints[parent])
                turns[bone] = turns[parent] @ turns[bone]
        return turns, joints

    def posed(self, pose: Pose) -> "Posed":
        turns, joints = self.solve(pose)
        vertices, vertex_turns = skinned(
            self.vertices.astype(np.float32, copy=False), self.rig.weights, self.joints, turns, joints
        )
        return Posed(self.rig, vertices, joints, turns, vertex_turns)


@dataclass(frozen=True, eq=False)
class Posed:
    """A shaped rig in a pose."""

    rig: Rig
    vertices: Array
    joints: Array
    turns: Array
    vertex_turns: Array

    @cached_property
    def normals(self) -> Array:
        return vertex_normals(self.vertices, self.rig.faces)

    @cached_property
    def landmarks(self) -> Array:
        return self.rig.anchors @ np.concatenate([self.vertices, self.joints])
