"""Paints what is too fine for vertices: mottling, moles, freckles, tan lines, scars and a surgeon's marker lines."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from synthrender.bodies.human.anatomy import LATERAL_SPOKE, MEDIAL_SPOKE, SIDES, human_rig, level, patch
from synthrender.bodies.human.body import HumanBody
from synthrender.bodies.human.chart import CORNER, EXTENT, on_trunk_chart
from synthrender.bodies.human.incisions import MARKINGS, midline, scars
from synthrender.geometry.chance import pick
from synthrender.geometry.noise import tiling_noise
from synthrender.geometry.vectors import Array, mix
from synthrender.scene.colors import to_bytes

PLAIN = 0.86
"""The sRGB value of unmarked skin. It leaves room for marks that are paler."""


@lru_cache(maxsize=4)
def _mottle(width: int, variant: int) -> Image.Image:
    rng = np.random.default_rng(variant)
    fine, blotch, flush = (
        tiling_noise(rng, width, size * width, rough=0.5)[..., None] for size in (0.0012, 0.012, 0.03)
    )
    shade = 1 + 0.008 * fine + 0.008 * blotch * [0.7, 1, 1.2] + 0.009 * flush * [0.1, 1, 0.9]
    return Image.fromarray(to_bytes(PLAIN * shade[: round(width * EXTENT[1] / EXTENT[0])]))


class _Sheet:
    def __init__(self, picture: Image.Image) -> None:
        self.picture, self.scale = picture, picture.width / EXTENT[0]
        self.pen = ImageDraw.Draw(picture, "RGBA")

    def pixels(self, places: Array) -> Array:
        return ((places - CORNER) * [1, -1] + [0, EXTENT[1]]) * self.scale - 0.5

    def dots(self, places: Array, radii: Array, color: tuple[int, ...], strengths: Array) -> None:
        for centre, radius, strength in zip(self.pixels(places).tolist(), radii * self.scale, strengths):
            # A dot smaller than a pixel is fainter instead.
            self.pen.circle(centre, max(radius - 0.5, 0.01), (*color, int(255 * strength * min(1, 3 * radius**2))))

    def line(self, places: Array, width: float, color: tuple[int, ...], strength: float, dashed: bool = False) -> None:
        points, wide = self.pixels(places), width * self.scale
        ink = (*color, int(255 * strength * min(1, wide)))
        for run in (points[start : start + 2] for start in range(0, len(points) - 1, 2)) if dashed else [points]:
            self.pen.line(run.ravel().tolist(), ink, max(1, round(wide)), joint="curve")


def skin_marks(body: HumanBody) -> Array:
    """A picture on the body's chart, which multiplies the skin's colour."""
    rng, rig, tone = body.seed.stream("marks"), human_rig(), body.skin.skin_tone
    width = 2048 if body.detail.pores else 768
    sheet = _Sheet(_mottle(width, int(rng.integers(3))).copy())
    breasts = {side: on_trunk_chart(rig.vertices[patch(side)[1]]) for side in SIDES}
    if body.skin.tan_lines:
        sheet = _Sheet(_tanned(body.seed.stream("tan"), sheet, breasts, tone))
    count = body.skin.moles
    sheet.dots(
        CORNER + EXTENT * rng.random((count, 2)),
        0.0005 + rng.gamma(2, 0.0005, count),
        (105, 72, 62),
        rng.uniform(0.4, 0.95, count),
    )
    if body.skin.freckles:
        # Where the sun falls: the chest, the shoulders and the cheeks.
        shoulders = rng.normal((0, level("neck_base") + 0.01), (0.3, 0.07), (2200, 2))
        places = np.vstack([shoulders, rng.normal((0, level("cheek") + 0.07), (0.06, 0.012), (200, 2))])
        sheet.dots(
            places, rng.uniform(0.0005, 0.0014, 2400), (170, 125, 95), rng.uniform(0.1, 0.7, 2400) * (1 - 0.6 * tone)
        )
    healed = rng.random()
    scar = tuple(
        mix(np.array([190, 125, 135]), np.array([250, 240, 242] if tone < 0.55 else [150, 140, 140]), healed).astype(
            int
        )
    )
    for side, rings in breasts.items():
        for path in scars(rng, rings, body.shape.surgeries[side]):
            sheet.line(path + rng.normal(0, 0.0003, path.shape), rng.uniform(0.0015, 0.003), scar, 0.9)
    if body.skin.marker_lines:
        _mark_up(body.clip_seed.stream("marker"), sheet, breasts)
    return np.asarray(sheet.picture)


def _mark_up(rng: np.random.Generator, sheet: _Sheet, breasts: dict[str, Array]) -> None:
    ink, dashed = pick(rng, [(70, 40, 130), (30, 30, 40), (35, 70, 160)]), rng.random() < 0.35
    paths = [midline(rng)]
    wanted = [marking for marking, share in MARKINGS.items() if rng.random() < share]
    paths += [marking(rings) for rings in breasts.values() for marking in wanted]
    for path in paths:
        sheet.line(path + rng.normal(0, 0.0003, path.shape), 0.002, ink, 0.9, dashed)


def _tanned(rng: np.random.Generator, sheet: _Sheet, breasts: dict[str, Array], tone: float) -> Image.Image:
    """Darker but for where a bikini or a vest was."""
    tan = 255 - np.array([15, 26, 34]) * rng.uniform(0.5, 1.3) * (1 - 0.6 * tone)
    sun, white = _Sheet(Image.new("RGB", sheet.picture.size, tuple(tan.astype(int)))), (255, 255, 255)
    vest = rng.random() < 0.35
    band, width = (level("waist") - 0.02, 0.44) if vest else (level("xiphoid"), 0.025)
    sun.line(np.array([(-0.4, band), (0.4, band)]), width, white, 1)
    # A strap climbs from the cup, crosses the shoulder, and runs down the back.
    notch = level("sternal_notch")
    strap = np.column_stack([[1, 1.3, 2.1, 2.9, 3.4], notch + np.array([-0.09, 0.01, 0.065, 0.02, -0.17])])
    for rings in breasts.values():
        u = rings[0, 0, 0]
        cup = np.vstack([rings[-3, MEDIAL_SPOKE - 3 :], rings[-3, : LATERAL_SPOKE + 3], [(u, notch - 0.05)]])
        sun.pen.polygon(sun.pixels(cup).ravel().tolist(), white)
        sun.line(strap * [u, 1], 0.04 if vest else 0.014, white, 1)
    return ImageChops.multiply(sheet.picture, sun.picture.filter(ImageFilter.BoxBlur(float(0.003 * sun.scale))))
