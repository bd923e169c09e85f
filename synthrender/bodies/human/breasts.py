"""Raises each breast from its footprint on the chest wall.

The patch's border never leaves the wall, so it is the true edge of the breast and its lowest part the true fold,
whatever the shape. Rings are then spaced by distance over the skin, which puts the areola's edge and the halfway
points exactly on their vertices.
"""

from dataclasses import dataclass

import numpy as np

from synthrender.bodies.human.anatomy import BORDER_RING, LOWER_SPOKE, POLE_RING, RING_PLACES, SIDES, SPOKES, patch
from synthrender.bodies.human.envelope import Envelope
from synthrender.geometry.vectors import Array, Z, cross, dot, heading, length, mix, ramp, unit

GRADE_LIMITS = (0.005, -0.01, -0.03)
"""Regnault's grades I, II and III begin where the nipple is this many metres above the fold."""
_AROUND = np.arange(SPOKES) / SPOKES * 2 * np.pi
_SIDEWAYS, _UPWARD = np.cos(_AROUND)[:, None], np.sin(_AROUND)[:, None]
_STEPS = np.linspace(0, 1, 40)


@dataclass(frozen=True)
class Breast:
    side: str
    volume: float
    """Millilitres above the chest wall."""
    ptosis: float
    """Rounds to the grade."""
    firmness: float
    """From 0 to 1."""
    projection: float
    """Round at -1, and pointed at 1."""
    implant: bool
    areola: float
    """Diameter in metres, as is `nipple`."""
    nipple: float
    flat: bool
    """After a mastectomy."""


def raise_breast(vertices: Array, breast: Breast, belly: Envelope, lift: float = 0) -> float:
    """Move the patch's vertices in place, and return the volume. `lift`, from 0 to 1, undoes the sag."""
    tip, rings = patch(breast.side)
    wall = np.concatenate([np.broadcast_to(vertices[tip], (1, SPOKES, 3)), vertices[rings]]).astype(float)
    place = np.interp(_STEPS, [0, *RING_PLACES], np.arange(len(wall)))
    below = np.minimum(place.astype(int), len(wall) - 2)
    wall = mix(wall[below], wall[below + 1], (place - below)[:, None, None])

    height = breast.volume / 8000
    bare = _volume(wall, wall[0, 0])
    for _ in range(0 if breast.flat else 8):
        surface = _surface(wall, breast, height, lift, belly)
        volume = _volume(surface, wall[0, 0]) - bare
        if abs(volume - breast.volume) < 0.01 * breast.volume:
            break
        height = float(np.clip(height + 0.9 * (breast.volume - volume) / (5500 + volume * 6), 0.004, 0.16))
    if breast.flat:
        surface, volume = wall + 0.003 * heading(0) * (1 - _STEPS**2)[:, None, None], 0.0
    vertices[tip], vertices[rings] = _spaced(surface, breast)
    return volume


def grade(vertices: Array, side: str) -> int:
    tip, rings = patch(side)
    rise = vertices[tip, 2] - vertices[rings[BORDER_RING, LOWER_SPOKE], 2]
    return sum(bool(rise <= limit) for limit in GRADE_LIMITS)


