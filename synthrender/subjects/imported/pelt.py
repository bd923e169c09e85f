"""Fur for any model: it lies backwards and downwards, in the colours of the surface beneath."""

from functools import cache

import numpy as np

from synthrender.recipe.draw import Draw
from synthrender.scene.colors import to_linear
from synthrender.scene.parts import Strands
from synthrender.scene.rig import Body, Rig
from synthrender.scene.vectors import Array, reject, unit, vertex_normals
from synthrender.subjects import fur
from synthrender.subjects.imported.asset import Surface

_STYLE = fur.Style(lift=0.45, droop=0.2, curl=0, clump=0.25, mess=0.15, sheen=0.3)
_REFERENCE_HEIGHT = 0.8
"""Fur's widths suit an animal this tall, and scale from there."""


class Pelt:
    def __init__(self, rig: Rig, surfaces: list[Surface]) -> None:
        self.rig, self.surfaces = rig, surfaces
        self._planted = cache(self._plant)

    def grow(self, own: Draw, body: Body, share: float, scale: float) -> tuple[Strands, Strands]:
        roots, colors = self._planted(own.strands(fur.STRANDS))
        scale *= np.ptp(self.rig.vertices[:, 2]) / _REFERENCE_HEIGHT
        lengths = np.full(len(colors), share * _REFERENCE_HEIGHT)
        return fur.in_layers(fur.grow(own.traits("fur"), roots, body, _STYLE, scale, lengths, colors))

    def _plant(self, count: int) -> tuple[fur.Roots, Array]:
        rig = self.rig
        comb = unit(reject(np.array([-1, 0, -0.7]), vertex_normals(rig.vertices, rig.faces)))
        roots = fur.Roots.on(rig, count, np.ones(len(rig.vertices)), comb)
        colors, start = np.zeros((count, 3)), 0
        for surface in self.surfaces:
            own = np.flatnonzero((roots.faces >= start) & (roots.faces < start + len(surface.faces)))
            colors[own] = roots.blend[own] @ surface.colors
            if surface.material.texture is not None and surface.uv is not None:
                uv = np.einsum("rc,rca->ra", roots.corners[own], surface.uv[roots.faces[own] - start])
                height, width = surface.material.texture.shape[:2]
                column, row = np.floor(uv * [width, -height]).astype(int).T
                colors[own] *= to_linear(surface.material.texture[row % height, column % width] / 255)
            start += len(surface.faces)
        return roots, colors
