"""Which landmarks the camera sees, and what hides the others."""

from enum import IntEnum

import numpy as np

from synthrender.labels.targets import Ribbons, Target, nearest
from synthrender.scene.camera import NEAR, Camera, Size
from synthrender.scene.scene import Subject
from synthrender.scene.vectors import Array


class Occluder(IntEnum):
    NOTHING = 0
    BODY = 1
    CLOTHES = 2
    HAIR = 3
    OTHER = 4


_SKIN_TOLERANCE = 5e-4
"""Metres. A landmark on the skin is not hidden by the triangles it is made from."""
_PIXEL_RAYS = np.stack(np.meshgrid([-1, 0, 1], [-1, 0, 1]), axis=-1).reshape(-1, 2) / 3
"""Strands are thinner than a pixel, so they hide a landmark only if they stop most of these rays."""
_OWN = {"body": Occluder.BODY, "clothes": Occluder.CLOTHES, "hair": Occluder.HAIR}


def sight(subject: Subject, own: list[Target], others: list[Target], camera: Camera) -> tuple[Array, Array]:
    """COCO visibility and the occluder of each landmark."""
    clip = camera.to_clip(subject.landmarks)
    pixels = clip[:, :2] / np.maximum(clip[:, 2:], NEAR)
    inside = (clip[:, 2] > NEAR) & ((pixels >= 0) & (pixels < camera.size)).all(axis=1)
    pixels, reach = pixels[inside], clip[inside, 2] - _SKIN_TOLERANCE

    hits = np.full((len(Occluder), len(pixels)), np.inf)
    body_vertex = np.zeros(len(pixels), int)
    strand_hits = np.full((len(Occluder), len(pixels), len(_PIXEL_RAYS)), np.inf)
    blockers = [(_OWN[target.part.role], target) for target in own if target.part.role != "fur"]
    for kind, target in [*blockers, *((Occluder.OTHER, target) for target in others)]:
        if isinstance(target, Ribbons):
            depths, _ = cast(target, pixels, _PIXEL_RAYS, camera.size)
            strand_hits[kind] = np.minimum(strand_hits[kind], depths.reshape(strand_hits.shape[1:]))
            continue
        depths, faces = cast(target, pixels, np.zeros((1, 2)), camera.size)
        if kind == Occluder.BODY:
            nearer = depths < hits[kind]
            body_vertex[nearer] = target.part.faces[faces[nearer], 0]
        hits[kind] = np.minimum(hits[kind], depths)
    hits = np.minimum(hits, np.median(strand_hits, axis=2))
    if subject.rig.covers is not None:
        hits[Occluder.BODY, subject.rig.covers[np.flatnonzero(inside), body_vertex]] = np.inf
    hits[hits >= reach] = np.inf

    occluder = np.zeros(len(inside), np.uint8)
    # The body comes first, so that CLOTHES means "seen but for the clothes" and never "on the far side".
    occluder[inside] = np.where(hits[Occluder.BODY] < np.inf, Occluder.BODY, hits.argmin(axis=0))
    return (inside * np.where(occluder, 1, 2)).astype(np.uint8), occluder


def cast(target: Target, pixels: Array, offsets: Array, size: Size) -> tuple[Array, Array]:
    """The depth and number of the first primitive under each of a few pixel positions, plus each small offset."""
    count = len(pixels) * len(offsets)
    best_depths, best_ids = np.full(count, np.inf), np.zeros(count, int)
    boxes = target.boxes + abs(offsets).max() * np.array([[-1], [-1], [1], [1]], np.float32)
    # A summed-area table of the positions tells at once which boxes hold one.
    limit = np.array(size) - 1
    table = np.zeros(limit + 2, np.int16)
    table[tuple(pixels.clip(0, limit).astype(int).T + 1)] = 1
    table = table.cumsum(0, dtype=np.int16).cumsum(1, dtype=np.int16)
    left, top, right, bottom = boxes.clip(0, np.tile(limit, 2)[:, None]).astype(np.int32)
    right, bottom = right + 1, bottom + 1
    near = np.flatnonzero(table[right, bottom] - table[left, bottom] - table[right, top] + table[left, top])
    low, high = boxes[:2, near, None], boxes[2:, near, None]
    pairs, points = np.nonzero(((low <= pixels.T[:, None]) & (pixels.T[:, None] <= high)).all(axis=0))
    ids, rays = np.repeat(near[pairs], len(offsets)), (points[:, None] * len(offsets) + np.arange(len(offsets))).ravel()
    places = (pixels[points, None] + offsets).reshape(-1, 2)
    nearest(rays, ids, target.depths(ids, places), best_depths, best_ids)
    return best_depths, best_ids
