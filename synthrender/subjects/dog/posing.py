"""Turns one moment of a dog's motion into its posed body."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from synthrender.scene.rig import Body, Form, Pose
from synthrender.scene.vectors import Array, mix, ramp, turn
from synthrender.subjects.dog import extremities
from synthrender.subjects.dog.anatomy import EAR, NECK, SIDES, TAIL
from synthrender.subjects.dog.legs import Legs
from synthrender.subjects.dog.motion import Moment
from synthrender.subjects.dog.trunk import Trunk


@dataclass(frozen=True, eq=False)
class Expression:
    look: Array
    """The yaw, pitch and roll that the head takes when it is free to."""
    mouth: float
    """From shut (0) to panting (1)."""
    tongue: float
    ears_back: Array
    tail_lift: float
    tail_relaxed: float
    tail_side: float
    wag: float


class Poser:
    def __init__(self, form: Form, traits: Mapping[str, float]) -> None:
        self.form, self.traits, self.scale = form, traits, 1 + traits["size"]
        self.trunk = Trunk(form, self.scale)
        self.legs = Legs(self.trunk, traits["leg_thickness"])

    def body(self, moment: Moment, expression: Expression) -> Body:
        rig, stance, traits = self.form.rig, moment.stance, self.traits
        world = np.zeros((len(rig.bones), 3, 3))
        spine, joints = self.trunk.place(stance, moment.rise)
        world[self.trunk.bones] = spine
        self._place_legs(world, moment, spine, joints)

        look = stance.head + expression.look * stance.alert
        on_paws = 0.02 * self.scale * stance.limp[0]
        neck = extremities.neck_and_head(
            self.form, spine[0], joints[0], stance.neck + 0.25 * look[1] * stance.alert, look, on_paws
        )
        world[[rig.bone(name) for name in (*NECK, "head")]] = neck
        mouth = expression.mouth * min(1, 2.5 * stance.alert)
        tongue = expression.tongue * min(1, 2 * mouth)
        jaw = world[rig.bone("jaw")] = world[rig.bone("tongue_1")] = neck[-1] @ turn(1, 27 * mouth)
        world[rig.bone("tongue_2")] = jaw @ turn(1, 55 * tongue)
        for side, back in zip(SIDES, expression.ears_back):
            mood = np.array([back, 12 * (moment.bounce + abs(moment.bounce))])
            world[[rig.bone(f"{side}_{name}") for name in EAR]] = extremities.ear(
                self.form, side, neck[-1], traits, mood
            )
        # Only a tightly curled tail stays up when the dog sits or lies.
        slack = stance.tail_down * np.clip(1.6 - traits["tail_curl"] / 200, 0, 1)
        relaxed = expression.tail_relaxed * np.clip(2 - traits["tail_curl"] / 120, 0, 1)
        lift = mix(
            mix(np.clip(traits["tail_lift"] + expression.tail_lift, -72, 100), -76, relaxed * (1 - slack)), -15, slack
        )
        wag = expression.wag * (1 - 0.5 * slack) + slack * (35 * expression.tail_side - 0.3 * stance.hip_roll)
        carriage = (
            lift,
            traits["tail_curl"] * (1 - slack) * (1 - 0.7 * relaxed),
            wag,
            expression.tail_side,
            0.014 * self.scale,
        )
        world[[rig.bone(name) for name in TAIL]] = extremities.tail(self.form, spine[-1], joints[-1], *carriage)

        local = world[rig.parents].transpose(0, 2, 1) @ world
        local[0] = world[0]
        # The tongue is drawn in by shortening it, which suits any muzzle.
        local[rig.bone("tongue_1")] = np.diag([mix(0.5, 1, tongue), mix(0.7, 1, tongue), 1])
        shifts = np.zeros((len(rig.bones), 3))
        shifts[0] = joints[0] - self.form.joints[0]
        body = self.form.posed(Pose(local, shifts))
        vertices = body.vertices.copy()
        # Whatever lies on the ground flattens against it.
        vertices[:, 2] = np.maximum(vertices[:, 2], 3e-4)
        return replace(body, vertices=vertices)

    def _place_legs(self, world: Array, moment: Moment, spine: Array, joints: Array) -> None:
        legs = self.legs
        turns = legs.solve(moment.wishes, spine, joints)[0]
        for bone in range(4):
            world[legs.bones[:, bone]] = turns[:, bone]
        # A paw that bears weight lies flat; a free one carries on from its pastern.
        across = turns[:, -1, :, 1]
        flat = turn(2, np.degrees(np.arctan2(-across[:, 0], across[:, 1]))) @ turn(
            1, -0.3 * moment.stance.slope * ramp(moment.stance.slope, 20, 80)
        )
        loose = turns[:, -1] @ turn(1, 35 + 30 * moment.stance.limp)
        towards_flat = (
            Rotation.from_matrix(loose.transpose(0, 2, 1) @ flat).as_rotvec() * moment.wishes.bearing[:, None]
        )
        world[legs.bones[:, -1]] = loose @ Rotation.from_rotvec(towards_flat).as_matrix()
