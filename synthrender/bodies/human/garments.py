"""Sewing patterns. Each cuts its panels where fields over the body are positive. Lengths are metres."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from synthrender.bodies.human.anatomy import human_rig, level, region
from synthrender.bodies.human.cloth import Cloth
from synthrender.bodies.human.fabrics import fabric
from synthrender.bodies.human.tailor import Garment, Layer, Tailor
from synthrender.geometry.chance import pick
from synthrender.geometry.vectors import Array, length, mix, ramp
from synthrender.scene.colors import rgb, vary

Rng = np.random.Generator


def _neckline(
    t: Tailor, layer: Layer, drop: float, width: float = 0.068, point: float = 2, back: float = 0.02
) -> Array:
    """Outside an opening that falls `drop` below the neck in front. A `point` of 1 makes a V, 2 a scoop, 4 a square."""
    front = t.slope("front_of_neck")
    # Cloth covers the areolae however low the line was drawn.
    covered = layer.points[:, 2] - t.areola_top - 0.02 + 0.1 * ramp(t.wide, 0.05, 0) + (1 - front)
    fall = (level("neck_base") - t.z).clip(0) / mix(back + 0.015, drop + 0.055, front)
    opening = ((t.wide / width) ** point + fall**point) ** (1 / point) - 1
    return np.minimum(np.maximum(opening * 0.07, -covered), level("neck_base") + 0.012 - t.z)


def _armholes(t: Tailor, strap: float, drop: float = 0.115) -> Array:
    """Outside openings that leave the cloth up to `strap` from the midline, and fall `drop` below the shoulder."""
    _, tip, top = human_rig().sites["shoulder_tip"].centre
    reach = np.hypot((tip - t.wide).clip(0) / (tip - strap), (top - t.z).clip(0) / drop)
    return np.minimum(0.08 * (reach - 1), 0.1 * (0.45 - t.arm))


def _sleeves(t: Tailor, reach: float) -> Array:
    return mix(0.1, reach - t.down_arm, ramp(t.arm, 0, 0.3))


def _hem(t: Tailor, rise: float) -> Array:
    """Above a line `rise` over the pelvis."""
    return t.z - (level("pelvis") + rise) + t.arm


def _side_seam(t: Tailor) -> Array:
    return t.x - human_rig().sites["waist"].centre[0]


def _seams(t: Tailor, sleeved: bool) -> list[Array]:
    return [_side_seam(t) - 0.85 * (t.down_arm - 0.2).clip(0) * t.arm, *([t.arm - 0.45] if sleeved else [])]


def _straps(t: Tailor, layer: Layer, centre: float, width: float, above: Array) -> Cloth:
    return layer.cloth.within(0.4 - t.arm, above, t.wide - centre + width / 2, centre + width / 2 - t.wide)


def _cups(t: Tailor, layer: Layer, rise: float, plunge: float, back: float) -> Array:
    """Below a top edge that peaks over each nipple and runs level round the back."""
    x, y, z = layer.points.T
    off = abs(y) - abs(t.nipples[:, 1]).mean()
    peak = t.areola_top + rise - plunge * ramp(off, -0.025, -0.11) - 0.03 * ramp(off, 0.02, 0.07)
    return (
        mix(
            t.underbust + back,
            np.maximum(peak, t.underbust + back),
            ramp(x, t.figure.axis_x - 0.03, t.figure.axis_x + 0.07),
        )
        - z
    )


def bra(t: Tailor, rng: Rng) -> list[Garment]:
    layer = t.upper_layer(rng, 0.003, 2.5, 0)
    top, z = (
        _cups(t, layer, rng.uniform(0.02, 0.04), rng.uniform(0.04, 0.075), rng.uniform(0.012, 0.03)),
        layer.points[:, 2],
    )
    cups = layer.cloth.within(0.3 - t.arm, z - t.underbust + rng.uniform(0.014, 0.026), top)
    straps = _straps(t, layer, rng.uniform(0.088, 0.1), rng.uniform(0.01, 0.018), -top)
    cloth = fabric(rng, pick(rng, ["satin", "lace", "cotton"]), 0.2)
    return [Garment(layer, [cups, straps], cloth, [z - t.underbust + 0.004])]


def sports_bra(t: Tailor, rng: Rng) -> list[Garment]:
    layer = t.upper_layer(rng, 0.003, 1.3, 0.2)
    z = layer.points[:, 2]
    neck = _neckline(t, layer, rng.uniform(0.03, 0.08), back=rng.uniform(0.02, 0.08))
    panel = layer.cloth.within(
        z - t.underbust + rng.uniform(0.035, 0.06), _armholes(t, rng.uniform(0.098, 0.112), 0.105), neck
    )
    return [Garment(layer, [panel], fabric(rng, "lycra", 0.3), [z - t.underbust + 0.012])]


def swimsuit(t: Tailor, rng: Rng) -> list[Garment]:
    layer, cloth = t.upper_layer(rng, 0.003, 1, 0.1), fabric(rng, "lycra", 0.6)
    neck = _neckline(t, layer, rng.uniform(0.06, 0.11), 0.078, rng.uniform(1.5, 3), back=rng.uniform(0.1, 0.25))
    panel = layer.cloth.within(_hem(t, -0.03), _armholes(t, rng.uniform(0.1, 0.11), 0.11), neck)
    return [Garment(layer, [panel], cloth, _seams(t, False))]


def tank_top(t: Tailor, rng: Rng) -> list[Garment]:
    layer = t.upper_layer(rng, rng.uniform(0.004, 0.007), rng.uniform(0.1, 0.6), 0.8)
    neck = _neckline(t, layer, rng.uniform(0.04, 0.1), 0.074, rng.uniform(1.6, 3), back=0.06)
    panel = layer.cloth.within(_hem(t, rng.uniform(0, 0.07)), _armholes(t, rng.uniform(0.1, 0.125)), neck)
    return [Garment(layer, [panel], fabric(rng, pick(rng, ["cotton", "knit"]), 0.35), _seams(t, False))]


def _shirt(
    t: Tailor, rng: Rng, weave: str, ease: float, inward: float, sleeve: float, drop: float, hem: float
) -> Garment:
    layer = t.upper_layer(rng, ease, inward, 1)
    neck = _neckline(t, layer, drop, point=1.15 if drop > 0.04 and rng.random() < 0.6 else 2)
    panel = layer.cloth.within(_hem(t, hem), _sleeves(t, sleeve), neck)
    seams = [*_seams(t, True), neck - 0.012, _hem(t, hem + 0.02), _sleeves(t, sleeve - 0.02)]
    return Garment(layer, [panel], fabric(rng, weave, 0.45 * (weave not in ("denim", "leather"))), seams)


def t_shirt(t: Tailor, rng: Rng) -> list[Garment]:
    sleeve = pick(rng, [0.1, 0.13, 0.16, 0.42])
    return [
        _shirt(
            t,
            rng,
            "cotton",
            rng.uniform(0.004, 0.009),
            rng.uniform(0.03, 0.35),
            sleeve,
            rng.uniform(0.01, 0.07),
            rng.uniform(-0.02, 0.05),
        )
    ]


def blouse(t: Tailor, rng: Rng) -> list[Garment]:
    drop = rng.uniform(0.045, 0.08)
    shirt = _shirt(
        t,
        rng,
        pick(rng, ["satin", "cotton"]),
        rng.uniform(0.006, 0.01),
        rng.uniform(0.02, 0.2),
        pick(rng, [0.13, 0.3, 0.42]),
        drop,
        -0.01,
    )
    front = np.where(region("front"), t.y, np.nan)
    return [
        replace(shirt, seams=[*shirt.seams[:2], front - 0.012, front + 0.012], buttons=front),
        _collar(t, shirt, _neckline(t, shirt.layer, drop, point=1.3), 0.03),
    ]


def sweater(t: Tailor, rng: Rng) -> list[Garment]:
    return [
        _shirt(
            t,
            rng,
            "knit",
            rng.uniform(0.009, 0.014),
            rng.uniform(0.02, 0.2),
            0.43,
            rng.uniform(0, 0.05),
            rng.uniform(-0.03, 0.03),
        )
    ]


def dress(t: Tailor, rng: Rng) -> list[Garment]:
    layer, cloth = (
        t.upper_layer(rng, 0.004, rng.uniform(0.35, 0.8), 0.6),
        fabric(rng, pick(rng, ["cotton", "satin"]), 0.7),
    )
    arms = _sleeves(t, rng.uniform(0.06, 0.3)) if rng.random() < 0.5 else _armholes(t, 0.125, 0.105)
    bodice = layer.cloth.within(
        _hem(t, 0.14), arms, _neckline(t, layer, rng.uniform(0.03, 0.1), 0.08, rng.uniform(1.1, 4))
    )
    top = t.put_on(Garment(layer, [bodice], cloth, [*_seams(t, False), t.wide - 0.075 + t.arm]))
    bottom = level("knee") + rng.uniform(-0.1, 0.1)
    skirt = t.skirt_layer(rng, level("waist") - 0.02, bottom, 0.002, rng.uniform(0, 0.08))
    return [top, Garment(skirt, [skirt.cloth], cloth)]


def gown(t: Tailor, rng: Rng) -> list[Garment]:
    """A patient's gown."""
    top = _shirt(t, rng, "cotton", rng.uniform(0.011, 0.016), 0, rng.uniform(0.14, 0.2), 0.015, 0.03)
    cloth = fabric(rng, "cotton", 0.7, vary(rng, rgb(pick(rng, ["#a9c4d8", "#a5c8b8", "#d5d8de", "#d8b8c0"]))))
    top = t.put_on(replace(top, fabric=replace(cloth, repeat=0.05), seams=top.seams[:3]))
    skirt = t.skirt_layer(rng, level("briefs_top") + 0.005, level("knee") - 0.03, 0.001, 0.02)
    return [top, Garment(skirt, [skirt.cloth], top.fabric)]