def _surface(wall: Array, breast: Breast, height: float, lift: float, belly: Envelope) -> Array:
    """Each spoke is a Bézier curve from the nipple to the border, added to the wall beneath it."""
    sign = 1 - 2 * SIDES.index(breast.side)
    centre, border = wall[0, 0], wall[-1]
    radius = float(length(border - centre).mean())
    highest = 0.8 * (centre[2] - border[LOWER_SPOKE, 2])
    rise = np.interp(breast.ptosis, [0, 0.5, 1.5, 2.5, 3], [highest, *GRADE_LIMITS, -0.042])
    rise = mix(rise, highest, lift)
    sag = (highest - rise) / 0.08

    forward = heading(sign * 17)
    lateral = sign * cross(Z, forward)
    nipple = centre + forward * height
    nipple[2] = border[LOWER_SPOKE, 2] + rise
    tilt = np.radians(8 - 48 * sag**1.3)
    up = Z * np.cos(tilt) - forward * np.sin(tilt)
    roundness = (
        0.6 - 0.13 * breast.projection + 0.1 * breast.implant + 0.55 * ramp(height, 0.02, 0.14) + 0.12 * min(sag, 1)
    )
    lower = ramp(_UPWARD, 0.7, -0.8)
    inner = nipple + radius * roundness * (lateral * _SIDEWAYS + up * _UPWARD * mix(1, 0.9 - 0.3 * sag, lower))

    # The upper pole leaves the wall gently unless it is firm or holds an implant; the lower one folds over.
    swell = mix(0.03 + 0.14 * breast.firmness + 0.3 * breast.implant, 0.5 - 0.3 * min(sag, 1), lower)
    inward = (centre - border) * mix(
        0.4 - 0.2 * breast.implant, 0.3 * ramp(height, 0.045, 0.005) - 0.3 * ramp(height, 0.04, 0.14), lower
    )
    hang = 0.088 * sag * ramp(_UPWARD, 0.9, -1) + 0.12 * height * lower * (1 - breast.firmness) * (1 - lift)
    outer = border + inward + forward * height * swell - Z * hang

    t = _STEPS[:, None, None]
    curves = (1 - t) ** 3 * nipple + 3 * (1 - t) ** 2 * t * inner + 3 * (1 - t) * t**2 * outer + t**3 * border
    points = (curves + mix(1, 0.6, ramp(height, 0.02, 0.06)) * (wall - mix(centre, border, t))).reshape(-1, 3)
    depth, outward = belly.depth(points)
    # What hangs below the fold rests on the ribs, and the two breasts meet without crossing.
    resting = ramp(points[:, 2] - border[:, 2].min(), 0.002, -0.012)
    points += outward * (resting * 0.004 * np.logaddexp(0, (depth + 0.001) / 0.004))[:, None]
    points[:, 1] = sign * np.maximum(sign * points[:, 1], 0.002)
    points = points.reshape(wall.shape)
    points[-1] = border
    return points


def _volume(grid: Array, centre: Array) -> float:
    """Millilitres between the centre and the surface."""
    grid = grid - centre
    turned = np.roll(grid, -1, axis=1)
    return float(dot(grid[:-1], cross(grid[1:] - turned[:-1], turned[1:])).sum() * np.sign(centre[1]) / 6 * 1e6)


def _spaced(surface: Array, breast: Breast) -> tuple[Array, Array]:
    travelled = np.concatenate([np.zeros((1, SPOKES)), length(np.diff(surface, axis=0)).cumsum(axis=0)])
    total = travelled[-1]
    areola = min(breast.areola / 2, 0.43 * total.min())
    nipple = min(breast.nipple / 2, 0.4 * areola)
    near = [
        0.5 * nipple,
        0.85 * nipple,
        nipple,
        1.2 * nipple,
        *mix(1.2 * nipple, areola, np.array([0.3, 0.6, 0.88, 1])),
    ]
    stations = np.concatenate(
        [
            np.tile(near, (SPOKES, 1)).T,
            np.linspace(np.full(SPOKES, 1.07 * areola), total / 2, POLE_RING - len(near) + 1),
            np.linspace(total / 2, total, BORDER_RING - POLE_RING + 1)[1:],
        ]
    )
    place = np.array([np.interp(stations[:, s], travelled[:, s], np.arange(len(surface))) for s in range(SPOKES)]).T
    below, spokes = np.minimum(place.astype(int), len(surface) - 2), np.arange(SPOKES)
    rings = mix(surface[below, spokes], surface[below + 1, spokes], (place - below)[..., None])
    across = rings[6] - np.roll(rings[6], SPOKES // 2, axis=0)
    facing = unit(cross(across[0], across[SPOKES // 4])) * (1 - 2 * SIDES.index(breast.side))
    stand = 0 if breast.flat else 0.9 * nipple
    rings[:7] += facing * stand * np.array([1.05, 0.9, 0.55, 0.22, 0.12, 0.07, 0.02])[:, None, None]
    return surface[0, 0] + facing * stand * 1.1, rings
