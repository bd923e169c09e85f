"""A model file as plain data, in the file's own world space."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from scipy import sparse

from synthrender.bodies.imported.animation import Animation
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array
from synthrender.scene.parts import Cut, Material, Mesh


@dataclass(frozen=True, eq=False)
class Surface:
    """What is drawn in one material. It has vertices of its own, where it is cut, creased or changes colour."""

    blend: sparse.csr_array
    """Turns the rig's vertices into these."""
    origins: Array
    """The rig's vertex that has the largest share in each."""
    faces: Array
    colors: Array
    uv: Array | None
    material: Material
    smooth: bool

    def on(self, vertices: Array) -> Mesh:
        drawn, cut = self.blend @ vertices, Cut((self.blend,))
        return Mesh(drawn, self.faces, self.colors, self.material, self.uv, self.smooth, origins=self.origins, cut=cut)


@dataclass(frozen=True, eq=False)
class ShapeKeys:
    """The file's view of the rig's keys."""

    names: list[str]
    """Keys of several meshes may share one."""
    driven: Array
    follows: Array
    """How far each key (a column) moves when another (a row) is moved by 1."""


class Omissions:
    """Whatever the file has and the model will not, by kind."""

    def __init__(self) -> None:
        self._found: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, kind: str, where: str) -> None:
        self._found[kind][where] = None

    def listed(self) -> list[str]:
        return [f"{kind}: {_first_few(list(places))}" for kind, places in self._found.items()]


def _first_few(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


@dataclass(frozen=True, eq=False)
class Asset:
    rig: Rig
    """As its skin was bound, and without landmarks. Objects are bones too."""
    objects: Array
    """Which of the bones those are."""
    meshes: dict[str, range]
    """Each mesh's vertices."""
    surfaces: list[Surface]
    keys: ShapeKeys
    rest: Animation
    clips: dict[str, Animation]
    metres_per_unit: float
    side_files: list[Path]
    omissions: list[str]
