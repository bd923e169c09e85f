"""Flattens the body into one sheet, in metres, for skin marks and fabrics: trunk in the middle, arms beside."""

from functools import cache

import numpy as np

from synthrender.bodies.human.anatomy import azimuth, human_rig, level, region
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array, X, cross, dot, ramp, unit

CORNER, EXTENT = np.array([-0.68, 0.82]), np.array([1.36, 0.9])
_TRUNK_RADIUS, _ARM_RADIUS = 0.125, 0.042
_LEG_RADIUS = 0.075
_LIMB_COLUMN, _ARM_TOP = 0.535, 1.6
"""Where the limbs are laid on the sheet."""


@cache
def down_arm() -> Array:
    return along_arm(human_rig(), human_rig().vertices)[0]


def along_arm(rig: Rig, points: Array) -> tuple[Array, Array]:
    """For unshaped points: metres down the arm from the shoulder, and radians round it, with the seam underneath."""
    shoulder, elbow, wrist = (rig.joints[rig.bone(f"left_{name}")] for name in ("shoulder", "elbow", "wrist"))
    upper, lower = unit(elbow - shoulder), unit(wrist - elbow)
    offsets = np.stack([points[..., 0], abs(points[..., 1]), points[..., 2]], axis=-1) - elbow
    bend = ramp(offsets @ (upper + lower), -0.09, 0.09)[..., None]
    axis = unit(upper + bend * (lower - upper))
    top = unit(cross(X, upper))
    return dot(offsets, axis) + np.linalg.norm(elbow - shoulder), np.arctan2(
        dot(offsets, cross(axis, top)), offsets @ top
    )


def on_trunk_chart(points: Array) -> Array:
    rig = human_rig()
    axis_x = rig.sites["trunk_axis"].centre[0]
    radius = np.hypot(points[..., 0] - axis_x, points[..., 1])
    # Shoulders are nearly level, so distance across them counts as height.
    across = 0.7 * (0.13 - radius).clip(-0.05, 0.08) * rig.slopes["yoke"].at(points)
    return np.stack([azimuth(points, axis_x) * _TRUNK_RADIUS, points[..., 2] + across], axis=-1)


def unwrap(points: Array, faces: Array, on_arm: Array) -> Array:
    """F×3 chart places for the faces of unshaped points, given which faces belong to an arm."""
    rig, corners = human_rig(), faces.T
    axis, ankle, thigh = (rig.sites[name].centre for name in ("trunk_axis", "ankle", "thigh_top"))
    sign, height = np.sign(points[:, 1] + 1e-9).take(corners[0]), points[:, 2].take(corners)

    def joined(angles: Array) -> Array:
        angles = angles.take(corners)
        return angles - 2 * np.pi * np.round((angles - angles[0]) / (2 * np.pi))

    trunk = joined(azimuth(points, axis[0])) * _TRUNK_RADIUS, on_trunk_chart(points)[:, 1].take(corners)
    along, around = along_arm(rig, points)
    arm = sign * (_LIMB_COLUMN + _ARM_RADIUS * joined(around)), _ARM_TOP - along.take(corners)
    leg_axis = np.interp(points[:, 2], [ankle[2], thigh[2]], [ankle[1], thigh[1]])
    around = np.arctan2(points[:, 0] - thigh[0], abs(points[:, 1]) - leg_axis)
    leg = sign * (_LIMB_COLUMN + 0.6 * _LEG_RADIUS * joined(around)), height
    return np.where(on_arm, arm, np.where(height.max(axis=0) < level("crotch"), leg, trunk)).T


@cache
def skin_uv() -> Array:
    rig = human_rig()
    return ((unwrap(rig.vertices, rig.faces, region("arm")[rig.faces].mean(axis=1) > 0.5) - CORNER) / EXTENT).astype(
        np.float32
    )
