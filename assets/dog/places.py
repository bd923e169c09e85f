"""Names the places on the unshaped dog that coats, gear and poses refer to."""

import numpy as np

from synthrender.bodies.quadruped.anatomy import FORELEG, HIND_LEG, NECK, TAIL
from synthrender.geometry.sites import Site, Slope
from synthrender.geometry.vectors import mix, ramp, reject, unit, vertex_normals

SITES = {
    "forechest": Site((0.26, 0, 0.46), (0.08, 0.06, 0.17)),
    "muzzle_band": Site((0.45, 0, 0.645), (0.055, 0.06, 0.045)),
    "cheek": Site((0.39, 0.035, 0.645), (0.07, 0.05, 0.032)),
    "beard": Site((0.44, 0, 0.64), (0.06, 0.06, 0.05)),
    "wolf_mask": Site((0.4, 0.03, 0.65), (0.11, 0.08, 0.052)),
    "wolf_brow": Site((0.368, 0.022, 0.722), (0.02, 0.012, 0.015)),
    "muzzle_side": Site((0.42, 0.03, 0.64), (0.06, 0.035, 0.028)),
    "cheek_spot": Site((0.355, 0.048, 0.668), (0.02, 0.02, 0.017)),
    "brow_spot": Site((0.368, 0.021, 0.725), (0.013, 0.009, 0.008)),
    "chest_spot": Site((0.235, 0.05, 0.42), (0.05, 0.035, 0.035)),
    "throat": Site((0.32, 0, 0.61), (0.05, 0.035, 0.035)),
    "vent": Site((-0.39, 0, 0.43), (0.03, 0.035, 0.05)),
    "saddle": Site((-0.12, 0, 0.54), (0.4, 0.5, 0.22)),
    "face_mask": Site((0.45, 0, 0.655), (0.085, 0.08, 0.07)),
    "eye_mask": Site((0.368, 0.028, 0.705), (0.022, 0.022, 0.02)),
    "bib": Site((0.24, 0, 0.42), (0.09, 0.05, 0.12)),
    "neck_ring": Site((0.19, 0, 0.58), (0.09, 0.4, 0.07)),
    "shirt_front": Site((0.26, 0, 0.45), (0.12, 0.065, 0.22)),
    "belly": Site((-0.05, 0, 0.29), (0.25, 0.06, 0.08)),
    "cap": Site((0.32, 0.05, 0.72), (0.08, 0.07, 0.075)),
    "muzzle_tip": Site((0.445, 0, 0.648), (0.04, 0.05, 0.035)),
    "tear_stain": Site((0.372, 0.024, 0.7), (0.018, 0.016, 0.015)),
    "blaze": Site((0.39, 0, 0.71), (0.08, 0.01, 0.08)),
    "ruff": Site((0.25, 0, 0.47), (0.09, 0.09, 0.13)),
    "brow": Site((0.366, 0.022, 0.727), (0.012, 0.016, 0.008)),
    "bridge": Site((0.42, 0, 0.695), (0.06, 0.016, 0.018)),
    "round_eye": Site((0.374, 0.027, 0.705), (0.024, 0.024, 0.024)),
    "round_nose": Site((0.463, 0, 0.669), (0.022, 0.022, 0.022)),
    "collar": Site((0.222, 0, 0.585)),
    "girth": Site((0.04, 0, 0.43)),
}
SLOPES = {
    "above_paws": Slope(2, 0.02, 0.1),
    "above_pasterns": Slope(2, 0.06, 0.25),
    "topside": Slope(2, 0.3, 0.58),
    "below_brows": Slope(2, 0.73, 0.68),
    "muzzle": Slope(0, 0.375, 0.405),
    "behind_eyes": Slope(0, 0.335, 0.28),
    "forehand": Slope(0, -0.11, -0.09),
    "plume": Slope(0, -0.38, -0.5),
    "tail_tip": Slope(0, -0.58, -0.7),
}
DIRECTIONS = {"collar_axis": (0.55, 0, 0.83), "girth_axis": (1, 0, 0.1), "ear_facing": (0.88, 0.47, 0)}
_BARE = ("nose", "mouth", "eye", "eye_rim", "tongue", "teeth")


def regions(points, carried_by, masks):
    x, _, z = points.T
    return masks | {
        "head": np.maximum(carried_by("head", "jaw"), masks["ear"]) * ramp(x, 0.23, 0.28),
        "neck": carried_by(*NECK),
        "tail": carried_by(*TAIL),
        "legs": carried_by(*FORELEG[1:], *HIND_LEG) * ramp(z, 0.38, 0.24),
        "furred": 1 - np.max([masks[name] for name in _BARE], axis=0),
        "pads": ramp(z, 0.006, 0.002),
        "skull": (x > 0.3) & (masks["ear"] + masks["tongue"] == 0),
        "rump": x < -0.2,
    }


def comb(points, faces, regions):
    """The way that the fur lies at each vertex."""
    x, y, z = points.T
    flow = np.stack(
        [-np.ones_like(x), 0.25 * np.sign(y), -0.35 - 1.2 * ramp(x, 0.1, 0.25) - ramp(x, -0.3, -0.4)], axis=1
    )
    directions = {
        "legs": np.array([-0.25, 0, -1]),
        "tail": np.array([-1, 0, -0.5]),
        "head": unit(points - [0.465, 0, 0.69])
        + ramp(x, 0.37, 0.41)[:, None] * np.stack([x * 0 + 0.5, np.sign(y), z * 0 - 0.4], 1),
        "ear": np.stack([0 * x, 0.33 * np.sign(y), 0 * z + 1], axis=1),
    }
    for region, direction in directions.items():
        flow = mix(unit(flow), unit(direction), regions[region][:, None])
    return unit(reject(flow, vertex_normals(points, faces))).astype(np.float32)
