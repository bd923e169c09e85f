"""The `flow` layer."""

import numpy as np

from synthrender.geometry.vectors import Array, turn
from synthrender.labels.following import paired, shifts
from synthrender.labels.raster import NOTHING, Raster
from synthrender.labels.targets import interpolated
from synthrender.scene.camera import NEAR, Camera
from synthrender.scene.scene import Scene

_STEPS = 1024
"""In a pixel."""


def flow_layer(raster: Raster, scene: Scene, later: Scene) -> Array:
    flow = np.full((len(raster.depth), 2), np.nan, np.float32)
    moves, onward = _shifts(scene, later), later.camera.intrinsics @ later.camera.extrinsics[:3]
    back = np.linalg.inv(scene.camera.extrinsics)[:3]
    for number, hits in raster.hits():
        # Axis by axis, which is quicker.
        points = back[:, :3] @ (_rays(scene.camera, hits.centres) * raster.depth[hits.pixels]) + back[:, 3:]
        if moves[number].any():
            points += interpolated(moves[number], *raster.targets[number].between(hits.primitives, hits.centres)).T
        flow[hits.pixels] = _pixels(onward[:, :3] @ points + onward[:, 3:], NEAR) - hits.centres
    for hits in raster.shown.hits(NOTHING):
        if not scene.backdrop and not later.backdrop:
            sky = onward[:, :3] @ turn(2, later.sky.rotation - scene.sky.rotation) @ back[:, :3]
            flow[hits.pixels] = _pixels(sky @ _rays(scene.camera, hits.centres), 0) - hits.centres
        elif scene.backdrop and later.backdrop and np.array_equal(scene.backdrop.photo, later.backdrop.photo):
            flow[hits.pixels] = 0
    # What stands still should read 0, and rounding errors would not compress.
    return raster.as_picture(np.round(flow * _STEPS) / _STEPS + 0)


def _shifts(scene: Scene, later: Scene) -> list[Array]:
    """For each of the scene's parts."""
    twins = paired(*(enumerate(subject.id for subject in each.subjects) for each in (scene, later)))
    moves = []
    for slot, subject in enumerate(scene.subjects):
        moves += shifts(subject.parts, later.subjects[twins[slot]].parts if slot in twins else ())
    return moves + shifts(scene.props, later.props)


def _rays(camera: Camera, centres: Array) -> Array:
    """3×N, in the camera's frame, with z = 1."""
    return np.linalg.inv(camera.intrinsics) @ np.vstack([centres.T, np.ones(len(centres))])


def _pixels(clip: Array, nearest: float) -> Array:
    """What has passed behind the camera has none."""
    return (clip[:2] / np.where(clip[2] > nearest, clip[2], np.nan)).T
