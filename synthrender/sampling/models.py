"""Draws random shapes and poses of a user's model."""

from functools import cached_property
from typing import Any

import numpy as np

from synthrender.bodies.imported.body import ModelBody, shape_option
from synthrender.bodies.imported.model import ImportedModel
from synthrender.errors import SynthrenderError
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Choice, Option, Range
from synthrender.sampling.stored_bodies import BODIES, stored_body
from synthrender.scene.data import traits_of
from synthrender.scene.subject import Subject


class ModelSampler(ImportedModel):
    @cached_property
    def options(self) -> list[Option]:
        def ranged(name: str, default: Any, individual: bool = False) -> Range:
            low, high, meaning = traits_of(ModelBody)[name]
            return Range(name, default, meaning, limits=(low, high), individual=individual)

        return [
            Choice("clip", list(self.motions) or self.clips, "the animation to pose from", names=self.clips),
            Range("clip_start", (0, 1), "how far into the animation a still or a clip begins", limits=(0, 1)),
            ranged("jitter", (0, 4)),
            ranged("scale", (0.9, 1.1), individual=True),
            ranged("fur_length", 0, individual=True),
            *(
                Range(shape_option(key), default, f"the shape key {key}", limits=(-10, 10), individual=True)
                for key, default in self._shapes.items()
            ),
            BODIES,
        ]

    def subject(self, draw: Draw, slot: int = 0, **fixed: Any) -> Subject:
        """The model on the ground at the origin, facing +x. Keyword arguments fix options."""
        own = draw.subject(slot)
        own.require(self.options, **fixed)
        own.uses("imported models")
        body = stored_body(own, ModelBody, self.options) or self._body(own)
        if body.identity != self.identity:
            raise SynthrenderError(f"the stored body is of {body.model}, or of another version or loading of it")
        return self.build(body)

    def _body(self, own: Draw) -> ModelBody:
        motion = self.motions.get(own["clip"], self.rest)
        names = {shape_option(name) for name, free in zip(self.keys.names, self.free_keys(motion)) if free}
        return ModelBody(
            self.name,
            self.identity,
            own["clip"],
            time=own["clip_start"] * motion.seconds + own.time if motion is not self.rest else 0,
            jitter=own["jitter"],
            scale=own["scale"],
            fur_length=own["fur_length"],
            shapes=tuple((name, own[name]) for name in sorted(names) if own[name] is not None),
            **own.origin,
        )

    @cached_property
    def _shapes(self) -> dict[str, tuple[float, float] | None]:
        """Each free key's default. Only those that the file itself never uses are drawn at random."""
        used = np.any([motion.keyed for motion in self.motions.values()] + [self.rest.keys.any(axis=0)], axis=0)
        names = np.array(self.keys.names, str)
        free = dict.fromkeys(names[~self.keys.driven].tolist())
        return {name: None if used[names == name].any() else (0, 1) for name in free}
