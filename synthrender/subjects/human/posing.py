"""Standing poses, with the arms kept clear of the body."""

from functools import cache

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Choice, Option, Range, pick
from synthrender.scene.rig import Form, Pose
from synthrender.scene.timeline import Schedule
from synthrender.scene.vectors import Array, X, Y, Z, attitude, cross, dot, length, mix, ramp, reject, swing, turn, unit
from synthrender.subjects.human.anatomy import SIDES, human_rig
from synthrender.subjects.human.chart import arm_share, down_arm

_POSES = {"arms_down": 4, "on_hips": 2, "behind_back": 1.2, "raised": 1.4, "overhead": 1.4}
POSE_OPTIONS: list[Option] = [
    Choice("pose", _POSES, "how she holds her arms; a clip changes between them"),
    Range("twist", (-14, 14), "degrees that the shoulders turn against the hips", limits=(-25, 25), bell=2.5),
    Range("lean", (-6, 8), "degrees forwards", limits=(-10, 15), bell=2.5),
    Range("sway", (-6, 6), "degrees sideways", limits=(-10, 10), bell=2.5),
]
_SECONDS_PER_POSE, _CHANGE_SECONDS = 3, 1.8
_CLEARANCE = 0.005
_ROUNDS = 24
_REST_PALM = unit([-0.2, -0.65, -0.73])


