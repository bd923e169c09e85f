"""The skin's mesh and colours."""

from functools import cache

import numpy as np

from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Option, Range
from synthrender.scene.colors import rgb, to_linear, vary
from synthrender.scene.parts import Material, Mesh
from synthrender.scene.rig import Body
from synthrender.scene.vectors import Array, bell, length, mix, ramp
from synthrender.subjects.human.anatomy import AREOLA_RING, NIPPLE_RING, SIDES, human_rig, patch
from synthrender.subjects.human.chart import skin_uv
from synthrender.subjects.human.hair import scalp
from synthrender.subjects.human.marks import MARK_OPTIONS, PLAIN, skin_marks

_TONES = ("#e9cbb9", "#dfb89f", "#d0a486", "#b98a68", "#9c6d4d", "#7d5339", "#5e3c2a", "#3f2920")
"""Evenly spaced in lightness, from the palest skin to the darkest."""
_PORE_DEPTH = 8e-5
SKIN_OPTIONS: list[Option] = [
    Range("skin_tone", (0, 1), "palest to darkest", limits=(0, 1), individual=True),
    *MARK_OPTIONS,
]


@cache
def _regions() -> dict[str, Array]:
    rig = human_rig()
    folded = np.column_stack([rig.vertices[:, 0], abs(rig.vertices[:, 1]), rig.vertices[:, 2]])
    from_eye = length(folded - rig.joints[rig.bone("left_eye")]) - rig.fields["eye_radius"]
    return {
        "flush": np.maximum(bell(folded, (0.135, 0.042, 1.45), (0.03, 0.02, 0.018)), 0.7 * rig.fields["ears"]),
        "hollows": np.maximum(
            bell(folded, (0.035, 0.145, 1.21), (0.035, 0.025, 0.03)),
            bell(folded, (0.135, 0, 0.962), (0.03, 0.007, 0.008)),
        ),
        "lids": bell(folded, (0.135, 0.028, 1.481), (0.03, 0.019, 0.013)),
        "lashes": ramp(from_eye, 0.003, 0.0012)
        * mix(0.45, 1, ramp(folded[:, 2], 1.478, 1.483))
        * ramp(abs(folded[:, 2] - 1.481), 0.009, 0.006),
    }


def skin(own: Draw, body: Body, surgeries: dict[str, str], hair_color: Array) -> Mesh:
    rng, tone, regions = own.traits("skin"), own["skin_tone"], _regions()
    ladder = np.log([rgb(name) for name in _TONES])
    base = np.exp([np.interp(tone, np.linspace(0, 1, len(ladder)), channel) for channel in ladder.T])
    base *= np.exp(rng.normal(0, 0.035) * np.array([1, -0.6, 0.6]))
    colors = np.repeat(np.append(base, rng.uniform(0.25, 0.55))[:, None], len(body.vertices), axis=1).T

    def lay(color: Array, where: Array) -> None:
        colors[:, :3] += (color - colors[:, :3]) * where[:, None]

    lay(base * [1, 0.82, 0.82], regions["flush"] * rng.uniform(0.3, 1))
    lay(base * [0.75, 0.68, 0.66], np.maximum(regions["hollows"], regions["lids"]) * rng.uniform(0.4, 0.9))
    lay(rgb("#1d1512"), regions["lashes"] * 0.9)
    lips = base * mix(np.array([0.78, 0.45, 0.5]), np.array([0.85, 0.62, 0.72]), tone)
    lay(vary(rng, rgb("#963c44")) if own.stream("lipstick").random() < 0.12 else lips, body.rig.fields["lips"])
    lay(base**0.8 * [1, 0.85, 0.85], body.rig.fields["fingernails"] * 0.6)
    lay(hair_color * 0.6, scalp())
    colors[:, 3] *= 1 - scalp()

    # Pink on pale skin, and brown to near black on dark.
    areola = base * mix(np.array([0.74, 0.47, 0.47]), np.array([0.45, 0.41, 0.43]), ramp(tone, 0, 0.6)) ** rng.uniform(
        0.7, 1.3
    )
    for side in SIDES:
        tip, rings = patch(side)
        # After a mastectomy the areola is spared or tattooed, and fainter.
        shade = mix(base, areola, 0.6) if surgeries[side] == "mastectomy" else areola
        speckle = np.exp(rng.normal(0, 0.05, (*rings[:AREOLA_RING].shape, 1)))
        colors[rings[:AREOLA_RING], :3] = shade * speckle
        colors[rings[AREOLA_RING], :3] = mix(shade, base, 0.5)
        colors[tip, :3] = colors[rings[: NIPPLE_RING + 1], :3] = shade * [0.86, 0.76, 0.76]
    colors[:, :3] /= to_linear(PLAIN)
    # Pores are far smaller than a pixel in a small picture, where tracing them would only cost time.
    relief = _PORE_DEPTH * (max(own.size) > 384)
    material = Material("skin", rng.uniform(0.46, 0.6), texture=skin_marks(own, tone, surgeries), relief=relief)
    return Mesh(body.vertices, body.rig.faces, colors, material, skin_uv())
