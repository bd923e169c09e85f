"""The mask, depth and normal layers."""

from collections.abc import Callable, Collection

import numpy as np

from synthrender.geometry.vectors import Array
from synthrender.labels.raster import Raster
from synthrender.labels.targets import Target
from synthrender.scene.camera import Camera


def pixel_layers(targets: list[Target], owners: list[int], camera: Camera, wanted: Collection[str]) -> dict[str, Array]:
    """`owners` gives each target's mask value."""
    return plain_layers(Raster(targets, owners, camera), wanted)


def plain_layers(raster: Raster, wanted: Collection[str]) -> dict[str, Array]:
    return {name: raster.as_picture(make(raster)) for name, make in _MAKERS.items() if name in wanted}


def _normal(raster: Raster) -> Array:
    normal, rotation = np.zeros((len(raster.depth), 3), np.float32), raster.camera.extrinsics[:3, :3]
    for number, hits in raster.hits():
        normal[hits.pixels] = raster.targets[number].normals(hits.primitives, hits.centres) @ rotation.T
    return normal


_MAKERS: dict[str, Callable[[Raster], Array]] = {
    "mask": Raster.mask,
    "depth": lambda raster: raster.depth.astype(np.float32),
    "normal": _normal,
}
