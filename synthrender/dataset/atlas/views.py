"""Orthographic views of a rest shape, in grey."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import minimum_filter

from synthrender.geometry.rest_shape import RestShape
from synthrender.geometry.vectors import Array, X, Y, Z, cross, dot, unit, vertex_normals
from synthrender.labels.layers import pixel_layers
from synthrender.labels.targets import as_target
from synthrender.scene.camera import Camera
from synthrender.scene.parts import Mesh

VIEWS = {
    "left": (-X, -Z),
    "right": (X, -Z),
    "front": (Y, -Z),
    "back": (-Y, -Z),
    "above": (-X, Y),
    "below": (-X, -Y),
}
"""By the side that each is seen from: the directions of the picture's right and its bottom."""
_DISTANCE = 1500
"""In widths of the picture. From so far, perspective moves nothing by half a pixel."""
_LIGHT = np.array([-0.3, -0.5, -0.81])
_SLACK = 4
"""Pixels by which a point on a slope may lie behind the middle of its pixel."""


@dataclass(frozen=True, eq=False)
class Orthograph:
    rest: RestShape
    name: str
    low: Array
    high: Array
    """The corners of the box that it shows."""
    scale: float
    """Pixels to a metre."""
    cut: bool = False
    """Whether all that is nearer than the box is cut away."""

    @cached_property
    def axes(self) -> Array:
        """Rows for right, down and away."""
        return np.array([*VIEWS[self.name], cross(*VIEWS[self.name])])

    @cached_property
    def _extent(self) -> Array:
        return np.ceil(abs(self.axes @ (self.high - self.low)) * self.scale).clip(1)

    @property
    def size(self) -> tuple[int, int]:
        return int(self._extent[0]), int(self._extent[1])

    def project(self, points: Array) -> Array:
        """Columns, rows and depths, in pixels from the box's corner."""
        return (points - (self.low + self.high) / 2) @ self.axes.T * self.scale + self._extent / 2

    def holds(self, points: Array) -> Array:
        places = self.project(points)
        return ((places >= 0) & (places < self._extent))[..., : 3 if self.cut else 2].all(axis=-1)

    def burial(self, points: Array) -> Array:
        """Pixels by which each point lies behind the surface that shows there, beyond the slack; 0 if it is seen."""
        return (self._behind(points, self._layers["depth"]) - _SLACK).clip(0)

    def _behind(self, points: Array, depth: Array) -> Array:
        places = self.project(points)
        columns, rows = places[:, :2].clip(0, self._extent[:2] - 1).astype(int).T
        return places[:, 2] - depth[rows, columns]

    def choosable(self) -> tuple[Array, Array]:
        """The numbers of the vertices that it shows, and how squarely, up to 1."""
        rest = self.rest
        facing = -self._normals @ self.axes[2]
        shown = self.holds(rest.vertices) & ((facing if self.cut else abs(facing)) > 0.25)
        # The far ear's tip lies on the outline, just beside the pixels of the near one.
        shown &= self._behind(rest.vertices, minimum_filter(self._layers["depth"], 9)) < 6 * _SLACK
        ids = np.flatnonzero(shown & (self.burial(rest.vertices) == 0) & ~rest.beneath_briefs(rest.vertices))
        return ids, abs(facing[ids])

    @cached_property
    def picture(self) -> Array:
        """H×W uint8."""
        depth, normal = self._layers["depth"], self._layers["normal"]
        shown = np.isfinite(depth)
        rows, columns = np.nonzero(shown)
        places = np.column_stack([columns + 0.5, rows + 0.5, depth[shown]])
        points = (places - self._extent / 2) / self.scale @ self.axes + (self.low + self.high) / 2
        shade = np.full(depth.shape, 255.0)
        shade[shown] = (125 + 100 * normal[shown] @ _LIGHT) * np.where(self.rest.beneath_briefs(points), 0.4, 1)
        return shade.astype(np.uint8)

    @cached_property
    def _normals(self) -> Array:
        """Outwards, whichever way the faces are wound; and of no length at a vertex that is not drawn."""
        points, faces = self.rest.surface.points, self.rest.faces
        a, b, c = points[faces.T] - points.mean(axis=0)
        outwards = np.copysign(1, dot(a, cross(b, c)).sum())
        whole = self.rest.blend.multiply(self.rest.blend > 0.999)
        return unit(whole.T @ vertex_normals(points, faces)) * outwards

    @cached_property
    def _layers(self) -> dict[str, Array]:
        width, (columns, rows) = self._extent.max(), self.size
        places, faces = self.project(self.rest.surface.points), self.rest.faces
        if self.cut:
            faces = faces[(places[faces, 2] > 0).any(axis=1)]
        lens = np.array([[_DISTANCE * width, 0, columns / 2], [0, _DISTANCE * width, rows / 2], [0, 0, 1]])
        extrinsics = np.eye(4)
        extrinsics[2, 3] = _DISTANCE
        camera = Camera(lens, extrinsics, self.size)
        target = as_target(Mesh((places - self._extent / 2) / width, faces), camera)
        layers = pixel_layers([target], [1], camera, ("depth", "normal"))
        return layers | {"depth": (layers["depth"].astype(float) - _DISTANCE) * width + self._extent[2] / 2}
