"""A dog's gaits. Footfalls and duty are after Maes et al. 2008; the rest is set by eye."""

import numpy as np

from synthrender.sampling.dog.postures import POSTURES
from synthrender.sampling.quadruped.repertoire import Gait, Repertoire
from synthrender.sampling.quadruped.stance import Stance, each_leg

GAITS = {
    "walk": Gait((0.16, 0.67, 0, 0.5), 0.65, 0.66, 1.35, 0.1),
    "trot": Gait((0.5, 0.01, 0, 0.49), 0.41, 0.68, 2.1, 0.17),
    "pace": Gait((0.04, 0.55, 0, 0.5), 0.39, 0.62, 1.9, 0.13),
    "transverse_gallop": Gait((0.37, 0.66, 0, 0.2), 0.32, 0.74, 2.6, 0.25, leap=0.08, crouch=0.12),
    "rotary_gallop": Gait((0.24, 0.45, 0, 0.82), 0.27, 0.78, 3.0, 0.3, leap=0.12, crouch=0.14),
    "jump": Gait((0.72, 0.75, 0, 0.02), 0.2, 0.6, 1.25, 0.3, leap=0.75, crouch=0.14),
}


def _moving(rng: np.random.Generator, gait: Gait) -> Stance:
    paws = each_leg((-0.08, -0.015), (-0.14, 0.045))
    return Stance(front=1 - gait.crouch, rear=1 - 0.5 * gait.crouch, paws=paws, neck=rng.normal(-32, 9), alert=0.45)


REPERTOIRE = Repertoire(POSTURES, GAITS, _moving, on_the_spot=Gait(GAITS["walk"].footfalls, 0.7, 0, 1.6, 0.08))
