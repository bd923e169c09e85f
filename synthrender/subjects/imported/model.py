"""Draws random shapes and poses of a user's model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from synthrender.checks import canonical
from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Choice, Option, Range
from synthrender.scene.parts import Part
from synthrender.scene.rig import Body, Rig
from synthrender.scene.scene import Subject
from synthrender.scene.vectors import Array
from synthrender.subjects import fur
from synthrender.subjects.imported.asset import ShapeKeys, Surface
from synthrender.subjects.imported.joinery import Joinery
from synthrender.subjects.imported.motion import Motion
from synthrender.subjects.imported.pelt import Pelt

_REST = "rest"


@dataclass(frozen=True)
class State:
    """All that decides one subject at one moment."""

    id: int
    clip: str
    time: float
    """Seconds into the clip, which loops."""
    scale: float
    shapes: tuple[tuple[str, float], ...]
    """Shape keys' names and values. The others are as the file has them."""
    jitter: float
    jitter_seed: int
    fur_length: float
    fur_seed: int
    strands: int


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    digest: str
    rig: Rig
    surfaces: list[Surface]
    motions: dict[str, Motion]
    rest: Motion
    keys: ShapeKeys
    joinery: Joinery
    omissions: list[str]
    """What the file has and the model has not."""

    @cached_property
    def options(self) -> list[Option]:
        clips = [*self.motions, *([] if _REST in map(canonical, self.motions) else [_REST])]
        return [
            Choice("clip", list(self.motions) or [_REST], "the animation to pose from", names=clips),
            Range("clip_start", (0, 1), "how far into the animation a still or a clip begins", limits=(0, 1)),
            Range("jitter", (0, 4), "degrees by which each bone strays from the animation", limits=(0, 60)),
            Range("scale", (0.9, 1.1), "of the whole model", limits=(0.01, 100), individual=True),
            Range("fur_length", 0, "as a share of the model's height", limits=(0, 0.5), individual=True),
            *(
                Range(_option(key), default, f"the shape key {key}", limits=(-10, 10), individual=True)
                for key, default in self._shapes.items()
            ),
        ]

    @cached_property
    def _shapes(self) -> dict[str, tuple[float, float] | None]:
        """Each free key's default. Only those that the file itself never uses are drawn at random."""
        used = np.any([motion.keyed for motion in self.motions.values()] + [self.rest.keys.any(axis=0)], axis=0)
        names = np.array(self.keys.names, str)
        free = dict.fromkeys(names[~self.keys.driven].tolist())
        return {name: None if used[names == name].any() else (0, 1) for name in free}

    @cached_property
    def _pelt(self) -> Pelt:
        return Pelt(self.rest.body(self.rig, 0), self.surfaces)

    def subject(self, draw: Draw, slot: int = 0, **fixed: Any) -> Subject:
        """The model on the ground at the origin, facing +x. Keyword arguments fix options."""
        return self.build(self.state(draw, slot, **fixed))

    def state(self, draw: Draw, slot: int = 0, **fixed: Any) -> State:
        own = draw.subject(slot)
        own.require(self.options, **fixed)
        motion = self.motions.get(own["clip"], self.rest)
        names = dict.fromkeys(name for name, free in zip(self.keys.names, self._free(motion)) if free)
        return State(
            id=own.subject_id,
            clip=own["clip"],
            time=own["clip_start"] * motion.seconds + draw.time if motion is not self.rest else 0,
            scale=own["scale"],
            shapes=tuple((name, own[_option(name)]) for name in names if own[_option(name)] is not None),
            jitter=own["jitter"],
            jitter_seed=int(own.stream("jitter").integers(2**32)),
            fur_length=own["fur_length"],
            fur_seed=int(own.traits("fur").integers(2**32)),
            strands=own.strands(fur.STRANDS),
        )

    def build(self, state: State) -> Subject:
        motion = self.motions.get(state.clip, self.rest)
        time, shapes = motion.looped(state.time), dict(state.shapes)
        pose, keys = motion.at(time)
        change = np.array([shapes.get(name, own) - own for name, own in zip(self.keys.names, keys)]) * self._free(
            motion
        )
        form = motion.form(self.rig, time, keys + change + change @ self.keys.follows)
        pose.turns[0] *= state.scale
        pose.shifts[0] = (state.scale - 1) * self.rig.joints[0]
        body = form.posed(pose)
        if state.jitter:
            strays = np.random.default_rng(state.jitter_seed).normal(0, state.jitter, (len(self.rig.bones), 3))
            pose = self.joinery.strayed(form, pose, strays)
            # It stays as far off the ground as the animation has it.
            pose.shifts[0, 2] += max(self._lowest(body), 0) - self._lowest(form.posed(pose))
            body = form.posed(pose)
        parts: list[Part] = [surface.on(body.vertices) for surface in self.surfaces]
        if state.fur_length:
            parts += self._pelt.grow(state.fur_seed, state.strands, body, state.fur_length, state.scale)
        return Subject(state.id, self.rig, tuple(parts), body.landmarks, body.joints)

    def _free(self, motion: Motion) -> Array:
        """The shape keys that neither a driver nor this clip moves."""
        return ~(self.keys.driven | (motion.keyed & motion.keys.any(axis=0)))

    def _lowest(self, body: Body) -> float:
        return float(min((surface.blend @ body.vertices[:, 2]).min() for surface in self.surfaces))


def _option(key: str) -> str:
    return f"shape_{canonical(key)}"