@cache
def _probes() -> tuple[Array, Array, Array]:
    """Vertices of the left and right arms, clear of the armpit, and of all that they must not enter."""
    rig = human_rig()
    y, z = rig.vertices[:, 1], rig.vertices[:, 2]
    along = down_arm()
    arm = (arm_share() > 0.9) & (along > 0.15)
    obstacle = (arm_share() < 0.1) & (z > 0.55) & ~((z > 1.39) & (z < 1.5) & (rig.vertices[:, 0] > 0.07))

    def thinned(chosen: Array, spacing: float) -> Array:
        ids = np.flatnonzero(chosen)
        return ids[np.unique((rig.vertices[ids] // spacing).astype(int), axis=0, return_index=True)[1]]

    return thinned(arm & (y > 0), 0.018), thinned(arm & (y < 0), 0.018), thinned(obstacle, 0.014)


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

    def joints_for(self, rng: np.random.Generator, style: np.random.Generator, pose: str, hip: Array) -> Array:
        """`style` draws what both arms share, and `rng` how this one differs."""
        wobble, folded = rng.normal(0, 0.04, 3), style.random() < 0.5
        if pose == "on_hips":
            wrist = hip + np.array([-0.03, 0.05, 0.05]) + 0.15 * wobble
            upper, lower = self._reaching(wrist - self.shoulder, Y - style.uniform(0.2, 0.8) * X)
            return self._aimed(upper, lower - upper, _angle(upper, lower), ((0.8, -0.2, -0.55), -Y), 18)
        if pose == "behind_back":
            upper, lower = unit([-0.52, 0.22, -0.85] + wobble), unit([-0.12, -0.3, -0.85] + wobble)
            return self._aimed(upper, lower - upper, _angle(upper, lower), (lower, -X), 30)
        if pose == "raised":
            upper = np.array([0.12, 1, style.uniform(-0.3, 0.25)]) + wobble
            return self._aimed(upper, Z + 0.3 * X if folded else X, style.uniform(70, 100) if folded else 14, None, 8)
        if pose == "overhead":
            upper = np.array([0.2, style.uniform(0.45, 0.7), 0.9]) + wobble
            return self._aimed(
                upper, -Y - 0.25 * X, style.uniform(60, 80) if folded else style.uniform(15, 30), None, 15
            )
        upper = np.array([-0.04, style.uniform(0.12, 0.3), -1]) + wobble * [1, 0.5, 0]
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
        ids = _probes()[SIDES.index(self.side)]
        points, weights = self.form.vertices[ids], self.form.rig.weights[ids]
        joints = joints.copy()
        for _ in range(_ROUNDS):
            self.apply(joints, pose)
            turns, places = self.form.solve(pose)
            shifts = places - np.einsum("jab,jb->ja", turns, self.form.joints)
            posed = (
                np.einsum("vab,vb->va", (weights @ turns.reshape(-1, 9)).reshape(-1, 3, 3), points) + weights @ shifts
            )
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


class Stance:
    """The trunk and arms at this moment. The arms are still to be cleared of the final, dressed body."""

    def __init__(self, own: Draw, wall: Form) -> None:
        self.pose = _trunk(own, wall)
        self.arms = [Arm(wall, side) for side in SIDES]
        trunk = wall.posed(self.pose)
        names = own.once_per_clip(tuple(own.settings["pose"].items()), lambda: _poses(own))
        *steps, share = Schedule(len(names), own.duration, _CHANGE_SECONDS).at(own.time)
        own.note(pose=names[steps[int(share > 0.5)]])
        chest = wall.rig.bone("chest")
        self.joints = []
        for arm in self.arms:
            hip = trunk.landmarks[wall.rig.landmarks.names.index(f"{arm.side}_iliac_crest")]
            hip = (trunk.turns[chest].T @ (hip - trunk.joints[chest]) + wall.joints[chest]) * arm.mirror
            ends = [
                arm.joints_for(own.stream(f"{arm.side} arm {step}"), own.stream(f"arms {step}"), names[step], hip)
                for step in np.unique(steps)
            ]
            self.joints.append(mix(ends[0], ends[-1], share))
        left, right = (arm.apply(joints, self.pose) for arm, joints in zip(self.arms, self.joints))
        self.raised = left, right

    def cleared(self, form: Form, padding: Array) -> Pose:
        """`padding` is how far each vertex's clothes stand off it."""
        body, ids = form.posed(self.pose), _probes()[2]
        tree = KDTree((body.vertices + body.normals * padding[:, None])[ids], balanced_tree=False)
        for arm, joints in zip(self.arms, self.joints):
            arm.apply(arm.cleared(joints, self.pose, tree, body.normals[ids]), self.pose)
        return self.pose


def _poses(own: Draw) -> list[str]:
    rng = own.stream("poses")
    names = [own.options["pose"].draw(own.settings["pose"], own.stream("=pose"))]
    for _ in range(round(own.duration / _SECONDS_PER_POSE) - 1):
        name = pick(rng, own.settings["pose"])
        # The way to and from behind the back leads past the sides.
        names.append(
            "arms_down"
            if name != names[-1] and "behind_back" in (name, names[-1]) and "arms_down" not in (name, names[-1])
            else name
        )
    return names


def _trunk(own: Draw, form: Form) -> Pose:
    rng, rig, pose = own.stream("stance"), form.rig, form.rig.rest_pose()
    phases = rng.uniform(0, 7, 6)
    drift = np.sin(own.time * rng.uniform(0.5, 1.4, 6) + phases) - np.sin(phases)
    twist, lean, sway = np.array([own["twist"], own["lean"], own["sway"]]) + drift[:3] * [3, 1, 1]
    hip_drop = rng.normal(0, 1.5) - 0.3 * sway
    pose.turns[rig.bone("pelvis")] = turn(0, hip_drop)
    for name in ("waist", "ribs", "chest"):
        pose.turns[rig.bone(name)] = attitude(twist / 3, -lean / 3, (sway - hip_drop) / 3)
    head = rng.normal(0, [9, 4, 3]) + drift[3:] * [6, 2, 2] + [-0.5 * twist, lean + 2, -0.6 * sway]
    pose.turns[[rig.bone("neck"), rig.bone("head")]] = attitude(*head / 2)
    apart = mix(5, 1.5, rng.random())
    for side, sign in zip(SIDES, (1, -1)):
        pose.turns[rig.bone(f"{side}_hip")] = turn(0, -hip_drop - sign * apart)
        pose.turns[rig.bone(f"{side}_ankle")] = turn(0, sign * apart)
    return pose


def _rotation(degrees: Array) -> Array:
    return Rotation.from_rotvec(degrees, degrees=True).as_matrix()


def _angle(a: Array, b: Array) -> float:
    return float(np.degrees(np.arccos(np.clip(unit(a) @ unit(b), -1, 1))))


def _frame(along: Array, towards: Array) -> Array:
    along = unit(along)
    towards = unit(reject(np.asarray(towards, float), along))
    return np.column_stack([along, towards, cross(along, towards)])