def jacket(t: Tailor, rng: Rng) -> list[Garment]:
    inner = t.put_on(_shirt(t, rng, "cotton", 0.004, 0.4, 0.05, rng.uniform(0.015, 0.07), 0.03))
    layer = t.upper_layer(rng, rng.uniform(0.009, 0.013), 0.05, 0.7)
    gap, parting = rng.uniform(0.002, 0.05), level("waist") + rng.uniform(-0.02, 0.13)
    gape = gap + 0.05 * ramp(t.z, parting, level("neck_base") - 0.02)
    front = np.minimum(abs(layer.points[:, 1]) - gape + 0.2 * t.slope("back"), _neckline(t, layer, 0))
    hem = rng.uniform(-0.04, 0.05)
    weave = pick(rng, ["denim", "leather", "cotton", "cotton"])
    panel = layer.cloth.within(_hem(t, hem), _sleeves(t, 0.43), front)
    seams = [*_seams(t, True), _sleeves(t, 0.39), _hem(t, hem + 0.035), t.wide - 0.095 + t.arm]
    outer = Garment(
        layer, [panel], fabric(rng, weave, 0.25 * (weave == "cotton")), seams, np.where(t.y > 0, front - 0.012, np.nan)
    )
    return [inner, outer, _collar(t, outer, front, 0.004 + 0.04 * t.slope("upper_chest"))]


