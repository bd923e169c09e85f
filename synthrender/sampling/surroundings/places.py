"""Builds a place around an animal: a garden, a street or a room."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from synthrender.errors import SynthrenderError
from synthrender.geometry.chance import pick
from synthrender.geometry.vectors import Array, X, Z, heading, length, mix, turn
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Option, Range, Share
from synthrender.sampling.surroundings import props
from synthrender.sampling.surroundings.grounds import GROUND_OPTIONS, grass, ground
from synthrender.sampling.surroundings.photos import BACKDROPS, own_backdrop
from synthrender.sampling.surroundings.scenery import Scenery
from synthrender.sampling.surroundings.skies import SKY_OPTIONS, flash, sky
from synthrender.scene.backdrop import CATCHER_GREY
from synthrender.scene.camera import Camera
from synthrender.scene.colors import dye, rgb
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.scene import Backdrop, Light, Sky
from synthrender.scene.shapes import box

PLACE_OPTIONS: list[Option] = [
    Share("indoors", 0.3, "pictures taken indoors"),
    Share("sofa", 0.25, "indoor pictures on a sofa, unless the subject travels"),
    Share("rug", 0.4, "indoor floors with a rug"),
    Share("fence", 0.55, "outdoor pictures with a fence, hedge or wall behind"),
    Range("clutter", (0, 7), "furniture, plants and bystanders", limits=(0, 100), whole=True),
    Range("toys", (0, 2), "toys and pots near the subject, which may hide it", limits=(0, 100), whole=True, skew=2),
    *GROUND_OPTIONS,
    *SKY_OPTIONS,
    BACKDROPS,
]
Maker = Callable[[np.random.Generator], list[Mesh]]
_OUTDOORS: dict[Maker, float] = {
    props.bush: 4,
    props.tree: 2,
    props.rock: 1.5,
    props.person: 1.5,
    props.table: 1,
    props.pot: 1,
}
_INDOORS: dict[Maker, float] = {
    props.table: 3,
    props.shelves: 2,
    props.crate: 2,
    props.cushion: 2,
    props.sofa: 1.5,
    props.person: 1,
}
_SEAT_HEIGHT, _SIGHT_STEP, _FLOOR_REACH = 0.42, 0.2, 40


@dataclass(frozen=True, eq=False)
class Place:
    sky: Sky
    props: list[Part]
    lights: list[Light]
    backdrop: Backdrop | None = None


def place(draw: Draw, camera: Camera, track: Array, travel: Array | None = None, **fixed: Any) -> Place:
    """Nothing is put on the `track`, the points that subjects cover, nor where the camera goes.

    `camera` is as at the clip's start, and has since moved by `travel`.
    """
    draw.require(PLACE_OPTIONS, **fixed)
    draw.uses("places", *["places in clips"] * bool(draw.duration))
    if draw.settings["grounds"] and draw.settings["backdrops"]:
        raise SynthrenderError("backdrops take the place of the ground too, so give either them or grounds")
    travel = np.zeros(3) if travel is None else travel
    where = (
        zlib.crc32(np.ascontiguousarray(track)),
        camera.extrinsics.tobytes(),
        camera.intrinsics.tobytes(),
        camera.focus,
    )
    indoors, site = draw["indoors"], draw.once_per_clip(where, lambda: _Clearing(camera, track))
    if (photo := own_backdrop(draw)) is not None:
        light, lamps = sky(draw, indoors, site.azimuth)
        catcher = box(travel * [1, 1, 0] - Z / 2, (1000, 1000, 1), np.full(3, CATCHER_GREY))
        return Place(light, [], lamps, Backdrop(photo, catcher))
    sofa = indoors and not site.is_long and draw["sofa"]
    wanted = _Wanted(
        indoors,
        sofa,
        indoors and not sofa and draw["rug"],
        not indoors and draw["fence"],
        draw["clutter"],
        draw["toys"],
    )
    fixtures = draw.once_per_clip((site, wanted), lambda: _Fixtures(draw.stream("place"), site, wanted))
    parts: list[Part] = [*fixtures.seat]
    if indoors:
        parts.append(ground(draw, draw["floor"], fixtures.level, fixtures.reach))
    else:
        parts.append(lawn := ground(draw, reach=fixtures.reach))
        if not draw["grounds"] and draw["ground"] == "grass":
            parts += grass(draw, lawn, camera.moved(travel), site.focus + travel, 1.6 * site.view_radius)
    parts += fixtures.standing.around(site.focus + travel, camera.focus) if site.is_long else fixtures.standing.all()
    light, lamps = sky(draw, indoors, site.azimuth)
    rng = draw.stream("flash")
    if draw["flash"] and (indoors or rng.random() < 0.2):
        lamps.append(flash(rng, camera.moved(travel)))
    return Place(light, parts, lamps)


class _Wanted(NamedTuple):
    indoors: bool
    sofa: bool
    rug: bool
    fence: bool
    clutter: int
    toys: int


class _Clearing:
    """The ground that the subjects and the camera need."""

    def __init__(self, camera: Camera, track: Array) -> None:
        self.camera, self.track = camera, track * [1, 1, 0]
        self.centre = (self.track.min(axis=0) + self.track.max(axis=0)) / 2
        self.radius = float(length(self.track - self.centre).max())
        self.focus = (camera.position + camera.focus * camera.extrinsics[2, :3]) * [1, 1, 0]
        self.view_radius = max(camera.focus * max(camera.size) / 2 / camera.intrinsics[0, 0], 0.3)
        self.is_long = self.radius > max(2 * self.view_radius, 1.2)
        towards = camera.position - self.focus
        self.azimuth = float(np.degrees(np.arctan2(towards[1], towards[0])))
        slide = np.arange(0, np.ptp(track[:, 0]) * self.is_long + _SIGHT_STEP, _SIGHT_STEP)[:, None, None] * X
        # All that the camera looks through, on its way too.
        self.sight = (np.linspace(self.focus, camera.position * [1, 1, 0], 12) + slide).reshape(-1, 3)


class _Fixtures:
    """All that stays where it is through a clip."""

    def __init__(self, rng: np.random.Generator, site: _Clearing, wanted: _Wanted) -> None:
        self.rng, self.site, self.track, self.level = rng, site, site.track, 0.0
        self.seat = self.sofa() if wanted.sofa else self.rug() if wanted.rug else []
        usual = _FLOOR_REACH if wanted.indoors else max(rng.uniform(12, 40), 2 * site.radius + site.camera.focus)
        # The ground is centred on the track's start, and must go on past its end.
        self.reach = max(usual, 3 * site.radius)
        self._to_track, self._to_sight = (KDTree(each, balanced_tree=False).query for each in (self.track, site.sight))
        bounds = self.walls() if wanted.indoors else self.fence() if wanted.fence else []
        makers, things = _INDOORS if wanted.indoors else _OUTDOORS, []
        for _ in range(wanted.clutter * (1 + int(site.radius / 2))):
            things += self.behind(pick(rng, makers))
        for _ in range(wanted.toys):
            things += self.beside(pick(rng, {props.toy: 3, props.pot: 1}))
        self.standing = Scenery(bounds, things)

    def sofa(self) -> list[Mesh]:
        yaw = self.site.azimuth + self.rng.uniform(-30, 30)
        depth, width, _ = abs((self.track - self.site.centre) @ turn(2, yaw)).max(axis=0) + self.rng.uniform(0.03, 0.15)
        self.level = -_SEAT_HEIGHT
        meshes = self._put(
            props.sofa(self.rng, max(depth, 0.3), max(width + 0.2, 0.7), _SEAT_HEIGHT), self.site.centre, yaw
        )
        self.track = np.vstack([self.track, meshes[0].vertices * [1, 1, 0]])
        return meshes

    def rug(self) -> list[Mesh]:
        self.level = -0.004
        rug = box((0, 0, 0.002), (*self.rng.uniform(1, 2.6, 2), 0.004))
        return self._put(
            [props.upholstered(self.rng, rug)],
            self.site.focus + self.rng.normal(0, 0.3, 3) * [1, 1, 0],
            self.rng.uniform(0, 90),
        )

    def walls(self) -> list[Mesh]:
        color = mix(rgb("#ddd6c8"), dye(self.rng), self.rng.random() ** 2)
        yaw = self.site.azimuth + self.rng.uniform(-80, -10)
        span = 14 + 4 * self.site.radius
        return [
            mesh
            for side in (yaw, yaw + 90)
            for mesh in self._beyond(props.wall(self.rng, span, color), side, self.rng.uniform(0.05, 1.6))
        ]

    def fence(self) -> list[Mesh]:
        return self._beyond(
            props.fence(self.rng, 16 + 4 * self.site.radius),
            self.site.azimuth + self.rng.normal(0, 28),
            0.15 + self.rng.gamma(1.3, 1.5),
        )

    def behind(self, maker: Maker) -> list[Mesh]:
        meshes = maker(self.rng)
        radius = _radius(meshes)
        for _ in range(6):
            start = self.track[self.rng.integers(len(self.track))]
            spot = start - heading(self.site.azimuth + self.rng.normal(0, 45)) * (radius + self.rng.gamma(1.4, 0.8))
            if min(self._to_track(spot)[0], self._to_sight(spot)[0] - 0.15) > radius + 0.04:
                return self._put(meshes, spot, self.site.azimuth + self.rng.normal(0, 40))
        return []

    def beside(self, maker: Maker) -> list[Mesh]:
        meshes = maker(self.rng)
        for _ in range(6):
            spot = self.site.focus + heading(self.rng.uniform(0, 360)) * self.site.view_radius * self.rng.uniform(
                0.3, 1.1
            )
            if min(self._to_track(spot)[0], length(self.site.camera.position - spot) - 0.25) > _radius(meshes) + 0.025:
                return self._put(meshes, spot, self.rng.uniform(0, 360))
        return []

    def _beyond(self, meshes: list[Mesh], yaw: float, gap: float) -> list[Mesh]:
        """Face `yaw` from past both the subjects and the camera."""
        front = heading(yaw)
        furthest = ((np.vstack([self.track, self.site.sight]) - self.site.centre) @ front).min()
        return self._put(meshes, self.site.centre + front * (furthest - gap - 0.1), yaw)

    def _put(self, meshes: list[Mesh], spot: Array, yaw: float) -> list[Mesh]:
        return [mesh.moved(spot + Z * self.level, turn(2, yaw)) for mesh in meshes]


def _radius(meshes: list[Mesh]) -> float:
    return max(float(length(mesh.vertices[:, :2]).max()) for mesh in meshes)
