"""The shape keys: smooth warps of space, so that skin, joints and landmarks move together."""

import numpy as np
from dog.features import EAR_BASE, EYE_CENTRE, GAZE, ear_surface

from synthrender.bodies.quadruped.anatomy import FORELEG, HIND_LEG, NECK, SIDES, TAIL
from synthrender.geometry.vectors import X, Y, Z, bell, dot, mix, ramp, reject, unit

_MUZZLE_AXIS = unit([1, 0, -0.22])
_NECK_BASE, _NECK_AXIS = np.array([0.165, 0, 0.5]), unit([0.5, 0, 0.87])


def shape_keys(points, normals, share, masks, joints):
    """Offsets for `points`. `share(*bones)` sums their weights; `normals` are smoothed, and zero at joints."""
    sides = np.sign(points[:, 1:2].round(6))
    keys = {"size": points} | _body_keys(points, normals, sides, share, joints)
    keys |= _head_keys(points, sides, share, masks, joints)
    return keys | _ear_keys(points, masks)


def _along(axis, amounts):
    return amounts[:, None] * axis


def _off_chain(points, chain):
    """Each point's offset from the nearest place on a line through `chain`, with its corners rounded."""
    stations = np.concatenate([np.linspace(a, b, 30) for a, b in zip(chain, chain[1:])])
    distances = np.linalg.norm(points[:, None] - stations, axis=2)
    closeness = np.exp((distances.min(axis=1, keepdims=True) - distances) / 0.004)
    return points - closeness @ stations / closeness.sum(axis=1, keepdims=True)


def _body_keys(points, normals, sides, share, joints):
    x, y, z = points.T
    tail, neck = share(*TAIL), share(*NECK)
    head = share("head", "jaw", "ear", "tongue")
    hind, fore = share(*HIND_LEG), share(*FORELEG[1:])
    lower_leg = np.clip((hind + fore) * 1.5, 0, 1) * ramp(z, 0.4, 0.27)
    trunk = (1 - tail) * (1 - head) * (1 - lower_leg)
    belly = trunk * (1 - ramp(hind + fore, 0.2, 0.9)) * ramp(z, 0.5, 0.33)

    off_bone = np.zeros_like(points)
    for side, sign in zip(SIDES, (1, -1)):
        for bones, front in ((FORELEG[1:], True), (HIND_LEG, False)):
            chosen = (sign * y > 0) & ((x > -0.1) == front)
            off_bone[chosen] = _off_chain(points[chosen], [joints[f"{side}_{bone}"] for bone in bones])
    off_bone[:, 2] = mix(0.5 * z * (z < 0.06) * (normals.any(axis=1)), off_bone[:, 2], ramp(z, 0.03, 0.08))
    off_bone *= np.where(z < 0.06, 0.75, 1)[:, None] * normals.any(axis=1)[:, None]
    tail_chain = [joints[bone] for bone in TAIL] + [(-0.737, 0, 0.342)]
    off_tail = _off_chain(points, np.array(tail_chain))
    tail_proper = tail * ramp(x, -0.36, -0.43)
    wide = mix(y, sides[:, 0] * 0.066, lower_leg) * (1 - head) * (1 - tail) * (1 - 0.6 * neck)
    up_neck = dot(points - _NECK_BASE, _NECK_AXIS)
    on_neck = ramp(up_neck, -0.14, 0.11) * ramp(up_neck, 0.27, 0.15) * ramp(x, 0.36, 0.29) * ramp(x, -0.03, 0.14)
    on_neck *= 1 - share("ear")
    fat = 0.024 * trunk * (1 + 0.5 * bell(points, (-0.15, 0, 0.42), (0.15, 1, 1))) + 0.004 * lower_leg * ramp(
        z, 0.1, 0.3
    )
    # The thigh runs up beside the belly, so the hind leg stretches over more of its height than the foreleg.
    raised = mix(np.interp(z, [0.035, 0.32], [0, 0.285]), np.interp(z, [0.035, 0.43], [0, 0.285]), ramp(x, -0.1, -0.3))
    raised = mix(raised, 0.285, tail)
    trailing = 0.15 * ramp(x, -0.3, -0.55) * ramp(z, 0.44, 0.2) * (1 - tail)
    return {
        "weight": normals * fat[:, None] + sides * _along(Y, 0.01 * lower_leg) - _along(Z, 0.015 * belly),
        "leg_length": _along(Z, raised) - _along(X, trailing),
        "leg_thickness": off_bone * (lower_leg + 0.5 * (hind + fore) * (1 - lower_leg) * ramp(z, 0.52, 0.38))[:, None]
        + normals * (0.02 * hind * bell(points, (-0.36, 0, 0.33), (1, 1, 0.11)))[:, None],
        "body_length": _along(X, np.interp(x, [-0.29, 0.09], [-0.38, 0])),
        "chest_width": _along(Y, wide * mix(0.65, 1, ramp(x, -0.25, 0.05))),
        "chest_depth": -_along(Z, 0.05 * belly * bell(points, (0.06, 0, 0), (0.17, 9, 9)))
        + _along(X, 0.03 * trunk * bell(points, (0.24, 0, 0.42), (0.07, 0.07, 0.09))),
        "belly": -_along(Z, 0.06 * belly * bell(points, (-0.19, 0, 0), (0.13, 9, 9))),
        "neck_length": _along(
            _NECK_AXIS, np.where(head > 0.98, 0.17, mix(up_neck.clip(0, 0.17) * ramp(x, 0.03, 0.14), 0.17, head))
        ),
        "neck_thickness": 0.05 * normals * on_neck[:, None],
        "tail_length": (points - off_tail - joints[TAIL[0]]) * tail[:, None],
        "tail_thickness": (off_tail * 0.7 + 0.003 * normals) * (tail_proper * normals.any(axis=1))[:, None],
    }


