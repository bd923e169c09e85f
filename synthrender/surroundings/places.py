"""Builds a place around an animal: a garden, a street or a room."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Option, Range, Share, pick
from synthrender.scene.backdrop import CATCHER_GREY
from synthrender.scene.camera import Camera
from synthrender.scene.colors import dye, rgb
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.scene import Backdrop, Light, Sky
from synthrender.scene.shapes import box
from synthrender.scene.vectors import Array, X, Z, heading, length, mix, turn
from synthrender.surroundings import props
from synthrender.surroundings.grounds import GROUND_OPTIONS, grass, ground
from synthrender.surroundings.photos import BACKDROPS, own_backdrop
from synthrender.surroundings.skies import SKY_OPTIONS, flash, sky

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
_SEAT_HEIGHT = 0.42


@dataclass(frozen=True, eq=False)
class Place:
    sky: Sky
    props: list[Part]
    lights: list[Light]
    backdrop: Backdrop | None = None


def place(draw: Draw, camera: Camera, track: Array, travel: Array | None = None) -> Place:
    """Nothing is put on the `track`, the points that subjects cover, nor where the camera goes.

    `camera` is as at the clip's start, and has since moved by `travel`.
    """
    draw.require(PLACE_OPTIONS)
    travel = np.zeros(3) if travel is None else travel
    indoors, site = draw["indoors"], _Site(draw, camera, track)
    if (photo := own_backdrop(draw)) is not None:
        light, lamps = sky(draw, indoors, site.azimuth)
        return Place(light, [], lamps, Backdrop(photo, box((0, 0, -0.5), (1000, 1000, 1), np.full(3, CATCHER_GREY))))
    parts: list[Part] = []
    if indoors:
        if not site.is_long and draw["sofa"]:
            parts += site.sofa()
        elif draw["rug"]:
            parts += site.rug()
        parts += [ground(draw, draw["floor"], site.level), *site.walls()]
    else:
        lawn = ground(draw, reach=max(site.rng.uniform(12, 40), 2 * site.radius + camera.focus))
        parts.append(lawn)
        if not draw["grounds"] and draw["ground"] == "grass":
            parts += grass(draw, lawn, camera.moved(travel), site.focus + travel, 1.6 * site.view_radius)
        if draw["fence"]:
            parts += site.fence()
    for _ in range(draw["clutter"] * (1 + int(site.radius / 2))):
        parts += site.behind(pick(site.rng, _INDOORS if indoors else _OUTDOORS))
    for _ in range(draw["toys"]):
        parts += site.beside(pick(site.rng, {props.toy: 3, props.pot: 1}))
    light, lamps = sky(draw, indoors, site.azimuth)
    rng = draw.stream("flash")
    if draw["flash"] and (indoors or rng.random() < 0.2):
        lamps.append(flash(rng, camera.moved(travel)))
    return Place(light, parts, lamps)


class _Site:
    def __init__(self, draw: Draw, camera: Camera, track: Array) -> None:
        self.rng, self.camera, self.level = draw.stream("place"), camera, 0.0
        self.track = track * [1, 1, 0]
        self.centre = (self.track.min(axis=0) + self.track.max(axis=0)) / 2
        self.radius = float(length(self.track - self.centre).max())
        self.focus = (camera.position + camera.focus * camera.extrinsics[2, :3]) * [1, 1, 0]
        self.view_radius = max(camera.focus * max(camera.size) / 2 / camera.intrinsics[0, 0], 0.3)
        self.is_long = self.radius > max(2 * self.view_radius, 1.2)
        towards = camera.position - self.focus
        self.azimuth = float(np.degrees(np.arctan2(towards[1], towards[0])))
        slide = np.linspace(0, np.ptp(track[:, 0]) * self.is_long, 40)[:, None, None] * X
        # All that the camera looks through, on its way too.
        self.sight = (np.linspace(self.focus, camera.position * [1, 1, 0], 12) + slide).reshape(-1, 3)

    def sofa(self) -> list[Mesh]:
        yaw = self.azimuth + self.rng.uniform(-30, 30)
        depth, width, _ = abs((self.track - self.centre) @ turn(2, yaw)).max(axis=0) + self.rng.uniform(0.03, 0.15)
        self.level = -_SEAT_HEIGHT
        meshes = self._put(props.sofa(self.rng, max(depth, 0.3), max(width + 0.2, 0.7), _SEAT_HEIGHT), self.centre, yaw)
        self.track = np.vstack([self.track, meshes[0].vertices * [1, 1, 0]])
        return meshes

    def rug(self) -> list[Mesh]:
        self.level = -0.004
        rug = box((0, 0, 0.002), (*self.rng.uniform(1, 2.6, 2), 0.004))
        return self._put(
            [props.upholstered(self.rng, rug)],
            self.focus + self.rng.normal(0, 0.3, 3) * [1, 1, 0],
            self.rng.uniform(0, 90),
        )

    def walls(self) -> list[Mesh]:
        color = mix(rgb("#ddd6c8"), dye(self.rng), self.rng.random() ** 2)
        yaw = self.azimuth + self.rng.uniform(-80, -10)
        span = 14 + 4 * self.radius
        return [
            mesh
            for side in (yaw, yaw + 90)
            for mesh in self._beyond(props.wall(self.rng, span, color), side, self.rng.uniform(0.05, 1.6))
        ]

    def fence(self) -> list[Mesh]:
        return self._beyond(
            props.fence(self.rng, 16 + 4 * self.radius),
            self.azimuth + self.rng.normal(0, 28),
            0.15 + self.rng.gamma(1.3, 1.5),
        )

    def behind(self, maker: Maker) -> list[Mesh]:
        meshes = maker(self.rng)
        radius = _radius(meshes)
        for _ in range(6):
            start = self.track[self.rng.integers(len(self.track))]
            spot = start - heading(self.azimuth + self.rng.normal(0, 45)) * (radius + self.rng.gamma(1.4, 0.8))
            if min(length(self.track - spot).min(), length(self.sight - spot).min() - 0.15) > radius + 0.04:
                return self._put(meshes, spot, self.azimuth + self.rng.normal(0, 40))
        return []

    def beside(self, maker: Maker) -> list[Mesh]:
        meshes = maker(self.rng)
        for _ in range(6):
            spot = self.focus + heading(self.rng.uniform(0, 360)) * self.view_radius * self.rng.uniform(0.3, 1.1)
            if (
                min(length(self.track - spot).min(), length(self.camera.position - spot) - 0.25)
                > _radius(meshes) + 0.025
            ):
                return self._put(meshes, spot, self.rng.uniform(0, 360))
        return []

    def _beyond(self, meshes: list[Mesh], yaw: float, gap: float) -> list[Mesh]:
        """Face `yaw` from past both the subjects and the camera."""
        front = heading(yaw)
        furthest = ((np.vstack([self.track, self.sight]) - self.centre) @ front).min()
        return self._put(meshes, self.centre + front * (furthest - gap - 0.1), yaw)

    def _put(self, meshes: list[Mesh], spot: Array, yaw: float) -> list[Mesh]:
        return [mesh.moved(spot + Z * self.level, turn(2, yaw)) for mesh in meshes]


def _radius(meshes: list[Mesh]) -> float:
    return max(float(length(mesh.vertices[:, :2]).max()) for mesh in meshes)
