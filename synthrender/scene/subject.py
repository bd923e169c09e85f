"""One labelled individual, as it stands in the world."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from synthrender.errors import unknown
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array, turn
from synthrender.scene.body import Body
from synthrender.scene.parts import Mesh, Part, turned


@dataclass(frozen=True, eq=False)
class Subject:
    id: int
    rig: Rig
    parts: tuple[Part, ...]
    landmarks: Array
    """K×3 metres."""
    joints: Array
    """J×3 metres."""
    turns: Array | None = None
    """J×3×3: each bone's rotation in the world, from the rest pose."""
    vertices: Array | None = None
    """V×3 metres: the skin."""
    body: Body | None = field(default=None, init=False)
    """What it was built from. One that was put together or altered in any other way has none."""

    def built_from(self, body: Body) -> Self:
        """For a subject that has just been built at the origin: put where its body says."""
        subject = self.moved(body.position, body.yaw) if body.yaw or any(body.position) else self
        object.__setattr__(subject, "body", body)
        return subject

    def moved(self, offset: ArrayLike = (0, 0, 0), yaw: float = 0) -> Self:
        """Turn about the world's z axis by `yaw` degrees, then shift."""
        rotation = turn(2, yaw)
        subject = replace(
            self,
            parts=tuple(part.moved(offset, rotation if yaw else None) for part in self.parts),
            landmarks=self.landmarks @ rotation.T + np.asarray(offset),
            joints=self.joints @ rotation.T + np.asarray(offset),
            turns=None if self.turns is None else rotation @ self.turns,
            vertices=None if self.vertices is None else turned(self.vertices, rotation if yaw else None, offset),
        )
        object.__setattr__(subject, "body", self.body and self.body.moved(offset, yaw))
        return subject

    def landmark(self, name: str) -> Array:
        if name not in self.rig.skeleton.names:
            raise unknown("landmark", name, self.rig.skeleton.names)
        return self.landmarks[self.rig.skeleton.names.index(name)]

    @property
    def faces(self) -> Array:
        """F×3, the same for every subject of one rig."""
        return self.rig.faces

    @property
    def outline(self) -> Array:
        """Enough of the subject's points to frame it."""
        points = [part.vertices[::7] if isinstance(part, Mesh) else part.points[::17, -1] for part in self.parts]
        return np.concatenate([*points, self.landmarks])
