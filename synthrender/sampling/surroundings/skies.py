"""Photographed and procedural skies, and the camera's flash."""

from typing import Any

import numpy as np

from synthrender.errors import unknown
from synthrender.geometry.noise import tiling_noise
from synthrender.geometry.vectors import Array, heading, mix, ramp
from synthrender.paths import ASSETS
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Choice, Option, Range, Share
from synthrender.sampling.surroundings.photos import HDRIS, own_sky
from synthrender.scene.camera import Camera
from synthrender.scene.colors import daylight
from synthrender.scene.provenance import procedural
from synthrender.scene.scene import Light, Sky

OUTDOOR_HDRIS = ("city", "dawn", "forest", "night", "park", "sky", "sunrise", "sunset", "venice")
INDOOR_HDRIS = ("apartment", "bridge", "esplanade", "hall", "lab", "lobby", "studio", "warehouse", "workshop")
_NAMES = ["procedural", *OUTDOOR_HDRIS, *INDOOR_HDRIS]
_OUTDOORS = {
    "procedural": 9,
    "city": 2,
    "forest": 2,
    "park": 1.5,
    "sky": 1.5,
    "sunset": 1.5,
    "sunrise": 0.7,
    "venice": 0.7,
    "dawn": 0.3,
    "night": 0.3,
}

SKY_OPTIONS: list[Option] = [
    Choice("sky", _OUTDOORS, "the sky outdoors: an HDRI, or procedural", names=_NAMES),
    Choice(
        "room_light", dict.fromkeys(INDOOR_HDRIS, 1) | {"apartment": 4}, "the HDRI that lights a room", names=_NAMES
    ),
    HDRIS,
    Range("sun_height", (15, 70), "degrees, in a procedural sky", limits=(0, 90)),
    Range("cloud", (0, 1), "clear to overcast, in a procedural sky", limits=(0, 1)),
    Share("flash", 0.3, "indoor pictures taken with flash; a fifth as many outdoors"),
]


def hdri(name: str, rotation: float = 0, strength: float = 1) -> Sky:
    if name not in OUTDOOR_HDRIS + INDOOR_HDRIS:
        raise unknown("HDRI", name, OUTDOOR_HDRIS + INDOOR_HDRIS)
    return Sky(ASSETS / "skies" / f"{name}.exr", rotation, strength, levelled=True)


def sky(draw: Draw, indoors: bool = False, facing: float | None = None, **fixed: Any) -> tuple[Sky, list[Light]]:
    """`facing` is the azimuth of the photographer, who tends to have the sun behind them."""
    draw.require(SKY_OPTIONS, **fixed)
    draw.uses("places")
    if own := own_sky(draw):
        return own, []
    rng, name = draw.stream("sky"), draw["room_light" if indoors else "sky"]
    azimuth = rng.uniform(0, 360) if facing is None else facing + rng.normal(0, 75)
    if name != "procedural":
        # These panoramas have their brightest side about 36 degrees to the right of +x.
        return hdri(name, azimuth + 36), []
    cloud, height = draw["cloud"], draw["sun_height"]
    direction = heading(azimuth, height)
    power = 9 * float(ramp(cloud, 1.1, 0.3))
    sun = Light("sun", direction, power, daylight(0.55 - height / 180), size=1 + 25 * cloud**3)
    return Sky(procedural(_painted_sky(rng, cloud))), [sun]


def flash(rng: np.random.Generator, camera: Camera, strength: float = 1) -> Light:
    """A lamp just above the lens, a few times as bright at the focus as the surroundings."""
    position = camera.position - 0.07 * camera.extrinsics[1, :3] + rng.normal(0, 0.02) * camera.extrinsics[0, :3]
    return Light("lamp", position, strength * rng.uniform(60, 260) * camera.focus**2, daylight(-0.1), 0.015)


def _painted_sky(rng: np.random.Generator, cloud: float) -> Array:
    height = np.linspace(1, -1, 128, dtype=np.float32)[:, None]
    horizon, zenith, land = np.array([[0.85, 0.95, 1.1], [0.4, 0.56, 0.95], [0.07, 0.1, 0.05]], np.float32)[
        ..., None, None
    ]
    clouds = tiling_noise(rng, 256, 7, 3.5, 0.7)[:128]
    clear = mix(horizon, zenith, height.clip(0) ** 0.45)
    heavens = mix(clear, 1.15 - 0.14 * clouds, ramp(clouds + 5 * float(cloud) - 2.2, -0.5, 0.8))
    treetops = 0.04 + 0.02 * tiling_noise(rng, 64, 1.25, rough=1)[0].repeat(4)
    return mix(land * np.exp(0.3 * clouds), heavens, ramp(height, treetops - 0.01, treetops + 0.01)).transpose(1, 2, 0)
