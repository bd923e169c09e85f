"""The continuous space that every dog lives in. A breed is a region of it."""

from typing import NamedTuple


class Trait(NamedTuple):
    usual: float
    spread: float
    """The standard deviation within a breed."""
    low: float
    high: float
    meaning: str


SHAPE = {
    "size": Trait(0, 0.04, -0.75, 0.7, "overall scale; 0 stands 0.55 m at the withers, -0.5 half that"),
    "weight": Trait(0.2, 0.22, -0.5, 1.6, "skinny to fat"),
    "leg_length": Trait(-0.1, 0.04, -0.68, 0.35, "leg length"),
    "leg_thickness": Trait(0.3, 0.08, -0.15, 1.1, "bone and paw thickness"),
    "body_length": Trait(-0.1, 0.05, -0.4, 0.3, "length of the back"),
    "chest_width": Trait(0.2, 0.06, -0.15, 0.8, "chest and hip width"),
    "chest_depth": Trait(0.15, 0.2, -0.6, 1.2, "chest depth"),
    "belly": Trait(0.55, 0.2, -0.6, 1.4, "tucked up to level"),
    "neck_length": Trait(-0.25, 0.06, -0.65, 0.35, "neck length"),
    "neck_thickness": Trait(0.35, 0.1, -0.15, 1, "neck thickness"),
    "head_size": Trait(0.22, 0.05, -0.15, 0.8, "head size"),
    "skull_width": Trait(0.2, 0.04, -0.15, 0.55, "skull width"),
    "forehead": Trait(0.5, 0.15, -0.4, 1.4, "flat to domed, with a steep stop"),
    "muzzle_length": Trait(-0.15, 0.06, -0.9, 0.4, "muzzle length"),
    "muzzle_width": Trait(0.22, 0.07, -0.2, 0.8, "muzzle width"),
    "muzzle_depth": Trait(0.05, 0.05, -0.25, 0.4, "muzzle depth"),
    "jowls": Trait(0.5, 0.12, 0, 1.8, "how far the lips hang"),
    "nose_size": Trait(0.15, 0.05, -0.25, 0.5, "nose size"),
    "eye_size": Trait(0.05, 0.05, -0.2, 0.5, "eye size"),
    "ear_length": Trait(0, 0.08, -0.6, 1.5, "ear length"),
    "ear_width": Trait(0.2, 0.08, -0.3, 0.9, "ear width"),
    "ear_roundness": Trait(0.3, 0.12, 0, 1, "pointed to round"),
    "ear_flatness": Trait(0, 0.05, 0, 1, "cupped to flat"),
    "tail_length": Trait(-0.1, 0.07, -0.88, 0.3, "tail length; -0.8 is docked"),
    "tail_thickness": Trait(0.5, 0.15, 0, 1.5, "tail thickness"),
}
"""The rig's shape keys. At 0 each gives the Pharaoh Hound."""

CARRIAGE = {
    "ear_drop": Trait(0, 0.03, 0, 1, "erect (0) to hanging from the base (1)"),
    "ear_fold": Trait(0, 0.06, 0, 1, "how far the ear's upper half tips forward"),
    "ear_spread": Trait(0, 7, -20, 60, "degrees by which the ears lean outwards"),
    "tail_lift": Trait(-10, 22, -72, 100, "degrees of the tail's base above the line of the back"),
    "tail_curl": Trait(50, 25, -30, 400, "degrees through which the tail curls upwards"),
}

FUR = {
    "fur_length": Trait(0.009, 0, 0.004, 0.25, "on the body; this and the next six are metres at size 0"),
    "leg_fur": Trait(0.005, 0, 0.003, 0.12, "on the legs"),
    "head_fur": Trait(0.005, 0, 0.003, 0.14, "on the skull"),
    "beard": Trait(0.004, 0, 0.002, 0.14, "on the muzzle and brows"),
    "ear_fur": Trait(0.005, 0, 0.003, 0.16, "on the ears"),
    "tail_fur": Trait(0.012, 0, 0.004, 0.25, "on the tail"),
    "feathering": Trait(0, 0, 0, 0.15, "extra length on the chest, the belly and the backs of the legs"),
    "fur_lift": Trait(0.2, 0.03, 0.05, 1.5, "sleek to standing off"),
    "fur_droop": Trait(0.1, 0.03, 0, 2.5, "how much it hangs, which also parts it along the back"),
    "fur_curl": Trait(0, 0.01, 0, 1, "straight, wavy or curly"),
    "fur_clump": Trait(0.05, 0.05, 0, 0.9, "how far it gathers into locks"),
    "fur_mess": Trait(0.06, 0.02, 0, 0.8, "combed to tousled"),
    "sheen": Trait(0.6, 0.15, 0, 1, "matt to glossy"),
}
"""Lengths, which have no spread here, vary in proportion instead."""

TRAITS = SHAPE | CARRIAGE | FUR
