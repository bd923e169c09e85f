"""The human rig, its landmarks, and the layout of its breast patches."""

from functools import cache

import numpy as np

from synthrender.geometry.rig import Rig
from synthrender.geometry.skeleton import Skeleton
from synthrender.geometry.vectors import Array
from synthrender.paths import ASSETS

SIDES = ("left", "right")
ARM = ("deltoid", "shoulder", "elbow", "wrist", "fingers", "fingertips")

SPOKES = 48
"""Each breast is a patch of rings round the nipple. Spoke 0 points to the side, and they go round over the top."""
LATERAL_SPOKE, UPPER_SPOKE, MEDIAL_SPOKE, LOWER_SPOKE = range(0, SPOKES, SPOKES // 4)
NIPPLE_RING, AREOLA_RING, POLE_RING, BORDER_RING = 2, 7, 11, 23
RING_PLACES = np.interp(np.arange(BORDER_RING + 1), [0, 3, 8, POLE_RING, BORDER_RING], [0.03, 0.1, 0.33, 0.5, 1])
"""Where each ring lies on the bare chest wall, from the centre (0) to the border (1)."""

_MIDLINE = ["neck_front", "sternal_notch", "sternal_angle", "mid_sternum", "xiphoid", "epigastrium", "umbilicus"]
_AREOLA = ["areola_superior", "areola_lateral", "areola_inferior", "areola_medial"]
_BORDER = [f"breast_{way}" for way in ("superior", "superolateral", "lateral", "inferolateral")]
_BORDER += ["inframammary", *(f"breast_{way}" for way in ("inferomedial", "medial", "superomedial"))]
_POLES = ["pole_upper", "pole_lateral", "pole_lower", "pole_medial"]
_FRAME = [
    *("neck_base", "clavicle_medial", "clavicle_mid", "acromion", "deltoid", "axilla_front", "axilla_back"),
    *("chest_side", "costal_margin", "waist", "iliac_crest"),
]
_SIDE = ["nipple", *_AREOLA, "inframammary", *(name for name in _BORDER if name != "inframammary"), *_POLES, *_FRAME]
_SIDE_CHAINS = [
    [*_AREOLA, _AREOLA[0]],
    [*_BORDER, _BORDER[0]],
    *(["nipple", pole, border] for pole, border in zip(_POLES, _BORDER[::2])),
    ["clavicle_medial", "clavicle_mid", "acromion", "deltoid"],
    ["neck_base", "acromion", "axilla_front", "chest_side", "waist", "iliac_crest"],
    ["acromion", "axilla_back"],
    ["waist", "costal_margin"],
]
LANDMARKS = Skeleton.from_chains(
    [*_MIDLINE, "nape", *(f"{side}_{name}" for side in SIDES for name in _SIDE)],
    [
        _MIDLINE,
        *([f"{side}_{name}" for name in chain] for side in SIDES for chain in _SIDE_CHAINS),
        *(
            [middle, f"{side}_{name}"]
            for side in SIDES
            for middle, name in (
                ("nape", "neck_base"),
                ("sternal_notch", "clavicle_medial"),
                ("xiphoid", "costal_margin"),
            )
        ),
    ],
    kind="human",
)
_COMPASS = UPPER_SPOKE, LATERAL_SPOKE, LOWER_SPOKE, MEDIAL_SPOKE
PATCH_LANDMARKS = {
    **{name: (AREOLA_RING, spoke) for name, spoke in zip(_AREOLA, _COMPASS)},
    **{name: (POLE_RING, spoke) for name, spoke in zip(_POLES, _COMPASS)},
    **{name: (BORDER_RING, (UPPER_SPOKE - 6 * place) % SPOKES) for place, name in enumerate(_BORDER)},
}
"""The ring and spoke of the vertex that each one is."""


@cache
def human_rig() -> Rig:
    return Rig.load(ASSETS / "human.npz", LANDMARKS)


def region(name: str) -> Array:
    return human_rig().regions[name]


def level(site: str) -> float:
    """Its height in metres, on the unshaped rig."""
    return human_rig().sites[site].centre[2]


def patch(side: str) -> tuple[int, Array]:
    """The vertex at the nipple's tip, and the rings × spokes of vertices around it."""
    tip = int(human_rig().fields["patch_starts"][SIDES.index(side)])
    return tip, tip + 1 + np.arange((BORDER_RING + 1) * SPOKES).reshape(-1, SPOKES)


def azimuth(points: Array, axis_x: float) -> Array:
    """Radians round a vertical line `axis_x` forward: 0 in front, positive on her left."""
    return np.arctan2(points[..., 1], points[..., 0] - axis_x)
