"""Mask, depth and normal layers: one ray through each pixel's centre, so edges are never blended."""

from collections.abc import Collection

import numpy as np

from synthrender.labels.targets import Target, nearest
from synthrender.scene.camera import Camera, Size
from synthrender.scene.vectors import Array

_BATCH = 1 << 16
"""Rays tested at once; it bounds memory at any picture size."""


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
    first = np.ceil(target.boxes[:2] - 0.5).clip(0, limit).astype(int)
    columns, rows = (np.floor(target.boxes[2:] + 0.5).clip(0, limit).astype(int) - first).clip(0)
    counts = columns * rows
    ends = counts.cumsum()
    shown = np.full(len(depth), -1)
    for start in range(0, counts.sum(), _BATCH):
        tests = np.arange(start, min(start + _BATCH, ends[-1]))
        ids = np.searchsorted(ends, tests, side="right")
        row, column = np.divmod(tests - (ends[ids] - counts[ids]), columns[ids])
        x, y = first[0, ids] + column, first[1, ids] + row
        nearest(y * size[0] + x, ids, target.depths(ids, np.stack([x, y], axis=1) + 0.5), depth, shown)
    return shown
