"""One arm: its joints for each named pose, kept clear of the body."""

from functools import cache

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from synthrender.bodies.human.anatomy import SIDES, human_rig, region
from synthrender.bodies.human.body import ArmPose, ArmStyle
from synthrender.geometry.rig import Form, Pose
from synthrender.geometry.skinning import skinned
from synthrender.geometry.vectors import Array, X, Y, Z, cross, dot, length, mix, ramp, reject, swing, turn, unit
from synthrender.scene.body import Seed

_CLEARANCE = 0.005
_ROUNDS = 24
_REST_PALM = unit([-0.2, -0.65, -0.73])


@cache
def probes(name: str, spacing: float) -> Array:
    """Vertices of a region, about `spacing` metres apart."""
    ids = np.flatnonzero(region(name))
    return ids[np.unique((human_rig().vertices[ids] // spacing).astype(int), axis=0, return_index=True)[1]]


class Arm:
    """Worked out as a left arm in the chest's axes. Its joints are one vector, so that poses blend:

    the upper arm's rotation (3), the elbow's bend, the forearm's twist, the wrist's rotation (3), the fingers' curl.
    """

    def __init__(self, form: Form, side: str) -> None:
        self.form, self.side = form, side
        self.mirror = np.array([1, 1 - 2 * SIDES.index(side), 1])
        names = ("clavicle", "deltoid", "shoulder", "elbow", "wrist", "fingers", "fingertips")
        self.bones = [form.rig.bone(f"{side}_{name}") for name in names]
        _, _, self.shoulder, elbow, wrist, knuckle, _ = form.joints[self.bones] * self.mirror
        self.upper, self.lower, self.hand = elbow - self.shoulder, wrist - elbow, unit(knuckle - wrist)
        self.hinge = unit(cross(self.upper, self.lower))
        self.rest_bend = _angle(self.upper, self.lower)

    def joints_for(self, pose: ArmPose, style: ArmStyle, seed: Seed, hip: Array) -> Array:
        """Both arms share the `style`, and `seed` decides how this one differs."""
        rng = seed.stream(f"{self.side} arm {style.variation}")
        wobble, folded = rng.normal(0, 0.04, 3), style.folded
        if pose == "on_hips":
            wrist = hip + np.array([-0.03, 0.05, 0.05]) + 0.15 * wobble
            upper, lower = self._reaching(wrist - self.shoulder, Y - mix(0.2, 0.8, style.spread) * X)
            return self._aimed(upper, lower - upper, _angle(upper, lower), ((0.8, -0.2, -0.55), -Y), 18)
        if pose == "behind_back":
            upper, lower = unit([-0.52, 0.22, -0.85] + wobble), unit([-0.12, -0.3, -0.85] + wobble)
            return self._aimed(upper, lower - upper, _angle(upper, lower), (lower, -X), 30)
        if pose == "raised":
            upper = np.array([0.12, 1, mix(-0.3, 0.25, style.spread)]) + wobble
            return self._aimed(upper, Z + 0.3 * X if folded else X, mix(70, 100, style.bend) if folded else 14, None, 8)
        if pose == "overhead":
            upper = np.array([0.2, mix(0.45, 0.7, style.spread), 0.9]) + wobble
            bend = mix(60, 80, style.bend) if folded else mix(15, 30, style.bend)
            return self._aimed(upper, -Y - 0.25 * X, bend, None, 15)
        upper = np.array([-0.04, mix(0.12, 0.3, style.spread), -1]) + wobble * [1, 0.5, 0]
        return self._aimed(upper, X - 0.15 * Y, rng.uniform(10, 22), None, rng.uniform(5, 22))

    def apply(self, joints: Array, pose: Pose) -> float:
        """Write the arm into the pose, and return how high it is raised, from 0 to 1."""
        upper = _rotation(joints[:3])
        raised = float(ramp((upper @ unit(self.upper))[2], -0.75, 0.95))
        # The shoulder girdle does a third of the lifting.
        clavicle = turn(0, 29 * raised - 2) @ turn(2, -14 * min((upper @ unit(self.upper))[0], 0))
        shoulder = clavicle.T @ upper
        halfway = _rotation(Rotation.from_matrix(shoulder).as_rotvec(degrees=True) / 2)
        elbow = _rotation(self.hinge * (joints[3] - self.rest_bend)) @ _rotation(unit(self.lower) * joints[4])
        curl = _rotation(unit(cross(self.hand, _REST_PALM)) * joints[8])
        turns = np.array([clavicle, halfway, shoulder, elbow, _rotation(joints[5:8]), curl, curl])
        pose.turns[self.bones] = turns * np.outer(self.mirror, self.mirror)
        return raised

    def cleared(self, joints: Array, pose: Pose, tree: KDTree, normals: Array) -> Array:
        """Swing the arm out of whatever it is in."""
        ids = probes(f"{self.side}_free_arm", 0.018)
        points, weights = self.form.vertices[ids].astype(float), self.form.rig.weights[ids]
        joints = joints.copy()
        for _ in range(_ROUNDS):
            self.apply(joints, pose)
            turns, places = self.form.solve(pose)
            posed, _ = skinned(points, weights, self.form.joints, turns, places)
            distances, near = tree.query(posed, distance_upper_bound=0.09)
            close = np.flatnonzero(distances < np.inf)
            outward, posed = normals[near[close]], posed[close]
            height = dot(posed - tree.data[near[close]], outward)
            # Beside an edge of the obstacle, a point is behind its plane without being inside it.
            depth = (_CLEARANCE - height).clip(0) * ramp(distances[close] + 1.2 * np.minimum(height, 0), 0.025, 0.012)
            if not len(depth) or depth.max() < 0.001:
                break
            # The turn about the shoulder that lifts the deepest points out.
            levers = cross(posed - places[self.bones[2]], outward)
            axis = unit((levers * depth[:, None] ** 3).sum(axis=0))
            degrees = min(np.degrees(depth.max() / max(levers[depth.argmax()] @ axis, 0.2)), 3)
            axis = turns[self.form.rig.bone("chest")].T @ axis * self.mirror * self.mirror[1]
            joints[:3] = Rotation.from_matrix(_rotation(axis * degrees) @ _rotation(joints[:3])).as_rotvec(degrees=True)
        return joints

    def _reaching(self, target: Array, pole: Array) -> tuple[Array, Array]:
        a, b = length(self.upper), length(self.lower)
        reach = min(length(target), 0.97 * (a + b))
        along = (a**2 - b**2 + reach**2) / (2 * reach)
        elbow = unit(target) * along + unit(reject(pole, unit(target))) * np.sqrt(a**2 - along**2)
        return unit(elbow), unit(unit(target) * reach - elbow)

    def _aimed(self, upper: Array, towards: Array, bend: float, hand: tuple | None, curl: float) -> Array:
        shoulder = _frame(upper, towards) @ _frame(self.upper, self.lower).T
        twist, wrist = 0.0, np.zeros(3)
        if hand:
            forearm = shoulder @ _rotation(self.hinge * (bend - self.rest_bend))
            wanted = forearm.T @ _frame(*hand) @ _frame(self.hand, _REST_PALM).T
            axis = unit(self.lower)
            twist = 0.5 * Rotation.from_matrix(swing(wanted @ axis, axis) @ wanted).as_rotvec(degrees=True) @ axis
            wrist = Rotation.from_matrix(_rotation(axis * twist).T @ wanted).as_rotvec(degrees=True)
        return np.array([*Rotation.from_matrix(shoulder).as_rotvec(degrees=True), bend, twist, *wrist, curl])


def _rotation(degrees: Array) -> Array:
    return Rotation.from_rotvec(degrees, degrees=True).as_matrix()


def _angle(a: Array, b: Array) -> float:
    return float(np.degrees(np.arccos(np.clip(unit(a) @ unit(b), -1, 1))))


def _frame(along: Array, towards: Array) -> Array:
    along = unit(along)
    towards = unit(reject(np.asarray(towards, float), along))
    return np.column_stack([along, towards, cross(along, towards)])
