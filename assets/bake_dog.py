"""Bake assets/dog.npz from the Pharaoh Hound in PyPI's dm_control 1.0.54.

pip download --no-deps dm_control==1.0.54 && python assets/bake_dog.py dm_control-1.0.54-*.whl
"""

import sys
from pathlib import Path

import numpy as np
from dog import features, places, source
from dog.body_parts import body_parts
from dog.keys import shape_keys
from dog.landmarks import tie_landmarks
from dog.skeleton import JAW_HINGE, build_skeleton
from meshwork import named_places, neighbour_mean, smoothed, strongest
from scipy import sparse

from synthrender.bodies.quadruped.anatomy import EAR, SIDES
from synthrender.geometry.vectors import bell, length, mix, ramp, turn, unit, vertex_normals

_JAW_OPEN = 22
"""Degrees by which the source's mouth is open. The rig's is shut."""


def bake_skin(wheel):
    original, faces, positions, weights = source.read_skin(wheel)
    vertices, faces = source.remeshed(source.without_ears_and_tongue(original, faces), faces)
    moved = source.transfer(np.stack(list(weights.values()), axis=1), original, vertices)
    bones = build_skeleton(vertices, positions, dict(zip(weights, moved.T)))
    mean = neighbour_mean(faces, len(vertices))
    shares = np.stack([share for _, _, share in bones.values()], axis=1)
    # Sitting and lying bend the limbs further than the source's weights were painted for.
    shares = mix(shares, smoothed(shares, mean, 8), (vertices[:, :1] < 0.3) & (vertices[:, 2:] > 0.2))
    on_neck = bell(vertices, (0.19, 0, 0.53), (0.12, 1, 0.1))[:, None]
    shares = mix(shares, smoothed(shares, mean, 50), on_neck)
    shares = dict(zip(bones, smoothed(shares / shares.sum(axis=1, keepdims=True), mean, 1).T))
    in_open_mouth = source.openness(vertices, faces, vertex_normals(vertices, faces), 0.08)
    shut = (vertices - JAW_HINGE) @ turn(1, -_JAW_OPEN).T + JAW_HINGE
    vertices = mix(vertices, shut, shares["jaw"][:, None])
    x, y, z = vertices.T
    folded = np.stack([x, abs(y), z], axis=1)
    in_shut_mouth = source.openness(vertices, faces, vertex_normals(vertices, faces), 0.05)
    near_mouth = (x > 0.32) & (z > 0.61) & (z < 0.675) & (abs(y) < 0.045)
    masks = {
        "nose": ramp(length((folded - [0.463, 0, 0.669]) / [0.0185, 0.0175, 0.0155]), 1.12, 0.9),
        "nostril": bell(folded, (0.464, 0.0075, 0.667), (0.008, 0.005, 0.0045)),
        "mouth": near_mouth * ramp(in_shut_mouth, 0.15, 0.03) * ramp(in_open_mouth, 0.85, 0.6),
        "lips": near_mouth * (z < 0.655) * ramp(smoothed(in_shut_mouth, mean, 1), 0.75, 0.4),
        "eye_rim": ramp(length(folded - features.EYE_CENTRE), 0.0172, 0.0135),
    }
    skeleton = {name: (parent, joint) for name, (parent, joint, _) in bones.items()}
    return features.Feature(vertices, faces, shares, masks), skeleton


def add_feature_bones(skeleton):
    for side, sign in zip(SIDES, (1, -1)):
        parent = "head"
        for bone, along in zip(EAR, features.EAR_JOINTS):
            joint = features.EAR_BASE + along * features.EAR_LENGTH * features.EAR_AXIS
            skeleton[f"{side}_{bone}"] = (parent, joint * [1, sign, 1])
            parent = f"{side}_{bone}"
    for (bone, joint), parent in zip(features.TONGUE_JOINTS.items(), ("jaw", "tongue_1")):
        skeleton[bone] = (parent, np.array(joint))


