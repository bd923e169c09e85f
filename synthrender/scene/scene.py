"""A whole scene: subjects, props, light and a camera."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.limits import MAX_LIGHTS
from synthrender.paths import ASSETS
from synthrender.scene import adults
from synthrender.scene.camera import Camera
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.provenance import is_procedural
from synthrender.scene.subject import Subject


@dataclass(frozen=True, eq=False)
class Sky:
    panorama: Path | Array
    """An .exr or .hdr file, or H×W×3 linear values with the top row first. Equirectangular."""
    rotation: float = 0
    strength: float = 1
    levelled: bool = False
    """First bring the light from above to a mean of 1 and nearly to white, as a camera's balance would."""


@dataclass(frozen=True, eq=False)
class Light:
    """A sun shines from the direction of `position`; a lamp is a glowing ball there."""

    kind: Literal["sun", "lamp"]
    position: ArrayLike
    power: float
    """Watts for a lamp; watts a square metre for a sun."""
    color: ArrayLike = (1, 1, 1)
    size: float = 0.1
    """A lamp's radius in metres; a sun's width in degrees."""

    def __post_init__(self) -> None:
        if self.kind not in ("sun", "lamp"):
            raise SynthrenderError(f"a light is a 'sun' or a 'lamp', not {self.kind!r}")


@dataclass(frozen=True)
class Film:
    """How light becomes an 8-bit picture. Nothing here moves a pixel, so labels stay exact."""

    metering: float = 0.8
    """How far exposure goes towards making the picture mid-grey. At 0 radiance 1 is white, with no roll-off."""
    exposure: float = 0
    """In stops."""
    warmth: float = 0
    """A colour cast, from shade (-1) to a filament (1)."""
    contrast: float = 0
    saturation: float = 0
    """-100 is grey; 100 doubles it."""
    brightness: float = 0
    """In percent."""
    vignette: float = 0
    blur: float = 0
    """In pixels, like `shake` and `grain_size`; all three shrink with pictures under 256. Below 0 it sharpens."""
    shake: float = 0
    grain: float = 0
    grain_size: float = 1
    grain_color: float = 0
    grain_luminance: float = 0.8
    """How much of the grain fades from bright areas."""
    jpeg: int = 100
    """JPEG quality; 100 leaves the picture uncompressed."""


@dataclass(frozen=True, eq=False)
class Backdrop:
    """A photo that shows wherever nothing else does."""

    photo: Array
    """H×W×3 uint8, as large as the picture."""
    catcher: Mesh
    """An unseen floor or wall. Shadows that fall on it darken the photo."""


@dataclass(frozen=True, eq=False)
class Scene:
    subjects: Sequence[Subject]
    camera: Camera
    sky: Sky
    props: Sequence[Part] = ()
    lights: Sequence[Light] = ()
    film: Film = Film()
    backdrop: Backdrop | None = None
    box_margin: float | None = None
    """If set, a subject's box is its landmarks' extent plus this many pixels on each side, not its outline."""
    hook: Callable[[Any], None] | None = None
    """Called with the bpy scene just before it is rendered."""

    def __post_init__(self) -> None:
        expected: dict[str, Any] = {"subjects": Subject, "props": Part, "lights": Light}
        for name, kind in expected.items():
            items = getattr(self, name)
            if not isinstance(items, list | tuple) or not all(isinstance(item, kind) for item in items):
                raise SynthrenderError(f"a scene's {name} must be a flat list of {name}")
            object.__setattr__(self, name, tuple(items))
        if not isinstance(self.camera, Camera) or not isinstance(self.sky, Sky):
            raise SynthrenderError("a scene takes its subjects, then a Camera, then a Sky")
        if self.backdrop and (self.hook or self.backdrop.photo.shape[2:] != (3,)):
            raise SynthrenderError("a backdrop needs an H×W×3 photo, and a scene without a hook")
        for name, most in MAX_LIGHTS.items():
            if sum(light.kind == name for light in self.lights) > most:
                raise SynthrenderError(f"a scene takes at most {most} lights of the kind {name!r}")
        if len({subject.rig.skeleton for subject in self.subjects}) > 1:
            raise SynthrenderError("all subjects of a scene must have the same landmarks")
        adults.check_scene(self.subjects, self.props, self.camera, bool(self.hook), self._shows_users_pictures)

    @property
    def parts(self) -> list[Part]:
        return [*(part for subject in self.subjects for part in subject.parts), *self.props]

    def _shows_users_pictures(self) -> bool:
        panorama = self.sky.panorama
        shipped = (
            is_procedural(panorama)
            if isinstance(panorama, np.ndarray)
            else getattr(panorama, "parent", None) == ASSETS / "skies"
        )
        textures = [prop.material.texture for prop in self.props if prop.material.texture is not None]
        return bool(self.backdrop) or not shipped or not all(map(is_procedural, textures))
