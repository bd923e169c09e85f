"""Weaves and prints, as small repeating pictures."""

from dataclasses import dataclass

import numpy as np

from synthrender.geometry.chance import pick
from synthrender.geometry.noise import tiling_noise
from synthrender.geometry.vectors import Array, mix, ramp
from synthrender.scene.colors import dye, rgb, to_bytes, to_srgb, vary
from synthrender.scene.parts import Material

_SIDE = 128
_V, _U = (np.mgrid[:_SIDE, :_SIDE] + 0.5).astype(np.float32) / _SIDE * 2 * np.pi
_GLOSS = {"satin": (0.5, 0.7), "leather": (0.45, 0.6), "lycra": (0.6, 0.4)}


@dataclass(frozen=True, eq=False)
class Fabric:
    material: Material
    repeat: float
    """In metres."""
    trim: Array
    """Linear RGB of hems and seams."""


def _print(rng: np.random.Generator, name: str) -> list[Array]:
    """Where each further colour goes."""
    if name == "stripes":
        phase = pick(rng, [_V, _V, _U, _U + _V])
        return [ramp(np.sin(2 * phase) - rng.uniform(-0.2, 0.7), -0.1, 0.1)]
    if name == "check":
        bands = [ramp(np.sin(axis), -0.1, 0.1) for axis in (_U, _V)]
        return [
            (bands[0] + bands[1]) / 2,
            0.7 * np.maximum(*(ramp(np.cos(axis + 1.5), 0.96, 0.99) for axis in (_U, _V))),
        ]
    if name == "dots":
        return [ramp(np.cos(2 * _U) * np.cos(2 * _V) - rng.uniform(0.6, 0.85), -0.04, 0.04)]
    if name == "floral":
        blooms, leaves = tiling_noise(rng, _SIDE, 9, rough=0.15), tiling_noise(rng, _SIDE, 5)
        return [ramp(leaves, 0.9, 1.1), ramp(blooms, 0.7, 0.85), ramp(blooms, 1.6, 1.75)]
    if name == "zigzag":
        return [ramp(np.sin(3 * _V + 1.5 * np.arcsin(np.sin(3 * _U))), -0.1, 0.1)]
    return []


def _relief(rng: np.random.Generator, weave: str) -> Array:
    if weave == "knit":
        return (
            0.16 * np.sin(12 * _U) + 0.06 * np.sin(24 * _V + 2 * np.sin(12 * _U)) + 0.06 * tiling_noise(rng, _SIDE, 1.5)
        )
    if weave == "denim":
        return 0.08 * np.sin(32 * (_U + _V)) + 0.13 * tiling_noise(rng, _SIDE, 1, 0.2, 0.3)
    if weave == "lace":
        return 0.3 * np.sign(np.sin(5 * tiling_noise(rng, _SIDE, 14)))
    return rng.uniform(0.02, 0.09) * tiling_noise(rng, _SIDE, 1, 3) if weave == "cotton" else np.zeros_like(_U)


def fabric(rng: np.random.Generator, weave: str, patterned: float, color: Array | None = None) -> Fabric:
    if color is None:
        color = vary(rng, rgb("#3d5478"), 0.45) if weave == "denim" else dye(rng)
    name = (
        pick(rng, ["stripes", "check", "dots", "floral", "floral", "zigzag"]) if rng.random() < patterned else "plain"
    )
    picture = np.tile(color, (_SIDE, _SIDE, 1))
    for where in _print(rng, name):
        picture = mix(picture, dye(rng), where[..., None])
    texture = to_bytes(to_srgb(picture * np.exp(_relief(rng, weave))[..., None]))
    material = Material("glossy", *_GLOSS[weave], texture=texture) if weave in _GLOSS else Material(texture=texture)
    return Fabric(
        material, rng.uniform(0.06, 0.2), dye(rng) if rng.random() < 0.2 else picture.mean(axis=(0, 1)) * 0.62
    )
