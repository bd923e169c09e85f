"""Turns a posture's controls into the bones' pose."""

from scipy.spatial import KDTree

from synthrender.bodies.human.anatomy import SIDES
from synthrender.bodies.human.arms import Arm, probes
from synthrender.bodies.human.body import HumanBody, Posture
from synthrender.geometry.rig import Form, Pose
from synthrender.geometry.vectors import Array, attitude, mix, turn


class Standing:
    """The trunk and arms at this moment. The arms are still to be cleared of the final, dressed body."""

    def __init__(self, body: HumanBody, wall: Form) -> None:
        posture = body.pose
        self.pose = _trunk(posture, wall)
        self.arms = [Arm(wall, side) for side in SIDES]
        trunk, chest = wall.posed(self.pose), wall.rig.bone("chest")
        self.joints = []
        for arm in self.arms:
            hip = trunk.landmarks[wall.rig.skeleton.names.index(f"{arm.side}_iliac_crest")]
            hip = (trunk.turns[chest].T @ (hip - trunk.joints[chest]) + wall.joints[chest]) * arm.mirror
            joints = arm.joints_for(posture.arms, posture.arm_style, body.clip_seed, hip)
            if posture.arm_change:
                coming = arm.joints_for(posture.next_arms, posture.next_arm_style, body.clip_seed, hip)
                joints = mix(joints, coming, posture.arm_change)
            self.joints.append(joints)
        left, right = (arm.apply(joints, self.pose) for arm, joints in zip(self.arms, self.joints))
        self.raised = left, right

    def cleared(self, form: Form, padding: Array) -> Pose:
        """`padding` is how many metres each vertex's clothes stand off it."""
        posed, ids = form.posed(self.pose), probes("arm_obstacle", 0.014)
        tree = KDTree((posed.vertices + posed.normals * padding[:, None])[ids], balanced_tree=False)
        for arm, joints in zip(self.arms, self.joints):
            arm.apply(arm.cleared(joints, self.pose, tree, posed.normals[ids]), self.pose)
        return self.pose


def _trunk(posture: Posture, form: Form) -> Pose:
    rig, pose = form.rig, form.rig.rest_pose()
    twist, lean, sway = posture.twist, posture.lean, posture.sway
    hip_drop = posture.hip_drop - 0.3 * sway
    pose.turns[rig.bone("pelvis")] = turn(0, hip_drop)
    for name in ("waist", "ribs", "chest"):
        pose.turns[rig.bone(name)] = attitude(twist / 3, -lean / 3, (sway - hip_drop) / 3)
    # The head undoes much of what the trunk does.
    head = posture.head_turn - 0.5 * twist, posture.head_pitch + lean + 2, posture.head_tilt - 0.6 * sway
    pose.turns[[rig.bone("neck"), rig.bone("head")]] = attitude(*(angle / 2 for angle in head))
    inward = mix(5, 1.5, posture.feet_apart)
    for side, sign in zip(SIDES, (1, -1)):
        pose.turns[rig.bone(f"{side}_hip")] = turn(0, -hip_drop - sign * inward)
        pose.turns[rig.bone(f"{side}_ankle")] = turn(0, sign * inward)
    return pose
