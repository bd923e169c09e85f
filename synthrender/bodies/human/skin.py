"""The skin's mesh and colours."""

import numpy as np

from synthrender.bodies.human.anatomy import AREOLA_RING, NIPPLE_RING, SIDES, patch
from synthrender.bodies.human.body import HumanBody
from synthrender.bodies.human.chart import skin_uv
from synthrender.bodies.human.marks import PLAIN, skin_marks
from synthrender.geometry.rig import Posed
from synthrender.geometry.vectors import Array, mix, ramp
from synthrender.scene.colors import rgb, to_linear, vary
from synthrender.scene.parts import Material, Mesh

_TONES = ("#e9cbb9", "#dfb89f", "#d0a486", "#b98a68", "#9c6d4d", "#7d5339", "#5e3c2a", "#3f2920")
"""Evenly spaced in lightness, from the palest skin to the darkest."""
_PORE_DEPTH = 8e-5


def skin(body: HumanBody, posed: Posed, hair_color: Array) -> Mesh:
    rng, tone, regions = body.seed.stream("skin"), body.skin.skin_tone, posed.rig.regions
    ladder = np.log([rgb(name) for name in _TONES])
    base = np.exp([np.interp(tone, np.linspace(0, 1, len(ladder)), channel) for channel in ladder.T])
    base *= np.exp(rng.normal(0, 0.035) * np.array([1, -0.6, 0.6]))
    colors = np.repeat(np.append(base, rng.uniform(0.25, 0.55))[:, None], len(posed.vertices), axis=1).T

    def lay(color: Array, where: Array) -> None:
        colors[:, :3] += (color - colors[:, :3]) * where[:, None]

    lay(base * [1, 0.82, 0.82], regions["flush"] * rng.uniform(0.3, 1))
    lay(base * [0.75, 0.68, 0.66], np.maximum(regions["hollows"], regions["lids"]) * rng.uniform(0.4, 0.9))
    lay(rgb("#1d1512"), regions["lashes"] * 0.9)
    lips = base * mix(np.array([0.78, 0.45, 0.5]), np.array([0.85, 0.62, 0.72]), tone)
    lay(vary(rng, rgb("#963c44")) if body.skin.lipstick else lips, regions["lips"])
    lay(base**0.8 * [1, 0.85, 0.85], regions["fingernails"] * 0.6)
    lay(hair_color * 0.6, regions["scalp"])
    colors[:, 3] *= 1 - regions["scalp"]

    # Pink on pale skin, and brown to near black on dark.
    areola = base * mix(np.array([0.74, 0.47, 0.47]), np.array([0.45, 0.41, 0.43]), ramp(tone, 0, 0.6)) ** rng.uniform(
        0.7, 1.3
    )
    for side in SIDES:
        tip, rings = patch(side)
        # After a mastectomy the areola is spared or tattooed, and fainter.
        shade = mix(base, areola, 0.6) if body.shape.surgeries[side] == "mastectomy" else areola
        speckle = np.exp(rng.normal(0, 0.05, (*rings[:AREOLA_RING].shape, 1)))
        colors[rings[:AREOLA_RING], :3] = shade * speckle
        colors[rings[AREOLA_RING], :3] = mix(shade, base, 0.5)
        colors[tip, :3] = colors[rings[: NIPPLE_RING + 1], :3] = shade * [0.86, 0.76, 0.76]
    colors[:, :3] /= to_linear(PLAIN)
    # Pores are far smaller than a pixel in a small picture, where tracing them would only cost time.
    relief = _PORE_DEPTH * body.detail.pores
    material = Material("skin", rng.uniform(0.46, 0.6), texture=skin_marks(body), relief=relief)
    return Mesh(posed.vertices, posed.rig.faces, colors, material, skin_uv())
