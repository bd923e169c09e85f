"""All labels of one scene, in the shapes that a shard stores."""

from collections.abc import Collection

import numpy as np

from synthrender.geometry.body_parts import part_names
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array
from synthrender.labels.anatomy import parts_layer
from synthrender.labels.boxes import landmark_box, outline_box
from synthrender.labels.flow import flow_layer
from synthrender.labels.layers import plain_layers
from synthrender.labels.raster import Raster
from synthrender.labels.skin import surface_layer, vertices_layer
from synthrender.labels.targets import as_target
from synthrender.labels.visibility import sight
from synthrender.scene.scene import Scene


def annotate(
    scene: Scene,
    slots: int,
    landmarks: int,
    joints: int,
    layers: Collection[str] = (),
    rig: Rig | None = None,
    later: Scene | None = None,
) -> dict[str, Array]:
    """There is room for `slots` subjects; those that the scene lacks get NaN coordinates and the id -1.

    `rig` is the dataset's, and `later` the clip's next frame in this view.
    """
    camera, rig = scene.camera, rig or next((subject.rig for subject in scene.subjects), None)
    labels: dict[str, Array] = {
        "landmarks": np.full((slots, landmarks, 2), np.nan, np.float32),
        "landmarks_3d": np.full((slots, landmarks, 3), np.nan, np.float32),
        "visibility": np.zeros((slots, landmarks), np.uint8),
        "occluder": np.zeros((slots, landmarks), np.uint8),
        "bbox": np.full((slots, 4), np.nan, np.float32),
        "subject_id": np.full(slots, -1, np.int64),
        "intrinsics": camera.intrinsics,
        "extrinsics": camera.extrinsics,
    }
    if "joints" in layers:
        labels["joints_3d"] = np.full((slots, joints, 3), np.nan, np.float32)
    targets = [as_target(part, camera) for part in scene.parts]
    owners = [slot + 1 for slot, subject in enumerate(scene.subjects) for _ in subject.parts] + [0] * len(scene.props)
    for slot, subject in enumerate(scene.subjects):
        own = [target for target, owner in zip(targets, owners) if owner == slot + 1]
        others = [target for target, owner in zip(targets, owners) if owner != slot + 1]
        pixels, points = camera.project(subject.landmarks), camera.to_camera(subject.landmarks)
        labels["landmarks"][slot], labels["landmarks_3d"][slot] = pixels, points
        labels["visibility"][slot], labels["occluder"][slot] = sight(subject, own, others, camera)
        labels["subject_id"][slot] = subject.id
        if scene.box_margin is None:
            labels["bbox"][slot] = outline_box(own, camera.size)
        else:
            labels["bbox"][slot] = landmark_box(pixels[points[:, 2] > 0], scene.box_margin, camera.size)
        if "joints" in layers:
            labels["joints_3d"][slot] = camera.to_camera(subject.joints)
    if "vertices" in layers:
        labels["vertices"], labels["faces"] = vertices_layer(scene, slots, rig)
    if "flow" in layers and not later:
        labels["flow"] = np.full((*camera.size[::-1], 2), np.nan, np.float32)
    if set(layers) - {"joints", *labels}:
        raster = Raster(targets, owners, camera)
        labels |= plain_layers(raster, layers)
        if "parts" in layers:
            labels["parts"] = parts_layer(raster, scene.subjects, part_names(rig))
        if "surface" in layers:
            labels["surface"] = surface_layer(raster, scene.subjects)
        if "flow" in layers and later:
            labels["flow"] = flow_layer(raster, scene, later)
    return labels
