"""Fur for any model: it lies backwards and downwards, in the colours of the surface beneath."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import sparse

from synthrender.bodies import fur
from synthrender.bodies.imported.animation import inverses
from synthrender.bodies.imported.asset import Surface
from synthrender.bodies.imported.paint import Picture, Stored
from synthrender.geometry.rig import Posed
from synthrender.geometry.vectors import Array, reject, unit
from synthrender.scene.parts import Strands

_STYLE = fur.FurStyle(lift=0.45, droop=0.2, curl=0, clump=0.25, mess=0.15, sheen=0.3)
_REFERENCE_HEIGHT = 0.8
"""Fur's widths suit an animal this tall, and scale from there."""


class Pelt:
    def __init__(self, rest: Posed, surfaces: list[Surface]) -> None:
        self._rest, self._surfaces = rest, surfaces
        self._blend = sparse.csr_array(sparse.vstack([surface.blend for surface in surfaces]))
        starts = np.cumsum([0] + [len(surface.origins) for surface in surfaces])
        faces = np.concatenate([surface.faces + start for surface, start in zip(surfaces, starts)])
        self._drawn = replace(rest.rig, vertices=self._blend @ rest.vertices, faces=faces)
        self._planted = cache(self._plant)

    def grow(
        self, rng: np.random.Generator, strands: int, posed: Posed, share: float, scale: float
    ) -> tuple[Strands, Strands]:
        roots, colors = self._planted(strands)
        scale *= np.ptp(self._drawn.vertices[:, 2]) / _REFERENCE_HEIGHT
        lengths = np.full(len(colors), share * _REFERENCE_HEIGHT)
        return fur.in_layers(fur.grow(rng, roots, posed, _STYLE, scale, lengths, colors))

    def _plant(self, count: int) -> tuple[fur.Roots, Array]:
        lying = unit(reject(np.array([-1, 0, -0.7]), self._rest.normals))
        comb = np.einsum("vab,vb->va", inverses(self._rest.vertex_turns), lying)
        roots = fur.Roots.on(self._drawn, count, np.ones(len(self._drawn.vertices)), comb)
        colors, start = roots.blend @ np.concatenate([surface.colors for surface in self._surfaces]), 0
        for surface in self._surfaces:
            own, material = (
                np.flatnonzero((roots.faces >= start) & (roots.faces < start + len(surface.faces))),
                surface.material,
            )
            if material.texture is not None and surface.uv is not None:
                uv = np.einsum("rc,rca->ra", roots.corners[own], surface.uv[roots.faces[own] - start])
                colors[own] *= Picture("", material.texture, Stored("uv"), material.wrap, material.pixelated).at(uv)
            start += len(surface.faces)
        return replace(roots, blend=roots.blend @ self._blend), colors
