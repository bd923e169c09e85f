"""What an animal is doing, as numbers that suit any build and that blend into one another."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from synthrender.bodies.quadruped.body import TrunkPose
from synthrender.geometry.vectors import Array, mix


def each_leg(fore: ArrayLike, hind: ArrayLike) -> Array:
    return np.array([fore, fore, hind, hind], float)


@dataclass(frozen=True, eq=False)
class Stance:
    """The fields mean what those of `QuadrupedPose` do. Arrays have a row for each leg."""

    front: float = 0.985
    rear: float = 1.0
    chest_roll: float = 0
    hip_roll: float = 0
    bend: float = 0
    arch: float = 0
    seated: float = 0
    angles: Array = field(default_factory=lambda: each_leg((0, 0, 0, 122, 150, 190), (0, 0, 0, 112, 130, 138)))
    paws: Array = field(default_factory=lambda: each_leg((-0.05, 0), (-0.22, 0.06)))
    """4×2: forwards and outwards, in leg lengths."""
    planted: Array = field(default_factory=lambda: np.ones(4))
    slope: Array = field(default_factory=lambda: each_leg(14, 2))
    limp: Array = field(default_factory=lambda: np.zeros(4))
    neck: float = -14
    head: Array = field(default_factory=lambda: np.zeros(3))
    """3: degrees of turn, pitch and tilt."""
    alert: float = 1
    """From 0 to 1: how free the head is to look about."""
    tail_down: float = 0

    def trunk(self, rise: tuple[float, float] = (0, 0)) -> TrunkPose:
        return TrunkPose(self.front, self.rear, self.chest_roll, self.hip_roll, self.bend, self.arch, self.seated, rise)


def blend(a: Stance, b: Stance, share: float) -> Stance:
    return Stance(**{name: mix(value, getattr(b, name), share) for name, value in vars(a).items()})


def mirrored(stance: Stance) -> Stance:
    swapped = {name: getattr(stance, name)[[1, 0, 3, 2]] for name in ("angles", "paws", "planted", "slope", "limp")}
    negated = {name: -getattr(stance, name) for name in ("chest_roll", "hip_roll", "bend")}
    return replace(stance, head=stance.head * [-1, 1, -1], **swapped, **negated)
