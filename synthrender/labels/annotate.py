"""All labels of one scene, in the shapes that a shard stores."""

from collections.abc import Collection

import numpy as np

from synthrender.geometry.vectors import Array
from synthrender.labels.boxes import landmark_box, outline_box
from synthrender.labels.layers import pixel_layers
from synthrender.labels.targets import as_target
from synthrender.labels.visibility import sight
from synthrender.scene.scene import Scene


def annotate(scene: Scene, slots: int, landmarks: int, joints: int, layers: Collection[str] = ()) -> dict[str, Array]:
    """There is room for `slots` subjects; those that the scene lacks get NaN coordinates and the id -1."""
    camera = scene.camera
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
    if set(layers) - {"joints"}:
        labels |= pixel_layers(targets, owners, camera, layers)
    return labels
