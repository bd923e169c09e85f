"""Places the spine."""

from functools import cache

import numpy as np

from synthrender.bodies.quadruped.anatomy import SIDES, SPINE
from synthrender.bodies.quadruped.body import TrunkPose
from synthrender.geometry.rig import Form, Rig
from synthrender.geometry.skinning import skinned
from synthrender.geometry.vectors import Array, attitude, mix, swing

ENDS = [0, 0, -1, -1]
"""The spine bone that each leg hangs from."""
_STEEPEST_SIT = np.sin(np.radians(50))
_SINK = 0.012
"""Flesh gives by this much where it lies on the ground."""


@cache
def _trunk_skin(rig: Rig) -> tuple[Array, Array]:
    """Some of its vertices, and their weights on the chest and the spine."""
    ids = np.flatnonzero(rig.carried_by("chest", *SPINE) > 0.55)[::3]
    weights = rig.weights[ids][:, [rig.bone(name) for name in ("chest", *SPINE)]].toarray()
    return ids, weights / weights.sum(axis=1, keepdims=True)


class Trunk:
    def __init__(self, form: Form, scale: float) -> None:
        rig = form.rig
        self.form, self.scale = form, scale
        self.bones = [rig.bone(name) for name in ("chest", *SPINE)]
        self.sockets = [rig.bone(f"{side}_{name}") for name in ("shoulder", "hip") for side in SIDES]
        self.leg_length = form.joints[self.sockets[0], 2]
        ids, self._weights = _trunk_skin(rig)
        self._rump = rig.regions["rump"][ids]
        self._skin = form.vertices[ids]
        # The sections at the ribs and at the loin, as ellipses.
        sections = [self._skin[self._weights[:, bones].sum(axis=1) > 0.5] for bones in ([0, 1], [3, 4])]
        self._half_widths = np.array([abs(section[:, 1]).max() for section in sections])
        self._standing = form.joints[self.sockets[::2], 2]
        self._hang = self._standing - [section[:, 2].min() for section in sections]
        self._hang[1] = max(0.8 * self._hang[1], 0.08 * scale)
        self._half_widths[1] = max(self._half_widths[1], form.joints[rig.bone("left_stifle"), 1] + 0.02 * scale)
        spine = form.joints[self.bones]
        front, rear = self._standing - 0.15 * self._hang
        self._cores = spine * [1, 1, 0] + np.outer(np.linspace(front, rear, 5), [0, 0, 1])
        self.core_radii = np.linspace(0.8 * self._half_widths[0], 0.56 * self._half_widths[1], 5)

    def place(self, pose: TrunkPose) -> tuple[Array, Array]:
        """World rotations and joint positions of the chest and spine."""
        shares = np.array([0, 0.2, 0.47, 0.75, 1])
        pitches = pose.arch * shares + pose.seated * np.array([0, 0, 0, 4, 13])
        rolls = mix(pose.chest_roll, pose.hip_roll, shares)
        turns = np.array([attitude(*angles) for angles in zip(pose.bend * shares, pitches, rolls)])
        rest = self.form.joints[self.bones]
        joints = np.vstack([np.zeros(3), np.einsum("jab,jb->ja", turns[:-1], np.diff(rest, axis=0)).cumsum(axis=0)])
        shoulders, hips = self.socket_positions(turns, joints).reshape(2, 2, 3).mean(axis=1)
        rolls = np.radians([pose.chest_roll, pose.hip_roll])
        lying = np.hypot(self._hang * np.cos(rolls), self._half_widths * np.sin(rolls)) - _SINK * self.scale
        heights = mix(lying, self._standing, np.array([pose.front, pose.rear])) + np.array(pose.rise) * self.leg_length
        placed = self._tilted(turns, joints, shoulders, hips, heights)
        if pose.seated:
            # Sitting tucks the pelvis under, and lowers the hips until the rump is on the ground.
            heights[1] -= pose.seated * (self._skin_heights(*placed)[self._rump].min() - 0.5 * _SINK * self.scale)
            # A short-backed animal bends its elbows rather than sit bolt upright.
            heights[0] = min(heights[0], heights[1] + _STEEPEST_SIT * np.linalg.norm(shoulders - hips))
            placed = self._tilted(turns, joints, shoulders, hips, heights)
        turns, joints = placed
        joints[:, 2] += max(-self._skin_heights(turns, joints).min() - 2 * _SINK * self.scale, 0)
        return turns, joints

    def _tilted(
        self, turns: Array, joints: Array, shoulders: Array, hips: Array, heights: Array
    ) -> tuple[Array, Array]:
        span = shoulders - hips
        climb = np.clip((heights[0] - heights[1]) / np.linalg.norm(span), -0.93, 0.93)
        tilt = swing(span, [*(span[:2] / np.linalg.norm(span[:2]) * np.sqrt(1 - climb**2)), climb])
        return tilt @ turns, (joints - shoulders) @ tilt.T + [0, 0, heights[0]]

    def _skin_heights(self, turns: Array, joints: Array) -> Array:
        return skinned(self._skin.astype(float), self._weights, self.form.joints[self.bones], turns, joints)[0][:, 2]

    def socket_positions(self, turns: Array, joints: Array) -> Array:
        """The shoulders and the hips."""
        return self.carry(self.form.joints[self.sockets], turns, joints)

    def carry(self, points: Array, turns: Array, joints: Array) -> Array:
        """Move one point for each leg with its end of the trunk."""
        return joints[ENDS] + np.einsum("jab,jb->ja", turns[ENDS], points - self.form.joints[self.bones][ENDS])

    def cores(self, turns: Array, joints: Array) -> Array:
        """The centres of balls inside the trunk, which limbs keep out of."""
        return joints + np.einsum("jab,jb->ja", turns, self._cores - self.form.joints[self.bones])
