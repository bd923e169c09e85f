"""Where and how a standing person is photographed: clinic, studio or home, from clinical or handheld views."""

import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from synthrender.bodies.human.anatomy import human_rig, level
from synthrender.bodies.human.body import HumanBody
from synthrender.errors import SynthrenderError
from synthrender.geometry.chance import pick
from synthrender.geometry.timeline import sway
from synthrender.geometry.vectors import Array, Z, heading, mix, turn
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Choice, Option, Range, Share
from synthrender.sampling.surroundings import props
from synthrender.sampling.surroundings.photos import BACKDROPS, HDRIS, own_backdrop, own_sky
from synthrender.sampling.surroundings.places import Place
from synthrender.sampling.surroundings.skies import flash, hdri
from synthrender.scene.backdrop import CATCHER_GREY
from synthrender.scene.camera import Camera
from synthrender.scene.colors import daylight, dye, rgb, vary
from synthrender.scene.parts import Part
from synthrender.scene.scene import Backdrop, Light
from synthrender.scene.shapes import box, sheet
from synthrender.scene.subject import Subject

_AZIMUTHS = {"frontal": 0, "left_oblique": 45, "right_oblique": -45, "left_profile": 90, "right_profile": -90}
_VIEWS = {"frontal": 3, "left_oblique": 1.5, "right_oblique": 1.5, "left_profile": 1, "right_profile": 1, "handheld": 6}
VIEW_OPTIONS: list[Option] = [
    Choice("view", _VIEWS, "a clinical view, or a free one"),
    Range("azimuth", None, "degrees round her, in place of the view's: 90 is on her left", limits=(-180, 180)),
    Range("elevation", None, "degrees above her chest, in place of the view's", limits=(-12, 28)),
    Range("fov", None, "field of view in degrees, in place of the view's", limits=(8, 55)),
    Range("fill", (0.6, 0.92), "the share of the frame that the torso spans", limits=(0.15, 1)),
]
ROOM_OPTIONS: list[Option] = [
    Choice("setting", ["clinic", "studio", "home"], "the room and its lighting"),
    Share("flash", 0.25, "pictures taken with flash"),
    replace(HDRIS, help="your own panoramas, in place of the room, for clothed figures"),
    replace(BACKDROPS, help="your own photos, in place of the room, for clothed figures"),
]
# Training never sees the others' elevations, handheld azimuths, HDRIs or numbered rooms.
_ELEVATIONS = {
    "train": {"clinical": [(-3, 3)], "handheld": [(-3, 3), (10, 16), (23, 28)]},
    "held out": {"clinical": [(-8, -4), (4, 9)], "handheld": [(-10, -4), (4, 9), (17, 22)]},
}
_HELD_OUT_AZIMUTHS, _HELD_OUT_WIDTH = np.arange(-157.5, 180, 45), 6
_HDRIS = {
    "train": ("apartment", "hall", "lab", "studio", "warehouse", "bridge"),
    "held out": ("lobby", "workshop", "esplanade"),
}
_ROOMS = {"train": (0, 400), "val": (400, 500), "test": (500, 600)}


def _pool(draw: Draw) -> str:
    return "train" if draw.split == "train" else "held out"


def torso_camera(draw: Draw, person: Subject, **fixed: Any) -> Camera:
    """Frames a person who faces +x, from neck to hips."""
    frame = _torso_box(person)
    draw.require(VIEW_OPTIONS, **fixed)
    draw.uses("rooms")
    rng, handheld = draw.stream("view"), draw["view"] == "handheld"
    azimuth = _handheld_azimuth(rng, _pool(draw)) if handheld else _AZIMUTHS[draw["view"]] + rng.uniform(-3, 3)
    elevation = rng.uniform(*pick(rng, _ELEVATIONS[_pool(draw)]["handheld" if handheld else "clinical"]))
    fov, roll = (rng.uniform(28, 48), rng.normal(0, 4)) if handheld else (rng.uniform(16, 32), rng.normal(0, 0.5))
    fill = draw["fill"]
    offset = rng.uniform(-0.5, 0.5, 2) * (1 - fill) * (0.8 if handheld else 0.2) + [0, 0.2 * (1 - fill)]
    angles = draw.get("azimuth", azimuth), draw.get("elevation", elevation), draw.get("fov", fov)
    camera = Camera.framing(frame, *angles, fill, draw.size, roll, offset)
    phases = rng.uniform(0, 7, 3)
    return camera.moved(0.012 * handheld * sway(draw.time, rng.uniform(1, 3, 3), phases))


def _torso_box(person: Subject) -> Array:
    """Only her height decides its size, so it stays still through a clip, and through a change of shape."""
    if not isinstance(person.body, HumanBody):
        raise SynthrenderError("torso_camera frames a woman from human() or build(); for others, use photographer()")
    torso, pelvis = (human_rig().sites[name] for name in ("torso", "pelvis"))
    corners = torso.centre + np.stack(np.meshgrid(*[[-1, 1]] * 3), axis=-1).reshape(-1, 3) * torso.radii
    return corners * person.body.shape.height / level("crown") + (person.joints[0] - pelvis.centre) * [1, 1, 0]


def _handheld_azimuth(rng: np.random.Generator, pool: str) -> float:
    while True:
        azimuth = (rng.normal(0, 55) + 180) % 360 - 180
        apart = abs(azimuth - _HELD_OUT_AZIMUTHS).min()
        if apart > _HELD_OUT_WIDTH + 1 if pool == "train" else apart < _HELD_OUT_WIDTH:
            return azimuth


