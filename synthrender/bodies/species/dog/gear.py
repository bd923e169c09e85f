"""What a dog wears."""

import numpy as np

from synthrender.geometry.rig import Posed
from synthrender.geometry.vectors import Array, Z, cross, length, mix, unit
from synthrender.scene.colors import dye, rgb
from synthrender.scene.parts import Material, Mesh, merge
from synthrender.scene.shapes import ball, sheet, tube

_SECTORS = 20
_WEBBING = Material("glossy", roughness=0.45, gloss=0.3)


def _band(posed: Posed, stand_off: Array, site: str, shift: float, width: float) -> Array:
    """Two rings of points on the coat, round the body at a site, which is first raised by `shift` metres."""
    centre, normal = posed.rig.sites[site].centre + shift * Z, unit(posed.rig.fields[f"{site}_axis"])
    near = np.flatnonzero(abs(posed.rig.vertices @ normal - normal @ centre) < width + 0.03)
    near = near[(length(posed.rig.vertices[near] - centre) < 0.17) & (posed.rig.regions["ear"][near] == 0)]
    rest = posed.rig.vertices[near] - centre
    around = np.arctan2(rest[:, 1], rest @ cross([0, 1, 0], normal))
    off_angle = (around - np.linspace(0, 2 * np.pi, _SECTORS, endpoint=False)[:, None] + np.pi) % (2 * np.pi) - np.pi
    surface = posed.vertices[near] + posed.normals[near] * stand_off[near, None]
    rings = []
    for edge in (-width / 2, width / 2):
        weights = np.exp(-((off_angle / 0.2) ** 2) - ((rest @ normal - edge) / 0.011) ** 2) + 1e-12
        rings.append(weights @ surface / weights.sum(axis=1, keepdims=True))
    return np.array(rings)


def collar(rng: np.random.Generator, posed: Posed, fur: Array, scale: float) -> Mesh:
    """With a tag, and at times a harness's girth. `fur` is the coat's depth at each vertex."""
    stand_off, color = 0.007 * scale + 0.3 * fur, dye(rng, 0.75)
    rings = _band(posed, stand_off, "collar", rng.uniform(0, 0.025), rng.uniform(0.018, 0.036))
    tag = ball(rings[0, 0] - 0.016 * scale * Z, 0.012 * scale, rgb("#b8ad90"), segments=6)
    pieces = [sheet(rings, color, _WEBBING, closed=True), tag]
    if rng.random() < 0.15:
        girth = _band(posed, stand_off, "girth", 0, rng.uniform(0.025, 0.07))
        pieces.append(sheet(girth, color, _WEBBING, closed=True))
    merged = merge(pieces)
    return Mesh(merged.vertices, merged.faces, merged.colors, _WEBBING, role="clothes", body_part="collar")


def lead(rng: np.random.Generator, collar: Mesh) -> Mesh:
    """From the back of the collar to a hand somewhere above."""
    start = collar.vertices[_SECTORS // 2]
    hand = start + np.array([*rng.normal((-0.4, 0), 0.7), rng.uniform(1.1, 1.7)])
    along = np.linspace(0, 1, 14)[:, None]
    path = mix(start, hand, along) - Z * rng.uniform(0, 1) * along * (1 - along)
    path[:, 2] = path[:, 2].clip(0.01)
    return tube(path, rng.uniform(0.003, 0.007), dye(rng, 0.7), _WEBBING, sides=5)
