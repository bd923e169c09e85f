"""The ground, and the grass that grows on it."""

from dataclasses import replace
from typing import Any

import numpy as np

from synthrender.geometry.noise import solid_noise
from synthrender.geometry.vectors import Array, Z, length, mix, ramp, turn, unit
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Choice, Option, Range
from synthrender.sampling.surroundings.photos import GROUNDS, own_ground
from synthrender.sampling.surroundings.textures import texture
from synthrender.scene.camera import Camera
from synthrender.scene.colors import dye, rgb, vary
from synthrender.scene.parts import Material, Mesh, Part, Strands
from synthrender.scene.shapes import sheet

OUTDOOR_GROUNDS = {
    "grass": 14, "autumn_leaves": 1, "forest_leaves": 1.3, "cracked_mud": 0.4, "dry_mud": 2, "cobble": 1,
    "pebbles": 1.3, "sand": 1.3, "snow": 1.3, "tiles": 1.3, "concrete": 3.5, "wood": 1,
}  # fmt: skip
_FLOORS = {"wood": 3, "carpet": 3, "tiles": 2}
GROUND_OPTIONS: list[Option] = [
    Choice("ground", OUTDOOR_GROUNDS, "the ground outdoors", names=[*OUTDOOR_GROUNDS, "carpet"]),
    Choice("floor", _FLOORS, "the floor indoors", names=[*OUTDOOR_GROUNDS, "carpet"]),
    GROUNDS,
    Range("ground_scale", (0.8, 1.8), "metres after which the ground's texture repeats", limits=(0.1, 100)),
    Range("grass_height", (0.015, 0.13), "in metres; 0 leaves only the texture", limits=(0, 1), skew=2),
]
_BLADES = 6000


def ground(draw: Draw, kind: str | None = None, level: float = 0, reach: float = 40, **fixed: Any) -> Mesh:
    """A flat ground that reaches this many metres each way."""
    draw.require(GROUND_OPTIONS, **fixed)
    draw.uses("places")
    rng, own = draw.stream("ground"), own_ground(draw)
    kind = (kind or draw["ground"]) if own is None else "own"
    steps = np.sinh(np.linspace(-4.5, 4.5, 31)) / np.sinh(4.5) * reach
    mesh = sheet(np.stack([*np.meshgrid(steps, steps), np.full((31, 31), level)], axis=-1))
    tint = mix(dye(rng, 0.25), rgb("#b8ab98"), rng.random()) if kind == "carpet" else vary(rng, np.full(3, 0.8), 0.17)
    # Broad patches hide the texture's repeats.
    patches = solid_noise(rng, mesh.vertices, 0.9)[:, None] * (0.04 if kind in (*_FLOORS, "snow") else 0.14)
    uv = (mesh.vertices @ turn(2, rng.uniform(0, 360)))[:, :2] / draw["ground_scale"] + rng.random(2)
    colors = (tint * np.exp(patches * [1.2, 1, 0.9])).clip(0, 1)
    picture = texture(kind, rng) if own is None else own
    uv[:, 1] *= picture.shape[1] / picture.shape[0]
    return replace(mesh, colors=colors, material=Material(texture=picture), uv=uv, smooth=False)


def grass(draw: Draw, lawn: Mesh, camera: Camera, centre: Array, radius: float) -> list[Part]:
    """Blades around `centre`. They stand still in the world as the centre moves, fading out towards `radius`."""
    height, rng, count = draw["grass_height"] * min(1, radius / 1.2), draw.stream("grass"), draw.strands(_BLADES)
    if not height or lawn.material.texture is None:
        return []
    home = np.column_stack([rng.uniform(-radius, radius, (count, 2)), np.zeros(count)])
    tufts = solid_noise(rng, home, 0.12)
    lean = rng.normal(0, 0.38, (count, 3)) * [1, 1, 0]
    roots = ((home - centre + radius) % (2 * radius) - radius + centre) * [1, 1, 0]
    tall = (
        height
        * np.exp(0.25 * tufts + rng.normal(0, 0.25, count))
        * ramp(length((roots - centre) * [1, 1, 0]), radius, 0.6 * radius)
    )
    tall *= ramp(length((roots - camera.position) * [1, 1, 0]), 0.25, 0.6)
    along = np.array([0, 0.55, 1])[:, None]
    points = roots[:, None] + tall[:, None, None] * (along * Z + along**2 * lean[:, None])
    soil = ((lawn.material.texture[::8, ::8] / 255) ** 2.2).mean(axis=(0, 1)) * lawn.colors.mean(axis=0)
    colors = soil * np.exp(
        rng.normal(0, 0.22, (count, 1)) + (0.12 * tufts + rng.gamma(1, 0.12, count))[:, None] * [1.4, 0.9, 0.8]
    )
    radii = np.tile(np.array([1, 0.85, 0.15]) * 0.0019 * radius * np.sqrt(_BLADES / count), (count, 1))
    blades = Strands(points, radii, colors[:, None] * (0.6 + 0.85 * along), unit(Z + 0.8 * lean))
    return [blades.subset(tall > 0.003, shadows=False)]