def room(draw: Draw, camera: Camera, clothed: bool = False, **fixed: Any) -> Place:
    """A room round the origin, with its back wall facing the camera. Only if `clothed` are users' pictures used."""
    draw.require(ROOM_OPTIONS, **fixed)
    draw.uses("rooms")
    for name in (HDRIS.name, BACKDROPS.name):
        if draw.settings[name] and draw.subject().settings.get("clothed") == 0:
            raise SynthrenderError(f"adults only: {name} go with clothed figures only, and clothed is 0")
    setting, number = draw["setting"], int(draw.stream("room").integers(*_ROOMS[draw.split]))
    rng = np.random.default_rng([number, zlib.crc32(setting.encode())])
    light = pick(rng, _HDRIS[_pool(draw)])
    draw.note(environment=f"{setting} {number}", hdri=light)
    backwards = -camera.extrinsics[2, :3]
    facing = float(np.degrees(np.arctan2(backwards[1], backwards[0])))
    parts, lamps, ambient = {"clinic": _clinic, "studio": _studio, "home": _home}[setting](rng)
    rotation = turn(2, facing)
    lamps = [replace(lamp, position=rotation @ np.asarray(lamp.position)) for lamp in lamps]
    if draw["flash"]:
        lamps.append(flash(draw.stream("flash"), camera, 0.6))
    sky, backdrop = hdri(light, facing + 36 + rng.normal(0, 50), ambient), None
    if clothed and (own := own_sky(draw)):
        sky, parts, lamps = own, [], []
    if clothed and (photo := own_backdrop(draw)) is not None:
        wall = replace(box((-0.9, 0, 1.5), (0.1, 40, 40), np.full(3, CATCHER_GREY)), shadows=False)
        parts, backdrop = [], Backdrop(photo, wall.moved(rotation=rotation))
    return Place(sky, [part.moved(rotation=rotation) for part in parts], lamps, backdrop)


Furnishing = tuple[list[Part], list[Light], float]


def _lamp(azimuth: float, elevation: float, strength: float, radius: float, warmth: float = 0) -> Light:
    return Light("lamp", 1.2 * Z + 2 * heading(azimuth, elevation), 330 * strength, daylight(warmth), radius)


def _floor(color: Array) -> Part:
    return box((0, 0, -0.05), (14, 14, 0.1), color)


def _clinic(rng: np.random.Generator) -> Furnishing:
    color = vary(rng, rgb(pick(rng, ["#5f8fc0", "#3c62a8", "#c9ccd0", "#7d8590", "#1c1d22", "#d8d4c8", "#5f9c8c"])))
    wall = replace(box((-rng.uniform(0.5, 1), 0, 1.5), (0.1, 12, 3), color), shadows=False)
    spread, strength = rng.uniform(30, 55), rng.uniform(0.3, 0.6)
    lamps = (
        [_lamp(side * spread, 15, strength, 0.4) for side in (-1, 1)]
        if rng.random() < 0.6
        else [_lamp(rng.normal(0, 30), 55, 1, 0.5)]
    )
    return [wall, _floor(rgb("#a8aaa8"))], lamps, rng.uniform(0.35, 0.8)


def _studio(rng: np.random.Generator) -> Furnishing:
    sweep = np.radians(np.linspace(0, 90, 8))
    profile = [(5, 0), *zip(-0.5 - 0.7 * np.sin(sweep), 0.7 - 0.7 * np.cos(sweep)), (-1.2, 4)]
    paper = sheet(np.array([[(x, y, z) for y in (-6, 6)] for x, z in profile]), dye(rng, 0.35))
    side = rng.choice([-1, 1])
    lamps = [_lamp(side * rng.uniform(20, 60), rng.uniform(15, 40), rng.uniform(0.7, 1.3), rng.uniform(0.2, 0.6))]
    if rng.random() < 0.4:
        lamps.append(_lamp(-side * rng.uniform(95, 115), 25, 0.7, 0.2))
    return [replace(paper, shadows=False)], lamps, rng.uniform(0.25, 0.6)


def _home(rng: np.random.Generator) -> Furnishing:
    color, depth, yaw = mix(rgb("#ddd6c8"), dye(rng), rng.random() ** 2), rng.uniform(1.5, 2.6), rng.uniform(-25, 25)
    meshes = [mesh.moved((-depth, 0, 0)) for mesh in props.wall(rng, 14, color)]
    for y in rng.permutation([-1.3, 0, 1.3])[: rng.integers(1, 4)]:
        furniture = pick(rng, [props.shelves, props.shelves, props.sofa, props.table])(rng)
        meshes += [mesh.moved((0.5 - depth, y + rng.normal(0, 0.2), 0)) for mesh in furniture]
    for y in rng.normal(0, 1, 2):
        frame = props.dressed(
            box((0.04 - depth, y, rng.uniform(1.3, 1.7)), (0.03, *rng.uniform(0.3, 0.7, 2))), "ornament", rng
        )
        meshes.append(frame)
    floor = props.dressed(box((0, 0, -0.05), (14, 14, 0.1)), pick(rng, ["wood", "tiles"]), rng, 0.6)
    lamps = [
        _lamp(
            rng.normal(0, 50),
            rng.uniform(10, 60),
            rng.uniform(0.3, 0.8),
            rng.uniform(0.08, 0.4),
            rng.uniform(-0.2, 0.7),
        )
    ]
    return [*(mesh.moved(rotation=turn(2, yaw)) for mesh in meshes), floor], lamps, rng.uniform(0.6, 1.1)
