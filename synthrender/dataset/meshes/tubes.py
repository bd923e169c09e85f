"""Turns strands into a mesh, as no mesh format has curves with a width."""

import numpy as np

from synthrender.geometry.vectors import Array, cross, length, unit
from synthrender.scene.parts import Mesh, Strands
from synthrender.scene.shapes import grid_faces

_ANGLES = np.radians([0, 120, 240])[:, None]
_WIDENING = 1.2
"""A three-sided tube then looks, on average, as wide as a round one."""
_LEAST = 2e-5
"""Metres. A shorter strand does not show, and a thinner tube's corners could round to one point."""


def tubes(strands: Strands) -> tuple[Mesh, Array]:
    """A closed, three-sided tube for each strand that has a length; and the number of each vertex's point."""
    shown = np.flatnonzero(length(np.diff(strands.points, axis=1)).sum(axis=1) > _LEAST)
    own = strands.subset(shown, strands.shadows)
    count, steps = own.radii.shape
    along = unit(np.gradient(own.points, axis=1))
    # The slight lean gives a frame to a strand that stands along its own normal.
    across = unit(cross(along, own.normals[:, None] + np.array([1e-3, 2e-3, 3e-3])))
    ring = across[:, :, None] * np.cos(_ANGLES) + cross(along, across)[:, :, None] * np.sin(_ANGLES)
    vertices = own.points[:, :, None] + ring * _WIDENING * own.radii.clip(_LEAST)[..., None, None]
    size = 3 * steps
    tube = np.vstack([grid_faces(steps, 3, closed=True), [2, 1, 0], np.arange(size - 3, size)])
    faces = (np.arange(count)[:, None, None] * size + tube).reshape(-1, 3)
    colors = np.repeat(own.colors[..., :3].reshape(-1, 3), 3, axis=0)
    points = np.repeat(shown[:, None] * steps + np.arange(steps), 3)
    return Mesh(vertices.reshape(-1, 3), faces, colors, own.material, role=own.role), points