def _collar(t: Tailor, under: Garment, edge: Array, width: Array | float) -> Garment:
    """A band that stands a little off the cloth, along an opening."""
    points = under.layer.points
    lift = points - t.figure.wall.vertices
    layer = replace(under.layer, points=points + 0.005 * lift / (length(lift)[:, None] + 1e-9))
    on_chest = t.z - (level("xiphoid") - 0.015)
    return Garment(layer, [layer.cloth.within(on_chest, 0.3 - t.arm, edge, width - edge)], under.fabric)


def _legwear(t: Tailor, rng: Rng, weave: str, ease: float, rise: float, cuff: float) -> list[Garment]:
    """From `rise` above the top of the briefs, down to the height `cuff`."""
    layer, top, hem = t.lower_layer(rng, ease), level("briefs_top"), level("briefs_hem")
    waist = top + rise
    # The rig has no skin between these heights, so nothing can be cut shorter.
    panel = layer.cloth.within(max(waist, top + 0.008) - t.z, t.z - min(cuff, hem - 0.008))
    fly = np.where(t.z > level("crotch"), t.y, np.nan)
    seams = [t.z - waist + 0.025, _side_seam(t), *([fly] if ease > 0.002 else [])]
    return [Garment(layer, [panel], fabric(rng, weave, 0.15 * (weave != "denim")), seams)]


def briefs(t: Tailor, rng: Rng) -> list[Garment]:
    return _legwear(t, rng, "cotton", 0.001, rng.uniform(0.005, 0.035), level("briefs_hem") - 0.01)


def leggings(t: Tailor, rng: Rng) -> list[Garment]:
    return _legwear(t, rng, "lycra", 0.0005, rng.uniform(0.015, 0.065), level("ankle") + 0.05)


def jeans(t: Tailor, rng: Rng) -> list[Garment]:
    return _legwear(t, rng, "denim", 0.006, rng.uniform(0.01, 0.045), level("ankle") + 0.01)


def trousers(t: Tailor, rng: Rng) -> list[Garment]:
    return _legwear(t, rng, "cotton", 0.014, rng.uniform(0.015, 0.065), level("ankle"))


def shorts(t: Tailor, rng: Rng) -> list[Garment]:
    weave = pick(rng, ["denim", "cotton"])
    return _legwear(t, rng, weave, 0.008, rng.uniform(0.01, 0.045), level("knee") + rng.uniform(0.07, 0.19))


def skirt(t: Tailor, rng: Rng) -> list[Garment]:
    under = t.put_on(_legwear(t, rng, "cotton", 0.001, 0.005, level("briefs_hem") - 0.01)[0])
    top, bottom = level("briefs_top") + rng.uniform(0.03, 0.06), level("knee") + rng.uniform(-0.15, 0.07)
    layer = t.skirt_layer(rng, top, bottom, 0.002, rng.uniform(0, 0.06))
    return [under, Garment(layer, [layer.cloth], fabric(rng, pick(rng, ["cotton", "denim", "satin"]), 0.4))]


Pattern = Callable[[Tailor, Rng], list[Garment]]
UPPER: dict[str, Pattern] = {
    pattern.__name__: pattern
    for pattern in (bra, sports_bra, swimsuit, tank_top, t_shirt, blouse, sweater, dress, gown, jacket)
}
LOWER: dict[str, Pattern] = {
    pattern.__name__: pattern for pattern in (briefs, leggings, jeans, trousers, shorts, skirt)
}
