"""A quadruped's actions through time. A still is a clip of no length."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from synthrender.bodies.quadruped.anatomy import FORE, HIND, LEGS
from synthrender.bodies.quadruped.body import LegPose, QuadrupedPose
from synthrender.bodies.quadruped.legs import Wishes
from synthrender.bodies.quadruped.posing import Poser
from synthrender.geometry.timeline import Schedule
from synthrender.geometry.vectors import Array, length, mix, ramp
from synthrender.sampling.quadruped.expression import Expression
from synthrender.sampling.quadruped.repertoire import Repertoire
from synthrender.sampling.quadruped.stance import Stance, blend, each_leg

_CHANGE_SECONDS = 1.5
_TICK = 0.01
_SWING_FOLD = each_leg((0, 0, 0, -8, -35, -100), (0, 0, 0, -10, -25, -35))


class Motion:
    def __init__(
        self,
        rng: np.random.Generator,
        poser: Poser,
        repertoire: Repertoire,
        actions: list[str],
        duration: float,
        lameness: Array,
    ) -> None:
        """The actions share the duration equally. `lameness` is from 0 to 1 for each leg."""
        self.actions, self.leg, self._lameness = actions, poser.trunk.leg_length, lameness
        self._trunk, self._legs = poser.trunk, poser.legs
        gaits = [repertoire.gaits.get(action, repertoire.on_the_spot) for action in actions]
        self._stances = [repertoire.stance(rng, action) for action in actions]
        self._schedule = Schedule(len(actions), duration, _CHANGE_SECONDS)
        self._times = np.arange(-3, duration + 3, _TICK)
        tempo = np.sqrt(poser.species.leg_length / self.leg) * rng.uniform(0.9, 1.1)
        rate = self._through([gait.rate * tempo for gait in gaits])
        speed = self._through([gait.sweep * self.leg * gait.rate * tempo / gait.duty for gait in gaits])
        self._travel = self._from_start(speed)
        footfalls = np.unwrap([gait.footfalls for gait in gaits], period=1, axis=0)
        # A still of a jump is taken in the air.
        start = rng.uniform(0.25, 0.68) if actions[0] == "jump" else rng.random()
        self._cycles = np.maximum.accumulate(start + self._from_start(rate) - self._through(footfalls), axis=-1)
        self._duty = self._through([gait.duty for gait in gaits]) * (1 - 0.3 * lameness)[:, None]
        self._heights = self._through([(gait.step_height, gait.leap) for gait in gaits]) * self.leg
        self._paws = np.array([self._paw_places(stance) for stance in self._stances])
        self._changing = len(actions) > 1
        if self._changing:
            self._settle()
        self._places = self._through(self._paws)
        self._places[:, 0] += self._travel

    def travel(self, time: float) -> float:
        """Metres along x since the clip began."""
        return float(np.interp(time, self._times, self._travel))

    def action(self, time: float) -> str:
        left, taken, share = self._schedule.at(time)
        return self.actions[taken if share > 0.5 else left]

    def pose(self, time: float, expression: Expression) -> QuadrupedPose:
        left, taken, share = self._schedule.at(time)
        stance = blend(self._stances[left], self._stances[taken], share)
        steps = [self._step(leg, time) for leg in range(4)]
        paws, swing, effort = (np.array(column) for column in zip(*steps))
        step_height, leap = (np.interp(time, self._times, column) for column in self._heights)
        arc = np.sin(np.pi * swing) * effort
        flight = leap * np.array([arc[FORE].mean(), arc[HIND].mean()])
        paws[:, 2] += step_height * arc + np.repeat(flight, 2) * np.minimum(3 * arc, 1)
        paws[:, 0] -= self.travel(time)
        # A paw that bears no weight glides to its new place.
        paws = mix(self._schedule.blend(self._paws, time), paws, stance.planted[:, None])
        # A lame animal lifts the end that hurts while the sore paw is down.
        spared = 0.06 * self.leg * (self._lameness * (0.5 - arc)).reshape(2, 2).sum(axis=1) * effort.max()
        gathered = (paws[HIND, 0].mean() - paws[FORE, 0].mean()) / self.leg + 1.15
        stance = replace(
            stance,
            arch=stance.arch + gathered * min(150 * leap / self.leg, 22),
            neck=stance.neck + 250 * spared[0] / self.leg,
        )
        folded = stance.angles + _SWING_FOLD * (np.sin(np.pi * swing**0.75) * effort)[:, None]
        bearing = stance.planted * ramp(arc, 0.7, 0)
        behind = (paws - self._places[..., np.searchsorted(self._times, time)])[:, 0] + self.travel(time)
        slope = stance.slope + behind / self.leg * [55, 55, 75, 75]
        rise = flight + np.minimum(spared, 0.01 * self.leg) - 0.012 * self.leg * (effort - arc).mean()
        trunk = stance.trunk(tuple(rise / self.leg))
        offsets = self._legs.paw_offsets(paws, stance.slope, *self._trunk.place(trunk))
        planted = stance.planted**2 * mix(1, 0.45, arc)
        columns = (
            map(tuple, folded),
            map(tuple, offsets),
            planted,
            bearing * stance.planted,
            slope,
            stance.slope,
            stance.limp,
        )
        legs = dict(zip(LEGS, map(LegPose, *columns)))
        head, tail = expression.head(stance, bounce=2 * arc.mean() - effort.mean()), expression.tail(stance)
        return QuadrupedPose(trunk, **legs, head=head, tail=tail, settling=not self._changing)

    def _through(self, values: ArrayLike) -> Array:
        """From a value for each action to one for each tick, on the last axis, where it can be searched in place."""
        return np.ascontiguousarray(np.moveaxis(self._schedule.blend(values, self._times), 0, -1))

    def _from_start(self, rates: Array) -> Array:
        total = rates.cumsum() * _TICK
        return total - np.interp(0, self._times, total)

    def _paw_places(self, stance: Stance) -> Array:
        offsets = np.pad(stance.paws, ((0, 0), (0, 1)))
        return self._legs.paw_places(offsets, stance.slope, *self._trunk.place(stance.trunk()))

    def _settle(self) -> None:
        """Find where each posture's legs come to rest. Blending those is smooth; settling every frame anew is not."""
        for number, (stance, paws) in enumerate(zip(self._stances, self._paws)):
            wishes = Wishes(stance.angles, paws, stance.planted, stance.slope, stance.planted, stance.limp)
            _, paws[:], angles = self._legs.solve(wishes, *self._trunk.place(stance.trunk()))
            self._stances[number] = replace(stance, angles=angles)

    def _step(self, leg: int, time: float) -> tuple[Array, float, float]:
        """The paw's place in the world, how far through its swing it is, and how real a step that is.

        Each footprint is where the paw belongs halfway through its time on the ground, so a planted paw never slides.
        """
        cycles = self._cycles[leg]
        stride, phase = divmod(np.interp(time, self._times, cycles), 1)
        duties = np.interp([stride, stride + 1], cycles, self._duty[leg])
        middles = stride + np.array([0, 1]) + duties / 2
        last, following = np.array([np.interp(middles, cycles, column) for column in self._places[leg]]).T
        swing = max((phase - duties[0]) / (1 - duties[0]), 0)
        effort = min(float(length(following - last)) / (0.5 * self.leg), 1)
        return mix(last, following, mix(swing, ramp(swing, 0, 1), 0.75)), swing, effort
