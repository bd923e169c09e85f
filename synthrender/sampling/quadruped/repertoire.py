"""The postures and gaits that a species has."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from synthrender.sampling.quadruped.stance import Stance, mirrored


@dataclass(frozen=True)
class Gait:
    footfalls: tuple[float, float, float, float]
    """When each paw lands, as a share of the stride: left fore, right fore, left hind, right hind."""
    duty: float
    """The share of the stride that a paw spends on the ground."""
    sweep: float
    """How far the body moves meanwhile, in leg lengths."""
    rate: float
    """Strides a second, for the unshaped rig."""
    step_height: float
    leap: float = 0
    """How high each end of the body rises while its paws are in the air, in leg lengths."""
    crouch: float = 0.08


@dataclass(frozen=True, eq=False)
class Repertoire:
    postures: Mapping[str, Callable[[np.random.Generator], Stance]]
    gaits: Mapping[str, Gait]
    moving: Callable[[np.random.Generator, Gait], Stance]
    """How it carries itself in a gait."""
    on_the_spot: Gait
    """How it shuffles its paws from one posture to the next."""

    @property
    def actions(self) -> tuple[str, ...]:
        return (*self.postures, *self.gaits)

    def stance(self, rng: np.random.Generator, action: str) -> Stance:
        if action in self.gaits:
            return self.moving(rng, self.gaits[action])
        stance = self.postures[action](rng)
        return mirrored(stance) if rng.random() < 0.5 else stance
