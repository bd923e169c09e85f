"""Bounding boxes, as x, y, width and height."""

import numpy as np

from synthrender.geometry.vectors import Array, mix
from synthrender.labels.targets import Target
from synthrender.scene.camera import NEAR, Size

_SIDE_BITS = 1 << np.arange(5, dtype=np.uint8)[:, None]


def outline_box(targets: list[Target], size: Size) -> Array:
    """The box around all of a subject that falls inside the image, hidden or not."""
    return _extent(np.concatenate([_inside_points(*target.lines(), size) for target in targets]), 0, size)


def landmark_box(pixels: Array, margin: float, size: Size) -> Array:
    return _extent(pixels, margin, size)


def _extent(pixels: Array, margin: float, size: Size) -> Array:
    if not len(pixels):
        return np.zeros(4)
    columns = np.ascontiguousarray(pixels.T)
    low, high = (columns.min(axis=1) - margin).clip(0, size), (columns.max(axis=1) + margin).clip(0, size)
    return np.concatenate([low, high - low])


def _inside_points(clip: Array, starts: Array, ends: Array, size: Size) -> Array:
    """The ends of the lines, after cutting them at the image's sides."""
    x, y, z = clip.T
    margins = np.array([x, y, size[0] * z - x, size[1] * z - y, z - NEAR])
    outside = ((margins < 0) * _SIDE_BITS).sum(axis=0, dtype=np.uint8)
    from_side, to_side = outside.take(starts), outside.take(ends)
    kept = np.zeros(len(clip), bool)
    kept[starts] = kept[ends] = True
    crossing = ((from_side | to_side) > 0) & ((from_side & to_side) == 0)
    starts, ends = starts[crossing], ends[crossing]
    a, b = margins[:, starts], margins[:, ends]
    with np.errstate(all="ignore"):
        share = a / (a - b)
    enter, leave = np.where(a < 0, share, 0).max(axis=0), np.where(b < 0, share, 1).min(axis=0)
    cuts = [mix(clip[starts], clip[ends], t[:, None])[enter <= leave] for t in (enter, leave)]
    points = np.hstack([clip.T.compress(kept & (outside == 0), axis=1), *(cut.T for cut in cuts)])
    return (points[:2] / points[2]).T
