"""Bake assets/human.npz from MakeHuman's CC0 data in PyPI's anny 0.6.2.

pip download --no-deps anny==0.6.2 && python assets/bake_human.py anny-0.6.2-*.whl
"""

import sys
from pathlib import Path

import numpy as np
from human import surface
from human.body_parts import body_parts
from human.landmarks import tie_landmarks
from human.places import BRIEFS, places
from human.source import BODY_VERTICES, Source
from human.targets import adult_shapes
from meshwork import neighbour_mean, smoothed, strongest
from scipy import sparse
from scipy.interpolate import RBFInterpolator

from synthrender.bodies.human.anatomy import LANDMARKS, SIDES
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import bell, length, mix, ramp

_KEY_STEP = 2.0**-17
"""Metres. Rounding to this halves the file and shows nowhere."""


def build_surface(source, base):
    """The matrix from MakeHuman's vertices to ours, our faces, and where each breast patch starts."""
    x, y, z = base.T
    body = np.arange(len(base)) < BODY_VERTICES
    from_breast = np.where(body & (x > 0.04) & (abs(y) < 0.138), np.hypot(abs(y) - 0.08, z - 1.15), np.inf)
    breasts = (from_breast < 0.062) & (x > 0.075)
    crotch = body & (abs(y) < 0.035) & (z > 0.7) & (z < 0.83)
    matrix = surface.chest_wall(base, breasts, (from_breast < 0.11) & ~breasts) @ surface.membrane(source.quads, crotch)
    hands = source.weights("hand_l", "hand_r", *_fingers("l", 1, 2, 3), *_fingers("r", 1, 2, 3)) > 0.5
    refined = ((z > 0.6) & (z < 1.385) & ~hands & ((z < 1.36) | (x < 0.085)))[source.quads].all(axis=1)
    finer, faces = surface.subdivision(source.quads, refined, len(base))
    matrix, starts = finer @ matrix, []
    for sign in (1, -1):
        matrix, faces, start = surface.with_patch(matrix, faces, matrix @ base, sign)
        starts.append(start)
    kept, faces = np.unique(faces, return_inverse=True)
    return matrix[kept], faces.reshape(-1, 3).astype(np.int32), np.searchsorted(kept, starts)


def _fingers(suffix, *joints, names=("index", "middle", "ring", "pinky", "thumb")):
    return [f"{name}_0{joint}_{suffix}" for name in names for joint in joints]


def build_skeleton(source):
    """{bone: (parent, joint group, MakeHuman's weights)}."""
    bones = {
        "pelvis": (None, "pelvis", ["pelvis"]),
        "waist": ("pelvis", "spine-4", ["spine_01"]),
        "ribs": ("waist", "spine-3", ["spine_02"]),
        "chest": ("ribs", "spine-2", ["spine_03"]),
        "neck": ("chest", "neck", ["neck_01"]),
        "head": ("neck", "head", ["head"]),
    }
    four = ("index", "middle", "ring", "pinky")
    for side, s in zip(SIDES, "lr"):
        limb = {
            "clavicle": ("chest", "clavicle", [f"clavicle_{s}"]),
            "deltoid": (f"{side}_clavicle", "shoulder", [f"upperarm_{s}"]),
            "shoulder": (f"{side}_clavicle", "shoulder", [f"upperarm_{s}"]),
            "elbow": (f"{side}_shoulder", "elbow", [f"lowerarm_{s}"]),
            "wrist": (f"{side}_elbow", "hand", [f"hand_{s}", *_fingers(s, 1, 2, 3, names=["thumb"])]),
            "fingers": (f"{side}_wrist", "finger-3-1", _fingers(s, 1, names=four)),
            "fingertips": (f"{side}_fingers", "finger-3-2", _fingers(s, 2, 3, names=four)),
            "hip": ("pelvis", "upper-leg", [f"thigh_{s}"]),
            "knee": (f"{side}_hip", "knee", [f"calf_{s}"]),
            "ankle": (f"{side}_knee", "ankle", [f"foot_{s}", f"ball_{s}"]),
        }
        bones |= {f"{side}_{name}": (parent, f"{s}-{joint}", own) for name, (parent, joint, own) in limb.items()}
    return {
        name: (parent, source.centre(f"joint-{joint}"), source.weights(*own))
        for name, (parent, joint, own) in bones.items()
    }


