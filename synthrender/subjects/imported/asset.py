"""A model file as plain data, in the file's own world space."""

from dataclasses import dataclass

from synthrender.scene.parts import Material
from synthrender.scene.vectors import Array


@dataclass(frozen=True, eq=False)
class Surface:
    """The faces that share one material."""

    faces: Array
    colors: Array
    """One for each vertex of the whole model."""
    uv: Array | None
    material: Material
    smooth: bool


@dataclass(frozen=True, eq=False)
class Clip:
    seconds: float
    motions: Array
    """Frames × bones × 4×4: what each bone does to the vertices at rest."""
    keys: Array
    """Frames × shape keys."""


@dataclass(frozen=True, eq=False)
class Asset:
    vertices: Array
    meshes: dict[str, range]
    """Each mesh's vertices."""
    surfaces: list[Surface]
    bones: list[str]
    parents: list[int]
    joints: Array
    weights: tuple[Array, Array, Array]
    """Values, with their vertices and bones."""
    keys: dict[str, Array]
    clips: dict[str, Clip]
    metres_per_unit: float