def gather(pieces, table, names):
    """One column for each name, from every piece's weights or masks."""
    rows = [
        [np.broadcast_to(getattr(piece, table).get(name, 0.0), len(piece.vertices)) for name in names]
        for piece in pieces
    ]
    return np.hstack(rows).T.astype(float)


def bake(wheel):
    skin, skeleton = bake_skin(wheel)
    add_feature_bones(skeleton)
    left = [features.left_ear(), features.left_eye(), *features.left_teeth()]
    pieces = [skin, *left, *(piece.mirrored() for piece in left), features.tongue()]
    starts = np.cumsum([0] + [len(piece.vertices) for piece in pieces])
    vertices = np.concatenate([piece.vertices for piece in pieces])
    faces = np.concatenate([piece.faces + start for piece, start in zip(pieces, starts)]).astype(np.int32)
    bones, count = list(skeleton), len(vertices)
    joints = {name: joint for name, (_, joint) in skeleton.items()}
    weights = strongest(gather(pieces, "weights", bones), 7)
    mask_names = sorted({name for piece in pieces for name in piece.masks})
    masks = dict(zip(mask_names, gather(pieces, "masks", mask_names).T))

    # Joints follow the keys as points that belong wholly to their own bone.
    point_weights = np.vstack([weights, np.eye(len(bones))])
    point_masks = {name: np.pad(mask, (0, len(bones))) for name, mask in masks.items()}
    for side in SIDES:
        for bone, along in zip(EAR, features.EAR_JOINTS):
            row = count + bones.index(f"{side}_{bone}")
            point_masks["ear"][row], point_masks["ear_along"][row], point_masks["ear_around"][row] = 1, along, 0.735

    def share(*names):
        chosen = [any(f"_{name}_" in f"_{bone}_" for name in names) for bone in bones]
        return point_weights[:, chosen].sum(axis=1)

    mean = neighbour_mean(faces, count)
    normals = unit(smoothed(vertex_normals(vertices, faces), mean, 25))
    points = np.vstack([vertices, *joints.values()])
    keys = shape_keys(points, np.pad(normals, ((0, len(bones)), (0, 0))), share, point_masks, joints)
    for name in ("ear_width", "ear_roundness", "ear_flatness"):
        keys[name][count:] = 0
    for name in ("leg_length", "leg_thickness", "neck_length", "chest_width", "weight"):
        # These act on several parts at once, and would leave a crease where the parts meet.
        seams = ramp(vertices[:, 2:], 0.15, 0.25) * ramp(share("head", "jaw", "ear", "tongue")[:count, None], 0.9, 0.3)
        keys[name][:count] = mix(keys[name][:count], smoothed(keys[name][:count], mean, 8), seams)
    anchors, covers = tie_landmarks(vertices, lambda *names: share(*names)[:count], masks)
    del masks["ear_around"]
    vertices, masks = vertices.astype(np.float32), {name: mask.astype(np.float32) for name, mask in masks.items()}

    def carried_by(*endings):
        return sparse.csr_array(weights) @ np.array([bone.endswith(endings) for bone in bones], np.float32)

    regions = places.regions(vertices, carried_by, masks)
    np.savez_compressed(
        Path(__file__).with_name("dog.npz"),
        vertices=vertices,
        faces=faces,
        bones=bones,
        parents=[bones.index(parent) if parent else -1 for parent, _ in skeleton.values()],
        joints=points[count:],
        weights=weights,
        key_names=list(keys),
        keys=np.array(list(keys.values()), np.float32),
        anchors=np.pad(anchors, ((0, 0), (0, len(bones)))),
        covers=covers,
        comb=places.comb(vertices, faces, regions),
        **places.DIRECTIONS,
        **body_parts(vertices, carried_by, masks["ear"]),
        **named_places(regions, places.SITES, places.SLOPES),
    )
    print(f"{count} vertices, {len(faces)} faces, {len(bones)} bones, {len(keys)} keys")


if __name__ == "__main__":
    bake(sys.argv[1])
