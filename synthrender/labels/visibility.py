"""Which landmarks the camera sees, and what hides the others."""

import math
from functools import reduce

import numpy as np

from synthrender.geometry.vectors import Array, length
from synthrender.labels.occluders import Occluder
from synthrender.labels.targets import Ribbons, Target, Triangles, nearest
from synthrender.scene.camera import NEAR, Camera, Size
from synthrender.scene.subject import Subject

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

    rays = _Rays(pixels, camera.size)
    hits = np.full((len(Occluder), len(pixels)), np.inf)
    body_vertex = np.zeros(len(pixels), int)
    strand_hits = np.full((len(Occluder), len(pixels), len(_PIXEL_RAYS)), np.inf)
    blockers = [(_OWN[target.part.role], target) for target in own if target.part.role != "fur"]
    for kind, target in [*blockers, *((Occluder.OTHER, target) for target in others)]:
        if target.clip[:, 2].min(initial=np.inf) >= reach.max(initial=0):
            continue
        if isinstance(target, Ribbons):
            depths, _ = rays.cast(target, _PIXEL_RAYS)
            strand_hits[kind] = np.minimum(strand_hits[kind], depths.reshape(strand_hits.shape[1:]))
            continue
        depths, faces = rays.cast(target, np.zeros((1, 2)))
        if kind == Occluder.BODY and subject.rig.covers is not None:
            nearer = depths < hits[kind]
            body_vertex[nearer] = _skin_vertices(subject, target, faces[nearer], pixels[nearer])
        hits[kind] = np.minimum(hits[kind], depths)
    hits = np.minimum(hits, np.median(strand_hits, axis=2))
    if subject.rig.covers is not None:
        hits[Occluder.BODY, subject.rig.covers[np.flatnonzero(inside), body_vertex]] = np.inf
    hits[hits >= reach] = np.inf

    occluder = np.zeros(len(inside), np.uint8)
    # The body comes first, so that CLOTHES means "seen but for the clothes" and never "on the far side".
    occluder[inside] = np.where(hits[Occluder.BODY] < np.inf, Occluder.BODY, hits.argmin(axis=0))
    return (inside * np.where(occluder, 1, 2)).astype(np.uint8), occluder


def _skin_vertices(subject: Subject, target: Triangles, faces: Array, pixels: Array) -> Array:
    """The rig's vertex beside each hit."""
    mesh, corners = target.part, target.part.faces[faces]
    if mesh.origins is not None:
        # A model's faces may be so large that the choice of corner matters.
        clip = target.clip[corners]
        gaps = length(clip[..., :2] - pixels[:, None] * clip[..., 2:])
        return mesh.origins[corners[np.arange(len(corners)), gaps.argmin(axis=1)]]
    if subject.vertices is None or len(mesh.vertices) == len(subject.vertices):
        return corners[:, 0]
    # An eyeball is not made from the rig's vertices.
    return np.array([length(subject.vertices - point).argmin() for point in mesh.vertices[corners[:, 0]]], int)


class _Rays:
    """Rays through a few pixel positions, indexed to tell at once which of them a box may hold."""

    def __init__(self, pixels: Array, size: Size) -> None:
        self.pixels = pixels
        # For each column and row of pixels, and one beyond each edge: a bit for every ray on or past it, and before it.
        lines = [np.arange(-1, side + 1)[:, None] - np.floor(own) for side, own in zip(size, pixels.T)]
        self._tables = [_bits(each <= 0) for each in lines] + [_bits(each >= 0) for each in lines]

    def cast(self, target: Target, offsets: Array) -> tuple[Array, Array]:
        """The depth and number of the first primitive under each position, plus each small offset."""
        count = len(self.pixels) * len(offsets)
        best_depths, best_ids = np.full(count, np.inf), np.zeros(count, int)
        primitives, points = self._pairs(target, abs(offsets).max())
        if len(points):
            ids = np.repeat(primitives, len(offsets))
            rays = (points[:, None] * len(offsets) + np.arange(len(offsets))).ravel()
            places = (self.pixels[points, None] + offsets).reshape(-1, 2)
            nearest(rays, ids, target.depths(ids, places), best_depths, best_ids)
        return best_depths, best_ids

    def _pairs(self, target: Target, margin: float) -> tuple[Array, Array]:
        """Every primitive and position such that the one's box holds the other's pixel."""
        boxes, corners, ids = target.corners()
        sides = zip(self._tables, boxes, (1 - margin, 1 - margin, 1 + margin, 1 + margin))
        codes = np.stack(
            [bits.take(np.clip(edge + add, 0, len(bits) - 1).astype(int), 0) for bits, edge, add in sides], 1
        )
        left, top, right, bottom = reduce(np.bitwise_or, (codes.take(each, 0) for each in corners)).swapaxes(0, 1)
        held = left & top & right & bottom
        near = np.flatnonzero(reduce(np.bitwise_or, held.T))
        pairs, points = np.nonzero(np.unpackbits(held[near].view(np.uint8), axis=1))
        return ids[near[pairs]], points


def _bits(flags: Array) -> Array:
    """Each row packed into 64-bit words."""
    padded = np.zeros((len(flags), max(math.ceil(flags.shape[1] / 64), 1) * 64), bool)
    padded[:, : flags.shape[1]] = flags
    return np.packbits(padded, axis=1).view(np.uint64)
