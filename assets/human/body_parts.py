"""Divides the human's skin into the parts of the `parts` layer."""

import numpy as np
from meshwork import baked_parts

from synthrender.bodies.human.anatomy import AREOLA_RING, BORDER_RING, SIDES, SPOKES
from synthrender.geometry.vectors import ramp


def body_parts(rig, ears):
    x, y, z = rig.vertices.T
    sides = {side: sign * y > 0 for side, sign in zip(SIDES, (1, -1))}
    head, chest = rig.carried_by("head"), rig.carried_by("chest", "clavicle")
    # The neck's bone ends above the throat, which runs down to the sternal notch.
    neckline = np.interp(x, [-0.03, 0.07], [1.345, 1.296]) + 11 * y**2
    throat = chest * ramp(z - neckline, -0.01, 0.01)
    shares = {
        "head": head * (1 - ears),
        **{f"{side}_ear": head * ears * on_side for side, on_side in sides.items()},
        "neck": rig.carried_by("neck") + throat,
        "trunk": rig.carried_by("pelvis", "waist", "ribs") + chest - throat + rig.carried_by("deltoid") / 2,
    }
    for side, tip in zip(SIDES, rig.fields["patch_starts"]):

        def carried(*bones, side=side):
            return rig.carried_by(*(f"{side}_{bone}" for bone in bones))

        breast, areola = (_within(ring, tip, len(rig.vertices)) for ring in (BORDER_RING, AREOLA_RING))
        shares["trunk"] = np.where(breast, 1 - breast, shares["trunk"])
        shares |= {
            f"{side}_breast": breast - areola,
            f"{side}_areola": areola,
            f"{side}_arm": (carried("shoulder", "elbow") + carried("deltoid") / 2) * (breast == 0),
            f"{side}_hand": carried("wrist", "fingers", "fingertips"),
            f"{side}_leg": carried("hip", "knee"),
            f"{side}_foot": carried("ankle"),
        }
    return baked_parts(shares)


def _within(ring, tip, count):
    """1 inside the ring and just over a half on it, so that the border runs through the ring's landmarks."""
    share, start = np.zeros(count), tip + 1 + ring * SPOKES
    share[tip:start], share[start : start + SPOKES] = 1, 0.5001
    return share
