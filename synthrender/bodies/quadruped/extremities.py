"""Poses the neck, head, ears and tail. Each function returns world rotations for its bones."""

import numpy as np
from scipy.spatial.transform import Rotation

from synthrender.bodies.quadruped.anatomy import EAR, NECK, TAIL
from synthrender.bodies.quadruped.body import Shape
from synthrender.geometry.rig import Form
from synthrender.geometry.vectors import Array, X, Y, Z, attitude, cross, heading, length, mix, swing, turn, unit


def neck_and_head(form: Form, chest: Array, chest_joint: Array, neck: float, head: Array, floor: float) -> Array:
    """The neck drops no further than lets the head rest at the height `floor`."""
    rig = form.rig
    rest = form.joints[[rig.bone(name) for name in ("chest", *NECK, "head")]]
    face = attitude(*head)
    lowest = ((form.vertices[rig.regions["skull"]] - rest[-1]) @ face[2]).min()
    pitches = np.linspace(neck, max(neck, 0), 12)
    # The rig's neck rises steeply, so it twists about that line.
    twist = Rotation.from_rotvec(unit(rest[-1] - rest[1]) * 0.7 * head[2], degrees=True).as_matrix()
    goals = turn(2, 0.6 * head[0]) @ turn(1, -pitches) @ twist
    bends = Rotation.from_matrix(chest.T @ goals).as_rotvec()

    def turns_for(bend: Array) -> Array:
        shares = np.array([0, 0.5, 0.85, 1])[:, None]
        return chest @ Rotation.from_rotvec((bend[..., None, :] * shares).reshape(-1, 3)).as_matrix().reshape(
            -1, 4, 3, 3
        )

    heights = chest_joint[2] + np.einsum("pjb,jb->p", turns_for(bends)[:, :, 2], np.diff(rest, axis=0)) + lowest
    place = np.interp(floor, np.maximum.accumulate(heights) + np.arange(12) * 1e-9, np.arange(12))
    bend = np.array([np.interp(place, np.arange(12), column) for column in bends.T])
    return np.array([*turns_for(bend)[0, 1:], face])


def ear(form: Form, side: str, head: Array, shape: Shape, back: float, out: float) -> Array:
    """It is laid `back`, and flaps `out`, by so many degrees."""
    drop, fold = shape.ear_drop, shape.ear_fold
    mirror = np.diag([1, 1 if side == "left" else -1, 1])
    rest = form.joints[[form.rig.bone(f"{side}_{name}") for name in EAR]]
    axis = unit(mirror @ (rest[-1] - rest[0]))
    facing = unit(cross(cross(axis, form.rig.fields["ear_facing"]), axis))
    hinge = cross(axis, facing)
    # A hanging ear turns its opening outwards and then rolls over it, so that the opening faces the cheek.
    twist = Rotation.from_rotvec(axis * (36 * drop + 0.5 * back * (1 - drop)), degrees=True).as_matrix()
    base = turn(1, -back * (1 - 0.6 * drop)) @ turn(0, -shape.ear_spread * (1 - drop)) @ twist
    folds = drop * np.array([48, 62, 40, 8]) + (1 - drop) * fold * np.array([8, 28, 72, 35])
    turns = base @ Rotation.from_rotvec(np.outer(folds.cumsum(), hinge), degrees=True).as_matrix()
    down = mirror @ head.T @ -Z
    hanging = unit(np.array([down[0] + 0.08, max(down[1], 0) + 0.06 + np.sin(np.radians(out)), down[2]]))
    for bone, share in ((2, 0.45), (3, 0.85)):
        direction = turns[bone] @ axis
        turns[bone] = swing(direction, mix(direction, hanging, share * drop**2)) @ turns[bone]
    return head @ mirror @ turns @ mirror


def tail(
    form: Form, pelvis: Array, pelvis_joint: Array, lift: float, curl: float, wag: float, side: float, floor: float
) -> Array:
    rig = form.rig
    rest = form.joints[[rig.bone(name) for name in TAIL]]
    tip = rig.anchors[[rig.skeleton.names.index("tail_tip")], : len(form.vertices)] @ form.vertices
    bones = np.diff(rest, axis=0, append=tip)
    position = pelvis_joint + pelvis @ (rest[0] - form.joints[rig.bone("pelvis")])
    turns, current = [], pelvis
    for bone, along in zip(bones, np.linspace(0, 1, len(TAIL))):
        rise = mix(-25, lift, min(1, 0.55 + 3 * along)) + curl * along**1.2
        # A tight curl passes to one side of its own root.
        aside = np.sin(np.radians(wag)) * (0.4 + along) + np.sign(side) * 0.4 * along * min(curl / 200, 1) ** 2
        direction = pelvis @ unit(heading(180, rise) + aside * Y)
        least = np.clip((floor - position[2]) / length(bone), -1, 0.6)
        if direction[2] < least:
            behind = unit(pelvis @ (Z - X) * [1, 1, 0])
            level = unit(
                direction * [1, 1, 0] + (least - direction[2]) * (2 * behind + np.sign(side) * cross(behind, Z))
            )
            direction = level * np.sqrt(1 - least**2) + least * Z
        current = swing(current @ bone, direction) @ current
        turns.append(current)
        position = position + current @ bone
    return np.array(turns)
