"""A subject's skin among its parts, and the `surface` and `vertices` layers."""

from collections.abc import Sequence

import numpy as np

from synthrender.errors import SynthrenderError
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array
from synthrender.labels.raster import Raster
from synthrender.labels.targets import interpolated
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.scene import Scene
from synthrender.scene.subject import Subject

_ROUNDING = 1e-4
"""Metres."""


def from_skin(part: Part, rig: Rig, values: Array) -> Array | None:
    """The values of the rig's vertices at those of the part, or None if the part is not its skin."""
    if not isinstance(part, Mesh) or part.role != "body":
        return None
    if part.cut and part.cut.whole is None and part.cut.shape == (len(part.vertices), len(rig.vertices)):
        return part.cut.of(values)
    return values if len(part.vertices) == len(rig.vertices) and np.array_equal(part.faces, rig.faces) else None


def surface_layer(raster: Raster, subjects: Sequence[Subject]) -> Array:
    surface = np.full((len(raster.depth), 3), np.nan, np.float32)
    for number, (target, owner) in enumerate(zip(raster.targets, raster.owners)):
        rig = subjects[owner - 1].rig if owner else None
        if rig and (rest := from_skin(target.part, rig, rig.vertices)) is not None:
            for hits in raster.shorn.hits(number):
                surface[hits.pixels] = interpolated(rest, *target.between(hits.primitives, hits.centres))
    return raster.as_picture(surface)


def vertices_layer(scene: Scene, slots: int, rig: Rig | None) -> tuple[Array, Array]:
    """With the faces."""
    faces = (rig.faces if rig else np.zeros((0, 3))).astype(np.int32)
    vertices = np.full((slots, len(rig.vertices) if rig else 0, 3), np.nan, np.float32)
    for slot, subject in enumerate(scene.subjects):
        if len(subject.rig.vertices) != vertices.shape[1] or not np.array_equal(subject.faces, faces):
            raise SynthrenderError("the layer vertices needs one rig for all subjects, and this recipe has several")
        vertices[slot] = scene.camera.to_camera(_drawn_vertices(subject))
    return vertices, faces


def _drawn_vertices(subject: Subject) -> Array:
    rig, vertices = subject.rig, subject.vertices
    # Only a subject that is as it was built has a body.
    if vertices is not None and len(vertices) == len(rig.vertices) and (subject.body or _is_drawn(subject, vertices)):
        return vertices
    raise SynthrenderError(
        f"the layer vertices needs each subject's own skin, and the recipe replaced that of subject {subject.id}"
    )


def _is_drawn(subject: Subject, vertices: Array) -> bool:
    drawn = np.zeros(len(vertices), bool)
    for mesh in (part for part in subject.parts if isinstance(part, Mesh)):
        expected = from_skin(mesh, subject.rig, vertices)
        if expected is not None and np.allclose(mesh.vertices, expected, atol=_ROUNDING):
            for used in [blend.indices for blend in mesh.cut.blends] if mesh.cut else [slice(None)]:
                drawn[used] = True
    return bool(drawn[subject.faces].all())
