"""Puts a shaped quadruped into a pose."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from synthrender.bodies.quadruped import extremities
from synthrender.bodies.quadruped.anatomy import EAR, LEGS, NECK, SIDES, TAIL
from synthrender.bodies.quadruped.body import LegPose, QuadrupedPose, Shape
from synthrender.bodies.quadruped.legs import Legs, Wishes
from synthrender.bodies.quadruped.species import Species
from synthrender.bodies.quadruped.trunk import Trunk
from synthrender.geometry.rig import Pose, Posed
from synthrender.geometry.vectors import Array, mix, ramp, turn
from synthrender.limits import MAX_SUBJECTS

_ON_HEAD = ("skull", "forehead", "muzzle", "jowls", "nose", "eye", "ear")


class Poser:
    def __init__(self, species: Species, shape: Shape) -> None:
        self.species, self.shape, self.scale = species, shape, 1 + shape.size
        # Keys add up, so each is scaled by the sizes that apply to its part.
        keys = {
            name: getattr(shape, name) * self.scale * (1 + shape.head_size if name.startswith(_ON_HEAD) else 1)
            for name in species.rig().key_names
        }
        self.form = species.rig().shaped(keys | {"size": shape.size})
        self.trunk = Trunk(self.form, self.scale)
        self.legs = Legs(species, self.trunk, shape.leg_thickness)

    def posed(self, pose: QuadrupedPose) -> Posed:
        """It faces +x, with its shoulders over the origin."""
        rig = self.form.rig
        world = np.zeros((len(rig.bones), 3, 3))
        spine, joints = self.trunk.place(pose.trunk)
        world[self.trunk.bones] = spine
        self._place_legs(world, pose, spine, joints)
        self._place_head(world, pose, spine[0], joints[0])
        self._place_tail(world, pose, spine[-1], joints[-1])

        local = world[rig.parents].transpose(0, 2, 1) @ world
        local[0] = world[0]
        # The tongue is drawn in by shortening it, which suits any muzzle.
        local[rig.bone("tongue_1")] = np.diag([mix(0.5, 1, pose.head.tongue), mix(0.7, 1, pose.head.tongue), 1])
        shifts = np.zeros((len(rig.bones), 3))
        shifts[0] = joints[0] - self.form.joints[0]
        posed = self.form.posed(Pose(local, shifts))
        # Whatever lies on the ground flattens against it.
        return replace(posed, vertices=np.maximum(posed.vertices, np.array([-np.inf, -np.inf, 3e-4], np.float32)))

    def _place_legs(self, world: Array, pose: QuadrupedPose, spine: Array, joints: Array) -> None:
        legs = self.legs
        each = {
            name: np.array([getattr(getattr(pose, leg), name) for leg in LEGS]) for name in LegPose.__struct_fields__
        }
        resting, bearing, limp = each["resting_slope"], each["bearing"], each["limp"]
        paws = legs.paw_places(each["paw"], resting, spine, joints)
        wishes = Wishes(each["angles"], paws, each["planted"], each["slope"], bearing, limp * pose.settling)
        turns = legs.solve(wishes, spine, joints)[0]
        for bone in range(4):
            world[legs.bones[:, bone]] = turns[:, bone]
        # A paw that bears weight lies flat; a free one carries on from its pastern.
        across = turns[:, -1, :, 1]
        flat = turn(2, np.degrees(np.arctan2(-across[:, 0], across[:, 1]))) @ turn(
            1, -0.3 * resting * ramp(resting, 20, 80)
        )
        loose = turns[:, -1] @ turn(1, 35 + 30 * limp)
        towards_flat = Rotation.from_matrix(loose.transpose(0, 2, 1) @ flat).as_rotvec() * bearing[:, None]
        world[legs.bones[:, -1]] = loose @ Rotation.from_rotvec(towards_flat).as_matrix()

    def _place_head(self, world: Array, pose: QuadrupedPose, chest: Array, chest_joint: Array) -> None:
        rig, head = self.form.rig, pose.head
        look, on_paws = (
            np.array([head.head_turn, head.head_pitch, head.head_tilt]),
            0.02 * self.scale * pose.left_fore.limp,
        )
        neck = extremities.neck_and_head(self.form, chest, chest_joint, head.neck, look, on_paws)
        world[[rig.bone(name) for name in (*NECK, "head")]] = neck
        jaw = world[rig.bone("jaw")] = world[rig.bone("tongue_1")] = neck[-1] @ turn(1, 27 * head.mouth)
        world[rig.bone("tongue_2")] = jaw @ turn(1, 55 * head.tongue)
        for side, back in zip(SIDES, head.ears_back):
            ear = extremities.ear(self.form, side, neck[-1], self.shape, back, head.ears_out)
            world[[rig.bone(f"{side}_{name}") for name in EAR]] = ear

    def _place_tail(self, world: Array, pose: QuadrupedPose, pelvis: Array, pelvis_joint: Array) -> None:
        tail, shape = pose.tail, self.shape
        # Only a tightly curled tail stays up when the animal sits or lies.
        slack = tail.tail_down * np.clip(1.6 - shape.tail_curl / 200, 0, 1)
        relaxed = tail.tail_relaxed * np.clip(2 - shape.tail_curl / 120, 0, 1)
        carried = np.clip(shape.tail_lift + tail.tail_raised, -72, 100)
        world[[self.form.rig.bone(name) for name in TAIL]] = extremities.tail(
            self.form,
            pelvis,
            pelvis_joint,
            lift=mix(mix(carried, -76, relaxed * (1 - slack)), -15, slack),
            curl=shape.tail_curl * (1 - slack) * (1 - 0.7 * relaxed),
            wag=tail.wag * (1 - 0.5 * slack) + slack * (35 * tail.tail_side - 0.3 * pose.trunk.hip_roll),
            side=tail.tail_side,
            floor=0.014 * self.scale,
        )


poser_for = lru_cache(MAX_SUBJECTS)(Poser)
"""Drawing a pose and building it need the same one."""
