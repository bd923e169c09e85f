"""The human is an adult, in a clinical or fitting photograph. These limits bind every recipe."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from synthrender.errors import SynthrenderError
from synthrender.paths import ASSETS
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.provenance import is_procedural
from synthrender.scene.scene import RULES, Scene, Subject
from synthrender.scene.vectors import length, ramp
from synthrender.subjects.human.anatomy import LANDMARKS, human_rig

YOUNGEST = 22
"""Years. The rig is baked at this age, and its age key only adds to it."""
SHORTEST = 1.45
LEAST_VOLUME = 130
_YEARS_PER_SLIGHT_TRAIT = 9
YOUNGEST_AFTER_MASTECTOMY = 35
_NEAREST_CAMERA, _LOWEST_VIEW, _HIGHEST_VIEW = 0.45, -20, 45


def least_age(traits: dict[str, float], flat_chested: bool) -> float:
    """One slight trait is ordinary at any adult age. Several together need an older face and body."""
    slightness = (
        ramp(traits["height"], 1.6, SHORTEST)
        + ramp(traits["weight"], 0, -0.8)
        + (1 if flat_chested else ramp(traits["breast_volume"], 280, LEAST_VOLUME))
        + 0.5 * ramp(traits["hips"], 0.15, -0.2)
        + 0.5 * ramp(traits["shoulders"], -0.2, -1)
    )
    floor = YOUNGEST_AFTER_MASTECTOMY if flat_chested else YOUNGEST
    return floor + _YEARS_PER_SLIGHT_TRAIT * max(float(slightness) - 1, 0)


def grown_up(traits: dict[str, float], flat_chested: bool, is_free: Callable[[str], bool]) -> dict[str, float]:
    """The traits, within the joint limits: first by raising the age, then by easing whatever no option has fixed."""
    traits = dict(traits)
    if not (traits["age"] >= YOUNGEST and traits["height"] >= SHORTEST and traits["breast_volume"] >= LEAST_VOLUME):
        raise SynthrenderError(f"adults only: the least is {YOUNGEST} years, {SHORTEST} m and {LEAST_VOLUME} ml")
    if is_free("age"):
        traits["age"] = max(traits["age"], least_age(traits, flat_chested))
    for name, ordinary in {"hips": 0.15, "shoulders": 0, "weight": 0, "breast_volume": 280, "height": 1.6}.items():
        if traits["age"] < least_age(traits, flat_chested) and is_free(name):
            traits[name] = max(traits[name], ordinary)
    if traits["age"] < (least := least_age(traits, flat_chested)):
        cause = "a mastectomy with this build" if flat_chested else "a build this slight"
        raise SynthrenderError(f"adults only: {cause} needs an age of {np.ceil(least):.0f} or more")
    return traits


class Human(Subject):
    """Only `human()` and `moved` make one that a scene accepts."""

    @property
    def clothed(self) -> bool:
        return _CLOTHED.get(self, False)

    def moved(self, offset: ArrayLike = (0, 0, 0), yaw: float = 0) -> "Human":
        _require_sealed(self)
        if np.shape(offset) != (3,) or np.ndim(yaw):
            raise SynthrenderError("adults only: a human moves as a whole, by one offset and one angle")
        return sealed(super().moved(offset, yaw), _CLOTHED[self])


_CLOTHED: WeakKeyDictionary[Subject, bool] = WeakKeyDictionary()


def sealed(human: Human, clothed: bool) -> Human:
    for holder in (human, *human.parts, *(part.material for part in human.parts)):
        for value in vars(holder).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
    _CLOTHED[human] = clothed
    return human


def _require_sealed(subject: Subject) -> None:
    if subject not in _CLOTHED:
        raise SynthrenderError("adults only: a human cannot be altered, scaled or rebuilt; use human() and its options")


def _is_human_skin(part: Part) -> bool:
    return isinstance(part, Mesh) and len(part.vertices) == len(human_rig().vertices)


def check(scene: Scene) -> None:
    humans = [s for s in scene.subjects if s.rig.landmarks == LANDMARKS or any(map(_is_human_skin, s.parts))]
    if any(map(_is_human_skin, scene.props)):
        raise SynthrenderError("adults only: a human's body cannot be used as a prop")
    for human in humans:
        _require_sealed(human)
        _check_framing(scene, human)
    if humans and scene.hook:
        raise SynthrenderError("adults only: a scene with a human takes no bpy hook")
    if not all(_CLOTHED[human] for human in humans) and _shows_users_pictures(scene):
        raise SynthrenderError("adults only: your own pictures go with clothed figures only; use --set clothed=1")


def _check_framing(scene: Scene, human: Subject) -> None:
    camera, chest = scene.camera, human.landmark("mid_sternum")
    towards = camera.position - chest
    elevation = np.degrees(np.arcsin(towards[2] / length(towards)))
    pixel = camera.project(chest)
    in_view = camera.to_camera(chest)[2] > 0 and (pixel >= 0).all() and (pixel <= camera.size).all()
    if not (in_view and length(towards) >= _NEAREST_CAMERA and _LOWEST_VIEW <= elevation <= _HIGHEST_VIEW):
        raise SynthrenderError(
            f"adults only: framing is clinical, so the camera keeps the breastbone in view, from {_NEAREST_CAMERA} m "
            f"or more, and from {_LOWEST_VIEW} to {_HIGHEST_VIEW} degrees above it"
        )


def _shows_users_pictures(scene: Scene) -> bool:
    panorama = scene.sky.panorama
    shipped = (
        is_procedural(panorama)
        if isinstance(panorama, np.ndarray)
        else getattr(panorama, "parent", None) == ASSETS / "skies"
    )
    textures = [prop.material.texture for prop in scene.props if prop.material.texture is not None]
    return bool(scene.backdrop) or not shipped or not all(map(is_procedural, textures))


RULES.append(check)
