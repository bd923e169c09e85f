"""The lines of breast surgery: where a surgeon draws, and where scars remain.

Each is N×2 places on the chart. `rings` are one breast's, as rings × spokes × 2.
"""

import numpy as np

from synthrender.bodies.human.anatomy import (
    AREOLA_RING,
    BORDER_RING,
    LATERAL_SPOKE,
    LOWER_SPOKE,
    MEDIAL_SPOKE,
    POLE_RING,
    UPPER_SPOKE,
    level,
)
from synthrender.bodies.human.body import Surgery
from synthrender.geometry.chance import pick
from synthrender.geometry.vectors import Array

_OUTSIDE_AREOLA = AREOLA_RING + 1


def scars(rng: np.random.Generator, rings: Array, surgery: Surgery) -> list[Array]:
    periareolar = np.vstack([rings[_OUTSIDE_AREOLA], rings[_OUTSIDE_AREOLA, :1]])
    under_areola = periareolar[LOWER_SPOKE - 10 : LOWER_SPOKE + 11]
    inframammary = rings[BORDER_RING - 1, LOWER_SPOKE - 2 : LOWER_SPOKE + 5]
    vertical = rings[_OUTSIDE_AREOLA:, LOWER_SPOKE]
    along_fold = rings[BORDER_RING, LOWER_SPOKE - 9 : LOWER_SPOKE + 11]
    transverse = [rings[_OUTSIDE_AREOLA:, LATERAL_SPOKE + 2], rings[_OUTSIDE_AREOLA:-2, MEDIAL_SPOKE + 2]]
    return {
        "none": [],
        "implants": [pick(rng, [inframammary, under_areola])],
        "reduction": [periareolar, vertical, along_fold],
        "mastectomy": transverse,
        "reconstruction": [*transverse, periareolar],
    }[surgery]


def midline(rng: np.random.Generator) -> Array:
    """From the throat to somewhere above the navel."""
    return np.linspace((0, level("sternal_notch") + 0.03), (0, level("waist") + rng.uniform(-0.04, 0.08)), 24)


def fold(rings: Array) -> Array:
    return rings[BORDER_RING, MEDIAL_SPOKE + 1 :]


def meridian(rings: Array) -> Array:
    """From the collarbone down to the areola."""
    return np.linspace((rings[0, 0, 0], level("sternal_notch") + 0.02), rings[_OUTSIDE_AREOLA + 1, UPPER_SPOKE], 14)


def upper_border(rings: Array) -> Array:
    return rings[BORDER_RING, LATERAL_SPOKE + 2 : MEDIAL_SPOKE - 1]


def keyhole(rings: Array) -> Array:
    """The pattern of a reduction: up from the fold, round over the areola, and down again."""
    dome, medial, lateral = POLE_RING + 1, LOWER_SPOKE - 5, LOWER_SPOKE + 5
    medial_limb, lateral_limb = rings[:dome:-1, medial], rings[dome + 1 :, lateral]
    return np.vstack([medial_limb, rings[dome, medial::-1], rings[dome, : lateral - 1 : -1], lateral_limb])


MARKINGS = {fold: 0.85, meridian: 0.6, upper_border: 0.35, keyhole: 0.35}
"""Each with the share of marked women who have it."""
