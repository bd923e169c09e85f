"""A user's model, which builds its bodies."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from synthrender.bodies import fur
from synthrender.bodies.imported.animation import Animation
from synthrender.bodies.imported.asset import ShapeKeys, Surface
from synthrender.bodies.imported.body import ModelBody, shape_option
from synthrender.bodies.imported.joinery import Joinery
from synthrender.bodies.imported.pelt import Pelt
from synthrender.checks import canonical
from synthrender.errors import unknown
from synthrender.geometry.rest_shape import RestShape
from synthrender.geometry.rig import Posed, Rig
from synthrender.geometry.vectors import Array
from synthrender.scene.parts import Part
from synthrender.scene.subject import Subject

_REST = "rest"


@dataclass(frozen=True, eq=False)
class ImportedModel:
    name: str
    digest: str
    """Of its files."""
    identity: str
    """Of its files, and of how it was loaded."""
    rest_shape: RestShape
    surfaces: list[Surface]
    motions: dict[str, Animation]
    rest: Animation
    keys: ShapeKeys
    joinery: Joinery
    omissions: list[str]
    """What the file has and the model has not."""

    @property
    def rig(self) -> Rig:
        return self.rest_shape.rig

    @property
    def clips(self) -> list[str]:
        return [*self.motions, *([] if _REST in map(canonical, self.motions) else [_REST])]

    def free_keys(self, motion: Animation) -> Array:
        """Which shape keys neither a driver nor this animation moves."""
        return ~(self.keys.driven | motion.moved_keys)

    def build(self, body: ModelBody) -> Subject:
        body = body.checked()
        if body.clip not in self.clips:
            raise unknown("clip", body.clip, self.clips)
        motion = self.motions.get(body.clip, self.rest)
        time = motion.looped(body.time)
        pose, keys = motion.at(time)
        form = motion.form(self.rig, time, self._shaped(keys, dict(body.shapes), self.free_keys(motion)))
        pose.turns[0] *= body.scale
        pose.shifts[0] = (body.scale - 1) * self.rig.joints[0]
        posed = form.posed(pose)
        if body.jitter:
            strays = body.clip_seed.stream("jitter").normal(0, body.jitter, (len(self.rig.bones), 3))
            pose = self.joinery.strayed(form, pose, strays)
            # It stays as far off the ground as the animation has it.
            pose.shifts[0, 2] += max(self._lowest(posed), 0) - self._lowest(form.posed(pose))
            posed = form.posed(pose)
        parts: list[Part] = [surface.on(posed.vertices) for surface in self.surfaces]
        if body.fur_length:
            strands = body.detail.count(fur.STRANDS)
            parts += self._pelt.grow(body.seed.stream("fur"), strands, posed, body.fur_length, body.scale)
        frame = posed.landmarks, posed.joints, posed.turns, posed.vertices
        return Subject(body.id, self.rig, tuple(parts), *frame, rest=self.rest_shape).built_from(body)

    def _shaped(self, keys: Array, shapes: dict[str, float], free: Array) -> Array:
        options = [shape_option(name) for name in self.keys.names]
        settable = dict.fromkeys(option for option, is_free in zip(options, free) if is_free)
        for name in shapes.keys() - settable:
            raise unknown("shape key", name, settable)
        change = np.array([shapes.get(option, own) - own for option, own in zip(options, keys)]) * free
        return keys + change + change @ self.keys.follows

    @cached_property
    def _pelt(self) -> Pelt:
        return Pelt(self.rest.posed(self.rig, 0), self.surfaces)

    def _lowest(self, posed: Posed) -> float:
        return float(min((surface.blend @ posed.vertices[:, 2]).min() for surface in self.surfaces))
