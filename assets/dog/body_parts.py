"""Divides the dog's skin into the parts of the `parts` layer."""

import numpy as np
from meshwork import baked_parts

from synthrender.bodies.quadruped.anatomy import FORELEG, HIND_LEG, NECK, SIDES, SPINE, TAIL
from synthrender.geometry.vectors import bell, ramp

_TRICEPS = (0.15, 0.085, 0.36), (0.06, 0.04, 0.08)


def body_parts(points, carried_by, ear):
    folded = np.column_stack([points[:, 0], abs(points[:, 1]), points[:, 2]])
    # The shoulder blade lies flat on the ribs and counts as trunk, but the muscle behind the arm does not.
    triceps = carried_by("chest", FORELEG[0]) * ramp(bell(folded, *_TRICEPS), 0.25, 0.5)
    shares = {
        "head": carried_by("head", "jaw", "tongue_1", "tongue_2"),
        **dict.fromkeys((f"{side}_ear" for side in SIDES), 0),
        "neck": carried_by(*NECK),
        "trunk": carried_by("chest", *SPINE, FORELEG[0]) - triceps,
        "tail": carried_by(*TAIL),
    }
    sides = {side: sign * points[:, 1] > 0 for side, sign in zip(SIDES, (1, -1))}
    for side, on_side in sides.items():
        for end, bones in (("front", FORELEG[1:]), ("rear", HIND_LEG)):
            upper, *lower, toes = (f"{side}_{bone}" for bone in bones)
            own = {"upper_leg": carried_by(upper), "lower_leg": carried_by(*lower), "paw": carried_by(toes)}
            shares |= {f"{side}_{end}_{name}": share for name, share in own.items()}
        shares[f"{side}_front_upper_leg"] += triceps * on_side
    shares = {name: share * (1 - ear) for name, share in shares.items()}
    shares |= {f"{side}_ear": ear * on_side for side, on_side in sides.items()}
    return baked_parts(shares | {"collar": np.zeros(len(points))})
