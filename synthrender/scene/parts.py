"""The two things that can be drawn, meshes and strands, and what they are made of."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array

Role = Literal["body", "fur", "clothes", "hair"]
"""What a part is to its subject. It decides which landmarks the part hides, and how that is recorded."""
Wrap = Literal["repeat", "mirror", "extend"]


@dataclass(frozen=True, eq=False)
class Material:
    shader: Literal["matte", "glossy", "skin", "glow"] = "matte"
    roughness: float = 0.5
    gloss: float = 0.5
    """How strongly a glossy or skin surface reflects, from 0 to 1. Above 0.8 it also turns wet and smooth."""
    texture: Array | None = None
    """H×W×3 uint8 sRGB, top row first. It multiplies the part's colours."""
    relief: float = 0.0
    """For skin: the depth of pores and fine lines, in metres."""
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    """How the texture goes on beyond its edges, along u and along v."""
    pixelated: bool = False
    """Whether the texture's pixels show as squares."""


@dataclass(frozen=True, eq=False)
class Cut:
    """How a part's points are blended from those of a whole, which stay the same ones however it is cut."""

    blends: tuple[sparse.csr_array, ...]
    """Stacked, they have a row for each of the part's points."""
    whole: Array | None = None
    """M×3 metres. Without them, the whole is the subject's skin."""

    @property
    def shape(self) -> tuple[int, int]:
        return sum(blend.shape[0] for blend in self.blends), self.blends[0].shape[1]

    def of(self, values: Array) -> Array:
        """From values at the whole's points to those at the part's."""
        return np.concatenate([blend @ values for blend in self.blends])

    def moved(self, offset: ArrayLike, rotation: Array | None) -> Self:
        return self if self.whole is None else replace(self, whole=turned(self.whole, rotation, offset))


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array
    faces: Array
    """F×3 vertex numbers."""
    colors: Array = field(default_factory=lambda: np.ones(3))
    """Linear RGB, one in all or one per vertex. A fourth channel replaces the material's gloss."""
    material: Material = Material()
    uv: Array | None = None
    """V×2, or F×3×2 where the texture has seams. v runs upwards."""
    smooth: bool = True
    role: Role = "body"
    shadows: bool = True
    origins: Array | None = None
    """For a subject's part that has vertices of its own: the rig's vertex at or beside each."""
    cut: Cut | None = None
    body_part: str | None = None
    """Its name in the `parts` layer, where neither the rig nor its role tells."""

    def __post_init__(self) -> None:
        if self.vertices.shape[1:] != (3,) or self.faces.shape[1:] != (3,) or not np.isfinite(self.vertices).all():
            raise SynthrenderError("a mesh needs V×3 finite vertices and F×3 faces")
        if self.faces.size and not 0 <= self.faces.min() <= self.faces.max() < len(self.vertices):
            raise SynthrenderError("a mesh's faces name a vertex that it does not have")

    def moved(self, offset: ArrayLike = (0, 0, 0), rotation: Array | None = None) -> Self:
        """Rotate about the origin, then shift."""
        vertices = turned(self.vertices, rotation, offset)
        return replace(self, vertices=vertices, cut=self.cut and self.cut.moved(offset, rotation))


@dataclass(frozen=True, eq=False)
class Strands:
    """Fur, hair or grass: N curves of P points, drawn as ribbons that face the viewer."""

    points: Array
    radii: Array
    """N×P."""
    colors: Array
    """N×P×3 linear RGB."""
    normals: Array
    """N×3. A strand is shaded as the coat it lies in, which needs far fewer samples than a bare fibre."""
    material: Material = Material()
    role: Role = "fur"
    shadows: bool = True
    origins: Array | None = None
    """For a subject's fur: the rig's vertex that each strand grows nearest to."""
    cut: Cut | None = None
    body_part: str | None = None

    def moved(self, offset: ArrayLike = (0, 0, 0), rotation: Array | None = None) -> Self:
        points, cut = turned(self.points, rotation, offset), self.cut and self.cut.moved(offset, rotation)
        return replace(self, points=points, normals=turned(self.normals, rotation), cut=cut)

    def subset(self, chosen: Array | slice, shadows: bool) -> Self:
        arrays = {name: getattr(self, name)[chosen] for name in ("points", "radii", "colors", "normals")}
        origins = None if self.origins is None else self.origins[chosen]
        return replace(self, shadows=shadows, origins=origins, cut=None, **arrays)


Part = Mesh | Strands


def turned(points: Array, rotation: Array | None, offset: ArrayLike = (0, 0, 0)) -> Array:
    shift = np.asarray(offset, np.float32)
    if rotation is not None:
        points = (points.reshape(-1, 3) @ rotation.T.astype(np.float32)).reshape(points.shape)
    return points + shift if shift.any() else points


def merge(meshes: list[Mesh]) -> Mesh:
    """One mesh with the first one's material. Blender draws few large objects faster than many small ones."""
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    uv = [mesh.uv for mesh in meshes if mesh.uv is not None]
    return replace(
        meshes[0],
        vertices=np.concatenate([mesh.vertices for mesh in meshes]),
        faces=np.concatenate([mesh.faces + start for mesh, start in zip(meshes, starts)]),
        colors=np.concatenate([np.broadcast_to(m.colors, (len(m.vertices), m.colors.shape[-1])) for m in meshes]),
        uv=np.concatenate(uv) if len(uv) == len(meshes) else None,
        origins=None,
        cut=None,
    )
