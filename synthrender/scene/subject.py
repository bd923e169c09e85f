"""One labelled individual, as it stands in the world."""

import warnings
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.rest_shape import RestShape
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array, turn
from synthrender.scene.body import Body
from synthrender.scene.landmarks import Landmarks
from synthrender.scene.marking import marking
from synthrender.scene.parts import Mesh, Part, turned

_rest_shape_of = lru_cache(maxsize=8)(RestShape.of)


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
    rest: RestShape | None = field(default=None, kw_only=True)
    built_in: Array | None = field(default=None, kw_only=True)
    """The built-in landmarks, if `landmarks` are others."""
    body: Body | None = field(default=None, init=False)
    """What it was built from. One that was put together or altered in any other way has none."""

    def built_from(self, body: Body) -> Self:
        """For a subject that has just been built at the origin: put where its body says."""
        subject = self.moved(body.position, body.yaw) if body.yaw or any(body.position) else self
        subject = subject._marked(body.landmarks) if body.landmarks else subject
        object.__setattr__(subject, "body", body)
        return subject

    def with_landmarks(self, landmarks: Landmarks) -> Self:
        """The same subject with other landmarks, which its body keeps."""
        if not isinstance(landmarks, Landmarks):
            raise SynthrenderError(f"with_landmarks takes kit.Landmarks(...), not {type(landmarks).__name__}")
        subject = self._marked(landmarks)
        object.__setattr__(subject, "body", self.body and self.body.with_landmarks(landmarks))
        if unpaired := marking(self.rest_shape, landmarks).unpaired:
            warnings.warn(
                f"these landmarks lie to one side, but would be mirrored as if on the midline: {', '.join(unpaired)}; "
                "put left or right in their names, or state pairs",
                stacklevel=1,
            )
        return subject

    def _marked(self, landmarks: Landmarks) -> Self:
        if self.vertices is None:
            raise SynthrenderError("landmarks are tied to a subject's vertices, and this one was made without them")
        rest, built_in = self.rest_shape, self._built_in
        marks = marking(rest, landmarks)
        points = marks.landmarks(built_in, self.vertices, self.joints)
        return replace(self, rig=marks.rig, landmarks=points, rest=rest, built_in=built_in)

    @property
    def rest_shape(self) -> RestShape:
        """A subject that was given another rig has that one's."""
        if self.rest and (self.built_in is not None or self.rest.rig is self.rig):
            return self.rest
        return _rest_shape_of(self.rig)

    @property
    def _built_in(self) -> Array:
        return self.landmarks if self.built_in is None else self.built_in

    def moved(self, offset: ArrayLike = (0, 0, 0), yaw: float = 0) -> Self:
        """Turn about the world's z axis by `yaw` degrees, then shift."""
        rotation = turn(2, yaw)
        subject = replace(
            self,
            parts=tuple(part.moved(offset, rotation if yaw else None) for part in self.parts),
            landmarks=self.landmarks @ rotation.T + np.asarray(offset),
            built_in=None if self.built_in is None else self.built_in @ rotation.T + np.asarray(offset),
            joints=self.joints @ rotation.T + np.asarray(offset),
            turns=None if self.turns is None else rotation @ self.turns,
            vertices=None if self.vertices is None else turned(self.vertices, rotation if yaw else None, offset),
        )
        object.__setattr__(subject, "body", self.body and self.body.moved(offset, yaw))
        return subject

    def landmark(self, name: str) -> Array:
        """One of its landmarks, or else a built-in one that it does not keep."""
        names = self.rig.skeleton.names
        return self.landmarks[names.index(name)] if name in names else self.built_in_landmark(name)

    def built_in_landmark(self, name: str) -> Array:
        if name not in (names := self.rest_shape.rig.skeleton.names):
            raise unknown("landmark", name, dict.fromkeys((*self.rig.skeleton.names, *names)))
        return self._built_in[names.index(name)]

    @property
    def faces(self) -> Array:
        """F×3, the same for every subject of one rig."""
        return self.rig.faces

    @property
    def outline(self) -> Array:
        """Enough of the subject's points to frame it, whichever landmarks it is given."""
        points = [part.vertices[::7] if isinstance(part, Mesh) else part.points[::17, -1] for part in self.parts]
        return np.concatenate([*points, self._built_in])
