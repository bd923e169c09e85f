"""Places one or more dogs near one another."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from synthrender.bodies.building import build
from synthrender.bodies.species.dog.gear import lead
from synthrender.geometry.vectors import Array, X, Y, heading
from synthrender.limits import MAX_SUBJECTS
from synthrender.sampling.dog.dog import DOG_OPTIONS, dog_body, dog_course
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Option, Range
from synthrender.scene.parts import Mesh
from synthrender.scene.subject import Subject

PACK_OPTIONS: list[Option] = [Range("dogs", 1, "dogs in a picture", limits=(1, MAX_SUBJECTS), whole=True), *DOG_OPTIONS]
_GAP, _TRACK_STEP = 0.05, 0.1


@dataclass(frozen=True, eq=False)
class Pack:
    dogs: list[Subject]
    leads: list[Mesh]
    outline: Array
    """Points to frame. They are the same for every frame of a clip."""
    travel: Array
    """How far the first dog has come."""
    track: Array
    """Points on all the ground that the dogs cover in the clip."""


def dog_pack(draw: Draw, viewer: tuple[float, float] | None = None, **fixed: Any) -> Pack:
    """The first dog faces +x at the origin. In a clip the others keep to lanes beside it, so that none collide."""
    draw.require(PACK_OPTIONS[:1], **{"dogs": fixed.pop("dogs")} if "dogs" in fixed else {})
    dogs: list[Subject] = []
    outlines: list[Array] = []
    bodies, tracks, leads = [], [], []
    for slot in range(draw["dogs"]):
        own = draw.subject(slot)
        rng = own.stream("place")
        yaw = rng.normal(0, 70) if slot and not draw.duration else 0
        bodies.append(body := dog_body(draw, slot, viewer and (viewer[0] - yaw, viewer[1]), **fixed))
        subject = build(body.moved(yaw=yaw))
        outline, distance = dog_course(own, body) if draw.duration else (subject.outline, 0)
        shift = np.zeros(3)
        if slot:
            shift = (_lane if draw.duration else _nearest_gap)(rng, outline, np.concatenate(outlines))
        dogs.append(subject.moved(shift))
        outlines.append(outline + shift)
        tracks.append(_swept(outlines[-1], distance) if draw.duration else outlines[-1][::5])
        collar = dogs[-1].parts[-1]
        if isinstance(collar, Mesh) and collar.role == "clothes" and own["lead"] and not draw.is_negative:
            leads.append(lead(own.stream("lead"), collar))
    return Pack(dogs, leads, np.concatenate(outlines), np.array(bodies[0].position, float), np.concatenate(tracks))


def _swept(outline: Array, distance: float) -> Array:
    """A grid on the ground that the outline passes over."""
    low, high = outline.min(axis=0), outline.max(axis=0) + X * distance
    x, y = (np.linspace(low[axis], high[axis], 2 + int((high - low)[axis] / _TRACK_STEP)) for axis in (0, 1))
    return np.stack(np.meshgrid(x, y, [0]), axis=-1).reshape(-1, 3)


def _nearest_gap(rng: np.random.Generator, outline: Array, others: Array) -> Array:
    """Walk in from a random side until the dog almost touches another."""
    direction, tree = heading(rng.uniform(0, 360)), KDTree(others[:, :2])
    centring = (others.mean(axis=0) - outline.mean(axis=0)) * [1, 1, 0]
    distance = float(np.ptp(others, axis=0).sum() + np.ptp(outline, axis=0).sum())
    while distance > 0:
        gap = tree.query((outline + centring + direction * distance)[:, :2])[0].min()
        if gap < 1.5 * _GAP:
            break
        distance -= gap - _GAP
    return centring + direction * (distance + rng.uniform(0, 0.1))


def _lane(rng: np.random.Generator, outline: Array, others: Array) -> Array:
    side = rng.choice([-1, 1])
    across = (side * others[:, 1]).max() - (side * outline[:, 1]).min() + 4 * _GAP
    return X * rng.normal(0, 0.3) + Y * side * across
