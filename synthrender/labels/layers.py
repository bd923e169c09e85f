"""Mask, depth and normal layers: one ray through each pixel's centre, so edges are never blended."""

from collections.abc import Collection, Iterator

import numpy as np

from synthrender.geometry.vectors import Array
from synthrender.labels.targets import Target, nearest
from synthrender.scene.camera import Camera, Size

_BATCH = 1 << 14
"""Rays tested at once; it bounds memory at any picture size."""
_NARROW = 3
"""Up to this many columns, testing a whole box is quicker than finding each row's span."""


def pixel_layers(targets: list[Target], owners: list[int], camera: Camera, wanted: Collection[str]) -> dict[str, Array]:
    """`owners` gives each target's mask value."""
    width, height = camera.size
    depth = np.full(width * height, np.inf)
    mask = np.zeros(width * height, np.uint8)
    normal = np.zeros((width * height, 3), np.float32)
    for target, owner in zip(targets, owners):
        ids = _rasterise(target, camera.size, depth)
        won = np.flatnonzero(ids >= 0)
        mask[won] = owner
        if "normal" in wanted:
            centres = np.stack([won % width, won // width], axis=1) + 0.5
            normal[won] = target.normals(ids[won], centres) @ camera.extrinsics[:3, :3].T
    layers: dict[str, Array] = {"mask": mask, "depth": depth.astype(np.float32), "normal": normal}
    return {name: layer.reshape(height, width, *layer.shape[1:]) for name, layer in layers.items() if name in wanted}


def _rasterise(target: Target, size: Size, depth: Array) -> Array:
    """Lower `depth` where the target is nearer, and return the primitive that shows there (-1 elsewhere)."""
    limit = np.array(size)[:, None]
    (left, top), (right, bottom) = _centres_within(target.boxes[:2], target.boxes[2:], 0, limit)
    shown = np.full(len(depth), -1)
    for primitives, row in _counted((bottom - top) * (right > left)):
        rows, starts, stops = top[primitives] + row, left[primitives], right[primitives]
        wide = np.flatnonzero(stops - starts > _NARROW)
        spans = target.spans(primitives[wide], rows[wide] + 0.5)
        starts[wide], stops[wide] = _centres_within(*spans, starts[wide], stops[wide])
        for lines, column in _counted(stops - starts):
            ids, x, y = primitives[lines], starts[lines] + column, rows[lines]
            nearest(y * size[0] + x, ids, target.depths(ids, np.array([x, y]).T + 0.5), depth, shown)
    return shown


def _centres_within(low: Array, high: Array, start: Array | int, stop: Array) -> tuple[Array, Array]:
    """The part of a range of pixels whose centres lie between `low` and `high`."""
    first = np.ceil(low - 0.5).clip(start, stop)
    return first.astype(int), np.floor(high + 0.5).clip(first, stop).astype(int)


def _counted(counts: Array) -> Iterator[tuple[Array, Array]]:
    """Every pair of an entry's number and a whole number below its count, in batches."""
    ends = counts.cumsum()
    for start in range(0, counts.sum(), _BATCH):
        places = np.arange(start, min(start + _BATCH, ends[-1]))
        entries = np.searchsorted(ends, places, side="right")
        yield entries, places - ends[entries] + counts[entries]
