"""Finds the joint angles that put paws where they belong, within range, above the ground and clear of the body."""

from dataclasses import dataclass

import numpy as np

from synthrender.scene.vectors import Array, cross, dot, length, turn
from synthrender.subjects.dog.anatomy import FORELEG, HIND_LEG, JOINT_RANGES, PELVIS_SLOPE, SIDES
from synthrender.subjects.dog.stances import FORE, HIND, LEFTWARD
from synthrender.subjects.dog.trunk import ENDS, Trunk

_RANGES = np.array(
    [[(-50, 55), (-25, 45), (-28, 28), *(JOINT_RANGES[name] for name in FORELEG[1:4])]] * 2
    + [[(-35, 45), (-35, 60), (-3, 3), *(JOINT_RANGES[name] for name in HIND_LEG[:3])]] * 2,
    float,
)
_MARGIN = 2
_OPENS_BACKWARDS = np.array([[-1, 1, -1]] * 2 + [[1, -1, 1]] * 2)
"""1 where opening a joint swings the bone below it towards the tail."""
_HAS_BLADE = np.array([[1], [1], [0], [0]])
_STIFFNESS = np.array([3, 2, 1.5, 1, 1, 1])
_BEADS = np.array([[3, 0, 0], [2, 1, 0], [1, 2, 0], [0, 3, 0], [0, 0, 3]]) / 3
"""Points along a lower leg, as blends of its three joints."""
_IDENTITY = np.eye(6)
_ROUNDS, _LARGEST_STEP, _PROBE = 32, 16, 0.01


@dataclass(frozen=True, eq=False)
class Wishes:
    """For each leg. Costs are weighed against one degree's departure from `angles`."""

    angles: Array
    paws: Array
    planted: Array
    slope: Array
    bearing: Array
    """1 while a paw bears weight, which holds its pastern to `slope`."""
    limp: Array


