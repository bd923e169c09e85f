"""The `parts` layer."""

from collections.abc import Sequence

import numpy as np

from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.body_parts import BY_ROLE, body_parts
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array
from synthrender.labels.raster import Hits, Raster
from synthrender.labels.skin import from_skin
from synthrender.labels.targets import Target
from synthrender.scene.parts import Mesh
from synthrender.scene.subject import Subject


def parts_layer(raster: Raster, subjects: Sequence[Subject], names: Sequence[str]) -> Array:
    if any(body_parts(subject.rig).names != tuple(names) for subject in subjects):
        raise SynthrenderError("the layer parts needs the same parts in all subjects, and this recipe's rigs differ")
    for part in (part for subject in subjects for part in subject.parts):
        if part.body_part not in (None, *names[1:]):
            raise unknown("body part", part.body_part, names[1:])
    parts = np.zeros(len(raster.depth), np.uint8)
    for number, hits in raster.hits():
        if owner := raster.owners[number]:
            parts[hits.pixels] = _numbers(raster.targets[number], subjects[owner - 1].rig, hits)
    return raster.as_picture(parts)


def _numbers(target: Target, rig: Rig, hits: Hits) -> Array | int:
    part, known = target.part, body_parts(rig)
    origins = None if part.body_part else _origins(target, rig)
    if origins is None:
        return known.names.index(part.body_part or BY_ROLE[part.role], 1)
    points, weights = target.between(hits.primitives, hits.centres)
    return known.at(origins[points], weights)


def _origins(target: Target, rig: Rig) -> Array | None:
    """The rig's vertex for each point, if it is skin or the fur on it."""
    part = target.part
    if isinstance(part, Mesh):
        if from_skin(part, rig, rig.vertices) is None:
            return None
        return np.arange(len(part.vertices)) if part.origins is None else part.origins
    if part.role != "fur" or part.origins is None or len(part.origins) != len(part.points):
        return None
    return part.origins.repeat(part.points.shape[1])