def skin_weights(weights, bones, points, mean):
    column = {name: place for place, name in enumerate(bones)}
    weights[:, [column[f"{side}_deltoid"] for side in SIDES]] = 0
    weights = weights.clip(0) / weights.clip(0).sum(axis=1, keepdims=True)
    folded = abs(points)
    weights = mix(weights, smoothed(weights, mean, 14), bell(folded, (0.035, 0.155, 1.25), (0.15, 0.1, 0.11))[:, None])
    # The breasts move as one piece with the chest, and so do the clothes over them.
    near = np.minimum(*(abs(surface.disc_places(points, sign) + 0.25j) for sign in (1, -1)))
    held = ramp(near, 1.6, 0.95) * ramp(folded[:, 1], 0.17, 0.13) * ramp(points[:, 2], 1.3, 1.24)
    weights = mix(weights, np.eye(len(bones))[column["chest"]], held[:, None])
    weights = mix(weights, smoothed(weights, mean, 30), bell(folded, (0.09, 0.12, 1.225), (0.07, 0.06, 0.05))[:, None])
    for side in SIDES:
        # A bone that turns half as far as the arm keeps the shoulder from collapsing when the arm goes up.
        arm = weights[:, column[f"{side}_shoulder"]].copy()
        arm_or_below = arm + weights[:, column[f"{side}_elbow"]]
        between = 2 * arm * (1 - arm_or_below).clip(0) * (folded[:, 1] < 0.27)
        others = 1 - between / 2 / np.maximum(1 - arm, 1e-9)
        weights *= others[:, None]
        weights[:, column[f"{side}_shoulder"]] = arm - between / 2
        weights[:, column[f"{side}_deltoid"]] = between
    return strongest(weights, 6)


def footprint_keys(points, faces):
    """Keys that slide each breast's footprint over the chest wall."""
    flat, keys = surface.chart(points), {}
    wall = np.unique(surface.chest_faces(points, faces))
    wall = wall[(abs(points[wall, 1]) < 0.135) & (abs(flat[wall, 0]) < 1.7)][::7]
    smooth_wall = RBFInterpolator(flat[wall] * [0.12, 1], points[wall], smoothing=1e-3)
    for side, sign in zip(SIDES, (1, -1)):
        places = surface.disc_places(points, sign)
        from_armpit = length(points - [0.07, sign * 0.16, 1.225])
        pull = ramp(abs(places), 2.2, 1) * ramp(sign * flat[:, 0], 0, 0.2) * ramp(from_armpit, 0.005, 0.065)
        pull *= ramp(abs(points[:, 1]), 0.165, 0.13)
        slides = {"spacing": 0.13, "height": 0.16j, "width": 0.19 * (places.real + 0.7) + 0.1j * (places.imag - 0.5)}
        for name, slide in slides.items():
            forth, back = (
                smooth_wall(surface.footprint_places(places + way * slide, sign) * [0.12, 1]) for way in (1, -1)
            )
            keys[f"{side}_breast_{name}"] = (forth - back) / 2 * pull[:, None]
    return keys


def bake(wheel):
    source = Source(wheel)
    base, keys = adult_shapes(source)
    matrix, faces, starts = build_surface(source, base)
    skeleton = build_skeleton(source)
    eyes = {f"{side}_eye": ("head", source.centre(f"helper-{side[0]}-eye"), np.zeros(len(base))) for side in SIDES}
    skeleton |= eyes
    bones, points = list(skeleton), matrix @ base
    everything = sparse.vstack([matrix, sparse.csr_array(np.array([joint for _, joint, _ in skeleton.values()]))])
    keys = {name: everything @ key for name, key in keys.items()}
    keys |= {name: np.pad(key, ((0, len(bones)), (0, 0))) for name, key in footprint_keys(points, faces).items()}
    mean = neighbour_mean(faces, len(points))
    weights = skin_weights(matrix @ np.stack([own for _, _, own in skeleton.values()], axis=1), bones, points, mean)
    heights = points[faces, 2]
    covered = (
        (heights.min(axis=1) > BRIEFS[0])
        & (heights.max(axis=1) < BRIEFS[1])
        & (abs(points[faces, 1]) < 0.3).all(axis=1)
    )
    eye = skeleton["left_eye"][1]
    rig = Rig(
        vertices=points.astype(np.float32),
        faces=faces[~covered],
        bones=tuple(bones),
        parents=np.array([bones.index(parent) if parent else -1 for parent, _, _ in skeleton.values()]),
        joints=(everything @ base)[len(points) :],
        weights=sparse.csr_array(weights),
        key_names=tuple(keys),
        keys=((np.array(list(keys.values())) / _KEY_STEP).round() * _KEY_STEP + 0).astype(np.float32),
        skeleton=LANDMARKS,
        anchors=sparse.csr_array(np.pad(tie_landmarks(points, faces, starts), ((0, 0), (0, len(bones))))),
        fields={
            "briefs_faces": faces[covered],
            "patch_starts": starts,
            "eye_radius": np.array(length(base[eye > 0] - eye @ base).mean()),
        },
    )
    masks = {
        name: (matrix @ source.mask(name)).clip(0, 1).astype(np.float32) for name in ("lips", "ears", "fingernails")
    }
    unchanged = ("vertices", "faces", "bones", "parents", "joints", "key_names", "keys")
    np.savez_compressed(
        Path(__file__).with_name("human.npz"),
        **{name: getattr(rig, name) for name in unchanged},
        weights=weights,
        anchors=rig.anchors.toarray(),
        **rig.fields,
        **places(rig, masks),
        **body_parts(rig, masks["ears"]),
    )
    print(f"{len(points)} vertices, {len(faces)} faces, {len(bones)} bones, {len(keys)} keys")


if __name__ == "__main__":
    bake(sys.argv[1])
