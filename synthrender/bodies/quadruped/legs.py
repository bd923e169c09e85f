"""Finds the joint angles that put paws where they belong, within range, above the ground and clear of the body."""

from dataclasses import dataclass

import numpy as np

from synthrender.bodies.quadruped.anatomy import FORE, FORELEG, HIND, HIND_LEG, LEFTWARD, SIDES
from synthrender.bodies.quadruped.species import Species
from synthrender.bodies.quadruped.trunk import ENDS, Trunk
from synthrender.geometry.limbs import settle
from synthrender.geometry.vectors import Array, Z, cross, dot, length, mix, ramp, turn, unit

_FORE_PLAY, _HIND_PLAY = [(-50, 55), (-25, 45), (-28, 28)], [(-35, 45), (-35, 60), (-3, 3)]
"""Degrees of toe-out, spread and shoulder-blade swing."""
_MARGIN = 2
_OPENS_BACKWARDS = np.array([[-1, 1, -1]] * 2 + [[1, -1, 1]] * 2)
"""1 where opening a joint swings the bone below it towards the tail."""
_HAS_BLADE = np.array([[1], [1], [0], [0]])
_STIFFNESS = np.array([3, 2, 1.5, 1, 1, 1])
_BEADS = np.array([[3, 0, 0], [2, 1, 0], [1, 2, 0], [0, 3, 0], [0, 0, 3]]) / 3
"""Points along a lower leg, as blends of its three joints."""


@dataclass(frozen=True, eq=False)
class Wishes:
    """The fields of `LegPose`, with a row for each leg. Costs are weighed against one degree off `angles`."""

    angles: Array
    paws: Array
    """4×3 metres, from the ground under the shoulders."""
    planted: Array
    slope: Array
    bearing: Array
    limp: Array


class Legs:
    def __init__(self, species: Species, trunk: Trunk, thickness: float) -> None:
        self.trunk = trunk
        form, rig, scale = trunk.form, trunk.form.rig, trunk.scale
        # A hind leg has no shoulder blade, so its hip stands in twice.
        chains = [[f"{side}_{name}" for name in names] for names in (FORELEG, ("hip", *HIND_LEG)) for side in SIDES]
        self.bones = np.array([[rig.bone(name) for name in chain] for chain in chains])
        self.rest = form.joints[self.bones]
        self.scale = scale
        self._bones = np.diff(self.rest, axis=1)
        slopes = np.degrees(np.arctan2(self._bones[..., 2], self._bones[..., 0]))
        slopes[HIND, 0] = species.pelvis_slope - 180
        self._rest_angles = 180 - _OPENS_BACKWARDS * np.diff(slopes, axis=1)
        self.paw_height = self.rest[:, -1, 2]
        self._radii = np.repeat(species.limb_radii, 2, axis=0) * scale * (1 + 0.8 * thickness)
        fore, hind = ([species.joint_ranges[name] for name in names] for names in (FORELEG[1:4], HIND_LEG[:3]))
        self._ranges = np.repeat([_FORE_PLAY + fore, _HIND_PLAY + hind], 2, axis=0).astype(float)
        # Short legs stand as far apart as long ones, since the body is no narrower.
        self._paw_units = np.array([trunk.leg_length, species.leg_length * scale, trunk.leg_length])

    def paw_places(self, offsets: Array, resting_slope: Array, spine: Array, spine_joints: Array) -> Array:
        """From each `LegPose.paw` to metres."""
        homes, axes = self._paw_frames(resting_slope, spine, spine_joints)
        return homes + np.einsum("la,lab->lb", offsets * self._paw_units, axes)

    def paw_offsets(self, places: Array, resting_slope: Array, spine: Array, spine_joints: Array) -> Array:
        homes, axes = self._paw_frames(resting_slope, spine, spine_joints)
        return np.einsum("lab,lb->la", axes, places - homes) / self._paw_units

    def solve(self, wishes: Wishes, spine: Array, spine_joints: Array) -> tuple[Array, Array, Array]:
        """World rotations of each leg's four upper bones, where its toes end up, and its angles."""
        parents, roots = spine[ENDS], self.trunk.carry(self.rest[:, 0], spine, spine_joints)
        cores, core_radii = self.trunk.cores(spine, spine_joints), self.trunk.core_radii
        forward, yielding = cross(parents[:, :, 1], Z), (wishes.limp * (1 - wishes.planted))[:, None]
        # A folded leg has little slack in its joints, so it may settle a little beside its mark.
        sideways = 4 / (1 + 25 * wishes.limp)
        firmness = wishes.planted[:, None] ** 3 * np.column_stack([sideways, sideways, np.full(4, 10)])

        def costs(trials: Array) -> Array:
            joints = self._reach(trials, parents, roots)[1]
            terms = [(trials - wishes.angles) * _STIFFNESS, *self._placement(wishes, joints, forward, firmness)]
            if yielding.any():
                terms.append(self._crowding(joints, cores, core_radii) * yielding)
            return np.concatenate(terms, axis=-1)

        angles = settle(costs, wishes.angles, self._ranges[..., 0] + _MARGIN, self._ranges[..., 1] - _MARGIN)
        turns, joints = self._reach(angles, parents, roots)
        return turns, joints[:, -1], angles

    def _paw_frames(self, resting_slope: Array, spine: Array, spine_joints: Array) -> tuple[Array, Array]:
        """Where each paw would stand under its shoulder or hip, and the ways forwards, outwards and up from there."""
        homes = self.trunk.socket_positions(spine, spine_joints)
        homes[:, 2] = self.paw_height * mix(1, 0.55, ramp(resting_slope, 20, 80))
        forward = unit(cross(spine[ENDS, :, 1], Z))
        return homes, np.stack([forward, cross(Z, forward) * LEFTWARD[:, None], np.tile(Z, (4, 1))], axis=1)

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
