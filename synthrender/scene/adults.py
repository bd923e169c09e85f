"""A human appears only as she was built, in a clinical or fitting photograph. Every scene is checked for this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import length
from synthrender.scene.camera import Camera
from synthrender.scene.landmarks import Landmarks
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.subject import Subject

HUMAN_VERTICES, HUMAN_FACES = 23_856, 44_658
"""By these her skin is known, whatever it is called. A file keeps the faces even where it splits vertices."""
_NEAREST_CAMERA, _LOWEST_VIEW, _HIGHEST_VIEW = 0.45, -20, 45


@dataclass(frozen=True, eq=False)
class Human(Subject):
    """Only `build`, `moved` and `with_landmarks` make one that a scene accepts."""

    measures: dict[str, float] = field(default_factory=dict)

    @property
    def clothed(self) -> bool:
        return _CLOTHED.get(self, False)

    def moved(self, offset: ArrayLike = (0, 0, 0), yaw: float = 0) -> "Human":
        require_sealed(self)
        if np.shape(offset) != (3,) or np.ndim(yaw):
            raise SynthrenderError("adults only: a human moves as a whole, by one offset and one angle")
        return sealed(super().moved(offset, yaw), _CLOTHED[self])

    def _marked(self, landmarks: Landmarks) -> "Human":
        require_sealed(self)
        return sealed(super()._marked(landmarks), _CLOTHED[self])


_CLOTHED: WeakKeyDictionary[Subject, bool] = WeakKeyDictionary()


def sealed(human: Human, clothed: bool) -> Human:
    for holder in (human, *human.parts, *(part.material for part in human.parts)):
        for value in vars(holder).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
    _CLOTHED[human] = clothed
    return human


def require_sealed(subject: Subject) -> None:
    if subject not in _CLOTHED:
        raise SynthrenderError(
            "adults only: a human cannot be altered, scaled or rebuilt; use human() and its options, or body.changed()"
        )


def is_human_skin(vertices: int, faces: int) -> bool:
    return vertices == HUMAN_VERTICES or faces == HUMAN_FACES


def is_human_part(part: Part) -> bool:
    return isinstance(part, Mesh) and is_human_skin(len(part.vertices), len(part.faces))


def check_scene(
    subjects: Sequence[Subject],
    props: Sequence[Part],
    camera: Camera,
    hooked: bool,
    shows_users_pictures: Callable[[], bool],
) -> None:
    humans = [s for s in subjects if s.rig.skeleton.kind == "human" or any(map(is_human_part, s.parts))]
    if any(map(is_human_part, props)):
        raise SynthrenderError("adults only: a human's body cannot be used as a prop")
    for human in humans:
        require_sealed(human)
        _check_framing(camera, human)
    if humans and hooked:
        raise SynthrenderError("adults only: a scene with a human takes no bpy hook")
    if not all(_CLOTHED[human] for human in humans) and shows_users_pictures():
        raise SynthrenderError("adults only: your own pictures go with clothed figures only; use --set clothed=1")


def _check_framing(camera: Camera, human: Subject) -> None:
    chest = human.built_in_landmark("mid_sternum")
    towards = camera.position - chest
    elevation = np.degrees(np.arcsin(towards[2] / length(towards)))
    pixel = camera.project(chest)
    in_view = camera.to_camera(chest)[2] > 0 and (pixel >= 0).all() and (pixel <= camera.size).all()
    if not (in_view and length(towards) >= _NEAREST_CAMERA and _LOWEST_VIEW <= elevation <= _HIGHEST_VIEW):
        raise SynthrenderError(
            f"adults only: framing is clinical, so the camera keeps the breastbone in view, from {_NEAREST_CAMERA} m "
            f"or more, and from {_LOWEST_VIEW} to {_HIGHEST_VIEW} degrees above it"
        )
