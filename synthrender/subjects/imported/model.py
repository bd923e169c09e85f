"""Draws random shapes and poses of a user's model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from synthrender.checks import canonical
from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Choice, Option, Range
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.rig import Body, Pose, Rig
from synthrender.scene.scene import Subject
from synthrender.scene.vectors import Array, mix
from synthrender.subjects.imported.asset import Surface
from synthrender.subjects.imported.pelt import Pelt

_REST = "rest"


@dataclass(frozen=True, eq=False)
class Motion:
    """An animation clip, as a pose and shape key values for each frame."""

    seconds: float
    turns: Array
    shifts: Array
    keys: Array

    @classmethod
    def of(cls, rig: Rig, seconds: float, motions: Array, keys: Array) -> "Motion":
        local = np.linalg.pinv(motions[:, rig.parents]) @ motions
        local[:, 0] = motions[:, 0]
        turns = local[..., :3, :3]
        return cls(seconds, turns, np.einsum("fjab,jb->fja", turns, rig.joints) + local[..., :3, 3] - rig.joints, keys)

    def at(self, time: float) -> tuple[Pose, Array]:
        """It loops."""
        frame, share = divmod(time / self.seconds % 1 * (len(self.turns) - 1) if self.seconds else 0, 1)
        before, after = int(frame), min(int(frame) + 1, len(self.turns) - 1)
        turns, shifts, keys = (
            mix(values[before], values[after], share) for values in (self.turns, self.shifts, self.keys)
        )
        return Pose(turns, shifts), keys


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    digest: str
    rig: Rig
    surfaces: list[Surface]
    motions: dict[str, Motion]

    @cached_property
    def options(self) -> list[Option]:
        return [
            Choice("clip", list(self.motions) or [_REST], "the animation to pose from", names=[*self.motions, _REST]),
            Range("clip_start", (0, 1), "how far into the animation a still or a clip begins", limits=(0, 1)),
            Range("jitter", (0, 4), "degrees by which each bone strays from the animation", limits=(0, 60)),
            Range("scale", (0.9, 1.1), "of the whole model", limits=(0.01, 100), individual=True),
            Range("fur_length", 0, "as a share of the model's height", limits=(0, 0.5), individual=True),
            *(
                Range(_option(key), (0, 1), f"the shape key {key}", limits=(-10, 10), individual=True)
                for key in self.rig.key_names
            ),
        ]

    @cached_property
    def _pelt(self) -> Pelt:
        return Pelt(self.rig, self.surfaces)

    def subject(self, draw: Draw, slot: int = 0, **fixed: Any) -> Subject:
        """The model on the ground at the origin, facing +x. Keyword arguments fix options."""
        own, rig = draw.subject(slot), self.rig
        own.require(self.options, **fixed)
        pose, animated = rig.rest_pose(), np.zeros(len(rig.key_names))
        keys = np.array([own[_option(key)] for key in rig.key_names])
        if motion := self.motions.get(own["clip"]):
            pose, animated = motion.at(own["clip_start"] * motion.seconds + draw.time)
            keys = np.where(motion.keys.any(axis=0), animated, keys)
        form = rig.shaped(dict(zip(rig.key_names, keys)))
        pose.turns[0] *= own["scale"]
        pose.shifts[0] = (own["scale"] - 1) * rig.joints[0]
        body = form.posed(pose)
        if own["jitter"]:
            strays = own.stream("jitter").normal(0, own["jitter"], (len(rig.bones) - 1, 3))
            pose.turns[1:] = pose.turns[1:] @ Rotation.from_rotvec(strays, degrees=True).as_matrix()
            # It stays as far off the ground as the animation has it.
            pose.shifts[0, 2] += max(_lowest(body), 0) - _lowest(form.posed(pose))
            body = form.posed(pose)
        parts: list[Part] = [Mesh(body.vertices, s.faces, s.colors, s.material, s.uv, s.smooth) for s in self.surfaces]
        if own["fur_length"]:
            parts += self._pelt.grow(own, body, own["fur_length"], own["scale"])
        return Subject(own.subject_id, rig, tuple(parts), body.landmarks, body.joints)


def _option(key: str) -> str:
    return f"shape_{canonical(key)}"


def _lowest(body: Body) -> float:
    return float(body.vertices[:, 2].min())