def _head_keys(points, sides, share, masks, joints):
    head = share("head", "jaw", "ear", "tongue")[:, None]
    # Ears ride on the skull as rigid pieces.
    place = np.where(
        (share("ear") + masks["ear"] > 0)[:, None], EAR_BASE * np.hstack([sides**2, sides, sides**2]), points
    )
    x, y, z = place.T
    folded = np.stack([x, abs(y), z], axis=1)
    out = dot(place - [0.378, 0, 0.68], _MUZZLE_AXIS)
    muzzle = ramp(out, -0.03, 0.025)
    nose = np.array([0.457, 0, 0.667])
    near_eye = np.minimum(1, 0.0135 / np.linalg.norm(folded - EYE_CENTRE, axis=1)) ** 2 * ramp(abs(y), 0, 0.012)
    from_eye = folded - EYE_CENTRE - 0.008 * GAZE
    skin = 1 - masks["eye"]
    lids = reject(from_eye, GAZE) * (skin * bell(from_eye, (0, 0, 0), (0.015,) * 3))[:, None]
    upper_lip = (1 - share("jaw", "tongue")) * bell(folded, (0.415, 0.026, 0.634), (0.04, 0.02, 0.02))
    mirror = np.hstack([np.ones_like(sides), sides, np.ones_like(sides)])
    keys = {
        "head_size": points - joints["head"],
        "skull_width": _along(Y, y * (1 - 0.85 * muzzle)),
        "forehead": _along(unit([0.45, 0, 1]), 0.02 * bell(place, (0.345, 0, 0.745), (0.05, 0.06, 0.032)))
        - _along(Z, 0.007 * ramp(out, -0.005, 0.025) * ramp(z, 0.65, 0.69) * ramp(out, 0.09, 0.04)),
        "muzzle_length": _along(_MUZZLE_AXIS, np.interp(out, [-0.025, 0, 0.065, 0.1], [0, 0.012, 0.078, 0.088]))
        - _along(Z, 0.006 * muzzle),
        "muzzle_width": _along(Y, y * muzzle * (1 - 0.5 * bell(place, nose, (0.02,) * 3))),
        "muzzle_depth": _along(Z, (z - 0.685).clip(None, 0) * ramp(x, 0.3, 0.4)),
        "jowls": upper_lip[:, None] * [0, 0.007, -0.02] * mirror,
        "nose_size": (place - nose) * np.minimum(1, 0.017 / np.linalg.norm(place - nose, axis=1))[:, None] ** 2.5,
        "eye_size": (from_eye * near_eye[:, None] + 0.6 * lids) * mirror,
    }
    return {name: key * head for name, key in keys.items()}


def _ear_keys(points, masks):
    along, around = masks["ear_along"], masks["ear_around"]
    mirror = np.where(points[:, 1:2] < 0, [1, -1, 1], 1) * masks["ear"][:, None]
    names = {"ear_length": "length", "ear_width": "width", "ear_roundness": "roundness", "ear_flatness": "flatness"}
    return {
        key: (ear_surface(along, around, **{name: 1}) - ear_surface(along, around)) * mirror
        for key, name in names.items()
    }
