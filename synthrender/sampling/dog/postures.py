"""The ways that a dog stands, sits and lies. Each is drawn for one side, and may then be mirrored."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from synthrender.bodies.quadruped.anatomy import FORE, HIND
from synthrender.sampling.quadruped.stance import Stance, each_leg


def _stand(rng: np.random.Generator) -> Stance:
    stance = Stance(
        front=rng.uniform(0.965, 0.99), rear=rng.uniform(0.95, 1.02), bend=rng.normal(0, 11), neck=rng.normal(-23, 14)
    )
    stance.paws[:] += rng.normal(0, 1, (4, 2)) * each_leg((0.075, 0.035), (0.13, 0.035)) + [0, 0.022]
    stance.paws[HIND, 0] = stance.paws[HIND, 0].clip(-0.48, 0.1)
    stance.paws[FORE] = stance.paws[FORE].clip([-0.2, -0.03], [0.1, 0.1])
    stance.angles[:, 0] = rng.normal(5, 5, 4)
    return stance


def _sit(rng: np.random.Generator) -> Stance:
    paws = each_leg(
        (rng.uniform(-0.04, 0.12), rng.uniform(-0.02, 0.06)), (rng.uniform(0.2, 0.3), rng.uniform(0.17, 0.3))
    )
    return Stance(
        front=rng.uniform(0.93, 0.99),
        rear=0,
        arch=rng.uniform(6, 22),
        bend=rng.normal(0, 7),
        angles=each_leg((5, 0, 4, 95, 140, 190), (rng.uniform(0, 12), 12, 0, 58, 46, 70)),
        paws=paws + rng.normal(0, [0.035, 0.015], (4, 2)),
        slope=each_leg(14, 84),
        limp=each_leg(0, 0.3),
        neck=rng.normal(0, 10),
        tail_down=1,
        seated=1,
    )


def _sit_askew(rng: np.random.Generator) -> Stance:
    stance = replace(
        _sit(rng), hip_roll=rng.uniform(20, 38), bend=-rng.uniform(5, 25), planted=each_leg(1, 0), limp=each_leg(0, 1)
    )
    stance.angles[HIND] = (
        (15, 22, 0, 62, rng.uniform(55, 95), rng.uniform(80, 120)),
        (-20, -12, 0, 58, rng.uniform(55, 90), 95),
    )
    return stance


def _paw_raised(rng: np.random.Generator) -> Stance:
    sitting = rng.random() < 0.5
    stance = _sit(rng) if sitting else _stand(rng)
    stance.planted[0] = 0
    stance.angles[0] = (
        (0, 3, -10, 120, rng.uniform(85, 125), 135) if sitting else (0, 0, 0, 100, rng.uniform(55, 85), 85)
    )
    return stance


def _sphinx(rng: np.random.Generator) -> Stance:
    angles = each_leg(
        (rng.normal(9, 12), 5, -10, rng.uniform(105, 140), 78, 178), (rng.uniform(8, 22), 28, 0, 56, 46, 46)
    )
    angles[FORE] += rng.normal(0, 1, (2, 6)) * [13, 4, 5, 12, 8, 4]
    stance = replace(_sit(rng), front=0, seated=0, arch=rng.uniform(4, 14), bend=rng.normal(0, 12), angles=angles)
    stance.paws[HIND] += [-0.07, 0.06]
    return replace(stance, planted=each_leg(0, 1), limp=each_leg(1, 0.3), neck=rng.normal(-16, 13))


def _on_hip(rng: np.random.Generator) -> Stance:
    """Lying on the right hip, with both hind legs out to the left."""
    stance = _sphinx(rng)
    stance.angles[HIND] = (0, 0, 0, 85, 85, 105), (0, 0, 0, 65, 80, 100)
    stance.angles[HIND, 3:] += rng.normal(0, 1, (2, 3)) * [11, 16, 16]
    # The forelegs tend to point the same way as the hind ones.
    stance.angles[FORE, 0] += np.array([1, -1]) * rng.uniform(0, 22)
    if rng.random() < 0.2:
        stance.angles[1] = (-35, 0, -5, 110, 70, 75)
    rolls: dict[str, Any] = {
        "chest_roll": rng.uniform(3, 32),
        "hip_roll": rng.uniform(58, 85),
        "bend": -rng.uniform(0, 70),
    }
    return replace(stance, planted=np.zeros(4), limp=np.ones(4), arch=0, **rolls)


def _head_on_paws(rng: np.random.Generator) -> Stance:
    stance = _sphinx(rng) if rng.random() < 0.4 else _on_hip(rng)
    stance.angles[FORE, 0] += 7
    return replace(stance, neck=-95, head=np.array([rng.normal(0, 12), 6, rng.normal(0, 8)]), alert=0)


def _on_side(rng: np.random.Generator) -> Stance:
    angles = each_leg((0, 0, 0, 115, 125, 160), (0, 0, 0, 95, 110, 125)) + rng.normal(0, 1, (4, 6)) * [
        0,
        0,
        7,
        13,
        18,
        16,
    ]
    raised = rng.random() < 0.4
    head = np.array([30, 0, 25]) if raised else np.array([rng.uniform(5, 40), 0, 80])
    rolls: dict[str, Any] = {
        "chest_roll": 62 if raised else rng.uniform(78, 88),
        "hip_roll": rng.uniform(80, 90),
        "bend": -rng.uniform(0, 25),
    }
    lying: dict[str, Any] = {"planted": np.zeros(4), "limp": np.ones(4), "tail_down": 1, "alert": 0.5 * raised}
    return Stance(front=0, rear=0, angles=angles, neck=-25 if raised else -80, head=head, **rolls, **lying)


def _curled(rng: np.random.Generator) -> Stance:
    stance = _on_hip(rng)
    stance.angles[:] = each_leg((10, 0, 0, 95, 55, 100), (0, 0, 0, 58, 62, 75)) + rng.normal(0, 5, (4, 6))
    head = np.array([rng.uniform(85, 120), 0, 15])
    return replace(stance, chest_roll=rng.uniform(20, 35), bend=-rng.uniform(85, 115), neck=-90, head=head, alert=0)


def _bow(rng: np.random.Generator) -> Stance:
    lying, stance = _sphinx(rng), _stand(rng)
    stance.angles[FORE] = lying.angles[FORE] + [8, 4, -8, 25, 12, 0]
    stance.paws[HIND, 0] = rng.normal(-0.1, 0.04, 2)
    return replace(stance, front=0.05, rear=0.95, arch=-14, planted=each_leg(0, 1), limp=each_leg(1, 0), neck=-12)


def _sniff(rng: np.random.Generator) -> Stance:
    head = np.array([rng.normal(0, 15), rng.uniform(-62, -42), 0])
    return replace(_stand(rng), front=rng.uniform(0.82, 0.9), arch=8, neck=-115, head=head, alert=0)


POSTURES: dict[str, Callable[[np.random.Generator], Stance]] = {
    maker.__name__[1:]: maker
    for maker in (
        _stand,
        _sit,
        _sit_askew,
        _paw_raised,
        _sphinx,
        _on_hip,
        _head_on_paws,
        _on_side,
        _curled,
        _bow,
        _sniff,
    )
}
