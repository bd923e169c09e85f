"""What the head, ears and tail do, whatever the rest is doing."""

from dataclasses import dataclass

import numpy as np

from synthrender.bodies.quadruped.body import HeadPose, TailPose
from synthrender.sampling.quadruped.stance import Stance


@dataclass(frozen=True)
class Expression:
    """The fields mean what those of `HeadPose` and `TailPose` do, where the stance leaves them free."""

    look: tuple[float, ...] = (0, 0, 0)
    """Degrees of turn, pitch and tilt."""
    mouth: float = 0
    tongue: float = 0
    ears_back: tuple[float, float] = (0, 0)
    tail_raised: float = 0
    tail_relaxed: float = 0
    tail_side: float = 0
    wag: float = 0

    def head(self, stance: Stance, bounce: float) -> HeadPose:
        """`bounce` runs from -1 to 1 with each step, and flaps the ears."""
        turn, pitch, tilt = stance.head + np.array(self.look) * stance.alert
        mouth = self.mouth * min(1, 2.5 * stance.alert)
        neck, tongue = stance.neck + 0.25 * pitch * stance.alert, self.tongue * min(1, 2 * mouth)
        return HeadPose(turn, pitch, tilt, neck, mouth, tongue, self.ears_back, ears_out=24 * max(bounce, 0))

    def tail(self, stance: Stance) -> TailPose:
        return TailPose(self.tail_raised, self.tail_relaxed, stance.tail_down, self.tail_side, self.wag)
