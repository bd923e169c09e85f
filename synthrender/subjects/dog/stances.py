"""What a dog is doing, as numbers that suit any build and that blend into one another."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from synthrender.scene.vectors import Array, mix

FORE, HIND = np.array([0, 1]), np.array([2, 3])
LEFTWARD = np.array([1, -1, 1, -1])
"""Legs are in the order left fore, right fore, left hind, right hind."""


def _legs(fore: tuple[float, ...], hind: tuple[float, ...]) -> Array:
    return np.array([fore, fore, hind, hind], float)


def _each(fore: float, hind: float) -> Array:
    return np.array([fore, fore, hind, hind], float)


@dataclass(frozen=True, eq=False)
class Stance:
    front: float = 0.985
    """The shoulders' height, from lying (0) to standing at full stretch (1)."""
    rear: float = 1.0
    chest_roll: float = 0
    hip_roll: float = 0
    bend: float = 0
    """Degrees by which the hindquarters swing round to the dog's right."""
    arch: float = 0
    angles: Array = field(default_factory=lambda: _legs((0, 0, 0, 122, 150, 190), (0, 0, 0, 112, 130, 138)))
    """For each leg, what it would like: toe-out, spread, shoulder-blade swing, and its three joint angles."""
    paws: Array = field(default_factory=lambda: _legs((-0.05, 0), (-0.22, 0.06)))
    """Where each paw goes: forwards and outwards from under its shoulder or hip, in leg lengths."""
    planted: Array = field(default_factory=lambda: np.ones(4))
    slope: Array = field(default_factory=lambda: _each(14, 2))
    """Degrees by which each pastern points forward of straight down."""
    limp: Array = field(default_factory=lambda: np.zeros(4))
    """How much each leg lets itself lie on the ground."""
    neck: float = -14
    head: Array = field(default_factory=lambda: np.zeros(3))
    """Yaw, pitch and roll."""
    alert: float = 1
    """How free the head is to look about."""
    tail_down: float = 0
    seated: float = 0


def blend(a: Stance, b: Stance, share: float) -> Stance:
    return Stance(**{name: mix(value, getattr(b, name), share) for name, value in vars(a).items()})


def _mirrored(stance: Stance) -> Stance:
    swapped = {name: getattr(stance, name)[[1, 0, 3, 2]] for name in ("angles", "paws", "planted", "slope", "limp")}
    negated = {name: -getattr(stance, name) for name in ("chest_roll", "hip_roll", "bend")}
    return replace(stance, head=stance.head * [-1, 1, -1], **swapped, **negated)


def _stand(rng: np.random.Generator) -> Stance:
    stance = Stance(
        front=rng.uniform(0.965, 0.99), rear=rng.uniform(0.95, 1.02), bend=rng.normal(0, 11), neck=rng.normal(-23, 14)
    )
    stance.paws[:] += rng.normal(0, 1, (4, 2)) * _legs((0.075, 0.035), (0.13, 0.035)) + [0, 0.022]
    stance.paws[HIND, 0] = stance.paws[HIND, 0].clip(-0.48, 0.1)
    stance.paws[FORE] = stance.paws[FORE].clip([-0.2, -0.03], [0.1, 0.1])
    stance.angles[:, 0] = rng.normal(5, 5, 4)
    return stance


def _sit(rng: np.random.Generator) -> Stance:
    paws = _legs((rng.uniform(-0.04, 0.12), rng.uniform(-0.02, 0.06)), (rng.uniform(0.2, 0.3), rng.uniform(0.17, 0.3)))
    return Stance(
        front=rng.uniform(0.93, 0.99),
        rear=0,
        arch=rng.uniform(6, 22),
        bend=rng.normal(0, 7),
        angles=_legs((5, 0, 4, 95, 140, 190), (rng.uniform(0, 12), 12, 0, 58, 46, 70)),
        paws=paws + rng.normal(0, [0.035, 0.015], (4, 2)),
        slope=_each(14, 84),
        limp=_each(0, 0.3),
        neck=rng.normal(0, 10),
        tail_down=1,
        seated=1,
    )


def _sit_askew(rng: np.random.Generator) -> Stance:
    stance = replace(
        _sit(rng), hip_roll=rng.uniform(20, 38), bend=-rng.uniform(5, 25), planted=_each(1, 0), limp=_each(0, 1)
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
    angles = _legs((rng.normal(9, 12), 5, -10, rng.uniform(105, 140), 78, 178), (rng.uniform(8, 22), 28, 0, 56, 46, 46))
    angles[FORE] += rng.normal(0, 1, (2, 6)) * [13, 4, 5, 12, 8, 4]
    stance = replace(_sit(rng), front=0, seated=0, arch=rng.uniform(4, 14), bend=rng.normal(0, 12), angles=angles)
    stance.paws[HIND] += [-0.07, 0.06]
    return replace(stance, planted=_each(0, 1), limp=_each(1, 0.3), neck=rng.normal(-16, 13))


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
    angles = _legs((0, 0, 0, 115, 125, 160), (0, 0, 0, 95, 110, 125)) + rng.normal(0, 1, (4, 6)) * [0, 0, 7, 13, 18, 16]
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
    stance.angles[:] = _legs((10, 0, 0, 95, 55, 100), (0, 0, 0, 58, 62, 75)) + rng.normal(0, 5, (4, 6))
    head = np.array([rng.uniform(85, 120), 0, 15])
    return replace(stance, chest_roll=rng.uniform(20, 35), bend=-rng.uniform(85, 115), neck=-90, head=head, alert=0)


def _bow(rng: np.random.Generator) -> Stance:
    lying, stance = _sphinx(rng), _stand(rng)
    stance.angles[FORE] = lying.angles[FORE] + [8, 4, -8, 25, 12, 0]
    stance.paws[HIND, 0] = rng.normal(-0.1, 0.04, 2)
    return replace(stance, front=0.05, rear=0.95, arch=-14, planted=_each(0, 1), limp=_each(1, 0), neck=-12)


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


def posture(rng: np.random.Generator, name: str) -> Stance:
    stance = POSTURES[name](rng)
    return _mirrored(stance) if rng.random() < 0.5 else stance