class Legs:
    def __init__(self, trunk: Trunk, thickness: float) -> None:
        self.trunk = trunk
        form, rig, scale = trunk.form, trunk.form.rig, trunk.scale
        # A hind leg has no shoulder blade, so its hip stands in twice.
        chains = [[f"{side}_{name}" for name in names] for names in (FORELEG, ("hip", *HIND_LEG)) for side in SIDES]
        self.bones = np.array([[rig.bone(name) for name in chain] for chain in chains])
        self.rest = form.joints[self.bones]
        self.scale = scale
        self._bones = np.diff(self.rest, axis=1)
        slopes = np.degrees(np.arctan2(self._bones[..., 2], self._bones[..., 0]))
        slopes[HIND, 0] = PELVIS_SLOPE - 180
        self._rest_angles = 180 - _OPENS_BACKWARDS * np.diff(slopes, axis=1)
        self.paw_height = self.rest[:, -1, 2]
        self._radii = (
            np.array([[0.028, 0.017, 0.015]] * 2 + [[0.035, 0.022, 0.016]] * 2) * scale * (1 + 0.8 * thickness)
        )

    def solve(self, wishes: Wishes, spine: Array, spine_joints: Array) -> tuple[Array, Array, Array]:
        """World rotations of each leg's four upper bones, where its toes end up, and its angles."""
        parents, roots = spine[ENDS], self.trunk.carry(self.rest[:, 0], spine, spine_joints)
        cores, core_radii = self.trunk.cores(spine, spine_joints), self.trunk.core_radii
        low, high = _RANGES[..., 0] + _MARGIN, _RANGES[..., 1] - _MARGIN
        angles = wishes.angles.clip(low, high)
        probes = np.vstack([np.zeros(6), _IDENTITY * _PROBE])[:, None]
        forward, yielding = cross(parents[:, :, 1], [0, 0, 1]), (wishes.limp * (1 - wishes.planted))[:, None]
        # A folded leg has little slack in its joints, so it may settle a little beside its mark.
        sideways = 4 / (1 + 25 * wishes.limp)
        firmness = wishes.planted[:, None] ** 3 * np.column_stack([sideways, sideways, np.full(4, 10)])
        for attempt in range(_ROUNDS):
            trials = angles + probes
            turns, joints = self._reach(trials, parents, roots)
            terms = [(trials - wishes.angles) * _STIFFNESS, *self._placement(wishes, joints, forward, firmness)]
            if yielding.any():
                terms.append(self._crowding(joints, cores, core_radii) * yielding)
            costs = np.concatenate(terms, axis=-1)
            slopes = (costs[1:] - costs[0]).swapaxes(0, 1) / _PROBE
            downhill = -np.einsum("lvc,lc->lv", slopes, costs[0])
            # An angle that presses against its limit sits this round out.
            free = ~(((angles <= low) & (downhill < 0)) | ((angles >= high) & (downhill > 0)))
            slopes *= free[..., None]
            damping = _IDENTITY * (3 + 300 * 0.7**attempt)
            step = np.linalg.solve(slopes @ slopes.transpose(0, 2, 1) + damping, (downhill * free)[..., None])[..., 0]
            limit = _LARGEST_STEP * 0.88**attempt
            if abs(step).max() < 0.1:
                break
            angles = (angles + step * limit / np.maximum(abs(step).max(axis=1, keepdims=True), limit)).clip(low, high)
        turns, joints = self._reach(angles, parents, roots)
        return turns, joints[:, -1], angles

    def _reach(self, angles: Array, parents: Array, roots: Array) -> tuple[Array, Array]:
        """The bones' rotations, and the positions of elbow or stifle, carpus or hock, and toes."""
        # The three lower joints share an axis, so their angles add up.
        bends = (_OPENS_BACKWARDS * (angles[..., 3:] - self._rest_angles)).cumsum(axis=-1)
        hinges = turn(1, np.concatenate([angles[..., 2:3] * _HAS_BLADE, bends], axis=-1))
        turns = np.empty((*angles.shape[:-1], 4, 3, 3))
        turns[..., 0, :, :] = blade = parents @ hinges[..., 0, :, :]
        upper = blade @ turn(0, angles[..., 1] * LEFTWARD) @ turn(2, angles[..., 0] * LEFTWARD)
        turns[..., 1:, :, :] = upper[..., None, :, :] @ hinges[..., 1:, :, :]
        steps = (turns @ self._bones[..., None])[..., 0]
        return turns, (roots[:, None] + steps.cumsum(axis=-2))[..., 1:, :]

    def _placement(self, wishes: Wishes, joints: Array, forward: Array, firmness: Array) -> list[Array]:
        millimetres = 1000 / self.scale
        miss = (joints[..., 2, :] - wishes.paws) * millimetres * firmness
        pastern = joints[..., 2, :] - joints[..., 1, :]
        slope = np.degrees(np.arctan2((pastern * forward).sum(axis=-1), -pastern[..., 2]))
        tilt = ((slope - wishes.slope + 180) % 360 - 180) * 1.5 * wishes.bearing
        height = (joints[..., 2] - self._radii) * millimetres
        # Rounding the corner keeps the solver from hopping across it.
        ground = -9 * np.logaddexp(0, -height / 3 - 1) + np.maximum(height, 0) * wishes.limp[:, None] * [0.3, 0.6, 0.9]
        return [miss, tilt[..., None], ground]

    def _crowding(self, joints: Array, cores: Array, core_radii: Array) -> Array:
        """How deep the lower legs are in the trunk, or in the other legs where those now stand.

        Only a limp leg gives way: a guided one would have to jump from one side of the obstacle to the other.
        """
        beads = _BEADS @ joints
        radii = self._radii[:, [0, 0, 1, 1, 2]]
        centres, sizes = np.vstack([*beads[0], cores]), np.concatenate([radii.ravel(), core_radii])
        squares = dot(beads, beads)[..., None] + dot(centres, centres) - 2 * beads @ centres.T
        depth = np.maximum(radii[..., None] + sizes - np.sqrt(abs(squares)), 0)
        for leg in range(4):
            depth[:, leg, :, 5 * leg : 5 * leg + 5] = 0
        # Elbows lie against the ribs by nature.
        depth[:, FORE, 0, 20:] = 0
        return length(depth) * 1200 / self.scale
