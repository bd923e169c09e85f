"""Draws how she stands, and how that changes through a clip."""

import numpy as np

from synthrender.bodies.human.body import ArmPose, ArmStyle, Posture
from synthrender.geometry.chance import pick
from synthrender.geometry.timeline import Schedule, sway
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Choice, Option, Range
from synthrender.scene.data import traits_of

_ARM_POSES = {"arms_down": 4, "on_hips": 2, "behind_back": 1.2, "raised": 1.4, "overhead": 1.4}
POSTURE_OPTIONS: list[Option] = [
    Choice("pose", _ARM_POSES, "how she holds her arms; a clip changes between them"),
    Range("twist", (-14, 14), "degrees that the shoulders turn against the hips", limits=(-25, 25), bell=2.5),
    Range("lean", (-6, 8), "degrees forwards", limits=(-10, 15), bell=2.5),
    Range("sway", (-6, 6), "degrees sideways", limits=(-10, 10), bell=2.5),
]
_SECONDS_PER_POSE, _CHANGE_SECONDS = 3, 1.8
_DRIFTS = {"twist": 3, "lean": 1, "sway": 1, "head_turn": 6, "head_pitch": 2, "head_tilt": 2}
"""Half the most degrees that each wanders by in a clip."""
_CONTROLS = traits_of(Posture)


def posture(own: Draw) -> Posture:
    names = own.once_per_clip(tuple(own.settings["pose"].items()), lambda: _arm_poses(own))
    leaving, taking, share = Schedule(len(names), own.duration, _CHANGE_SECONDS).at(own.time)
    own.note(pose=names[taking if share > 0.5 else leaving])
    if share == 1:
        leaving, share = taking, 0
    controls = _controls(own) | {"arm_change": float(share)}
    return Posture(
        **{name: min(max(controls[name], low), high) for name, (low, high, _) in _CONTROLS.items()},
        arms=names[leaving],
        arm_style=_arm_style(own, int(leaving)),
        next_arms=names[taking],
        next_arm_style=_arm_style(own, int(taking)),
    )


def _controls(own: Draw) -> dict[str, float]:
    rng = own.stream("stance")
    phases = rng.uniform(0, 7, len(_DRIFTS))
    swings = sway(own.time, rng.uniform(0.5, 1.4, len(_DRIFTS)), phases)
    controls = {name: own[name] for name in ("twist", "lean", "sway")}
    for name, spread in {"hip_drop": 1.5, "head_turn": 9, "head_pitch": 4, "head_tilt": 3}.items():
        controls[name] = rng.normal(0, spread)
    for (name, reach), swing in zip(_DRIFTS.items(), swings):
        controls[name] += swing * reach
    controls["gaze_turn"], controls["gaze_pitch"] = own.stream("gaze").normal(0, np.array([6, 2]))
    return controls | {"feet_apart": rng.random(), "smile": 0.55 * own.stream("face").random()}


def _arm_style(own: Draw, step: int) -> ArmStyle:
    fold, spread, bend = own.stream(f"arms {step}").random(3).tolist()
    return ArmStyle(spread, bend, folded=fold < 0.5, variation=step)


def _arm_poses(own: Draw) -> list[ArmPose]:
    rng = own.stream("poses")
    names = [own.options["pose"].draw(own.settings["pose"], own.stream("=pose"))]
    for _ in range(round(own.duration / _SECONDS_PER_POSE) - 1):
        name = pick(rng, own.settings["pose"])
        # The way to and from behind the back leads past the sides.
        both = {name, names[-1]}
        names.append("arms_down" if len(both) == 2 and "behind_back" in both and "arms_down" not in both else name)
    return names
