"""The dog's mesh: the undercoat, with nose, eyes, mouth and tongue."""

import numpy as np

from synthrender.geometry.chance import pick
from synthrender.geometry.rig import Posed
from synthrender.geometry.vectors import Array, mix, ramp
from synthrender.scene.colors import LUMA, rgb, vary
from synthrender.scene.parts import Material, Mesh

_IRISES = {"#1c0f08": 6, "#38200e": 4, "#664018": 1.2, "#8fb0c8": 0.25}


def skin(rng: np.random.Generator, posed: Posed, coat: Array, fur_lengths: Array, sheen: float) -> Mesh:
    regions = posed.rig.regions
    # The deeper the fur, the less light reaches its roots; pale fur lets more through.
    shade = 1 - ramp(fur_lengths, 0.005, 0.07) * (0.4 - 0.3 * (coat @ LUMA))
    colors = np.column_stack([coat * shade[:, None], 0.6 * sheen * ramp(fur_lengths, 0.03, 0.01)])
    leather = vary(rng, rgb(pick(rng, {"#1b191a": 8, "#4a2f28": 1.3, "#8a5c52": 0.3})))
    layers = [
        (regions["ear_inside"] * 0.65, coat * 0.35 + vary(rng, rgb("#9a6c62")) * np.sqrt(coat @ LUMA)[:, None], 0),
        (np.maximum(regions["pads"], 0.85 * regions["lips"]), rgb("#272021"), 0.3),
        (regions["mouth"], rgb("#5a2328"), 0.5),
        (regions["nose"], leather, 0.55),
        (ramp(regions["nostril"], 0.25, 0.6), rgb("#050404"), 0),
        (regions["eye_rim"], rgb("#171212"), 0.3),
        (regions["eye"], rgb("#080606"), 1),
        (regions["iris"], rgb(pick(rng, _IRISES)), 1),
        (regions["tongue"], vary(rng, rgb("#d0707c"), 0.12), 0.7),
        (regions["teeth"], rgb("#e8e0cc"), 0.6),
    ]
    for where, color, gloss in layers:
        chosen = np.flatnonzero(where > 0.01)
        colors[chosen, :3] = mix(colors[chosen, :3], np.broadcast_to(color, coat.shape)[chosen], where[chosen, None])
        colors[chosen, 3] = mix(colors[chosen, 3], gloss, where[chosen])
    return Mesh(posed.vertices, posed.rig.faces, colors, Material("glossy", roughness=0.42))
