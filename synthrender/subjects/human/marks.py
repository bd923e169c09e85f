"""Paints what is too fine for vertices: mottling, moles, freckles, tan lines, scars and a surgeon's marker lines."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Option, Range, Share, pick
from synthrender.scene.colors import to_bytes
from synthrender.scene.noise import tiling_noise
from synthrender.scene.vectors import Array, mix
from synthrender.subjects.human.anatomy import AREOLA_RING, BORDER_RING, SIDES, human_rig, patch
from synthrender.subjects.human.chart import CORNER, EXTENT, on_trunk_chart

PLAIN = 0.86
"""The sRGB value of unmarked skin. It leaves room for marks that are paler."""
MARK_OPTIONS: list[Option] = [
    Range("moles", (0, 90), "how many she has", limits=(0, 1000), whole=True, skew=2, individual=True),
    Share("freckles", 0.25, "women with freckles", individual=True),
    Share("tan_lines", 0.2, "women with tan lines", individual=True),
    Share("marker_lines", 0.15, "pictures with a surgeon's markings"),
]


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


def skin_marks(own: Draw, tone: float, surgeries: dict[str, str]) -> Array:
    """A picture on the body's chart, which multiplies the skin's colour."""
    rng, rig = own.traits("marks"), human_rig()
    width = 768 if max(own.size) <= 384 else 2048
    sheet = _Sheet(_mottle(width, int(rng.integers(3))).copy())
    breasts = {side: on_trunk_chart(rig.vertices[patch(side)[1]]) for side in SIDES}
    if own["tan_lines"]:
        sheet = _Sheet(_tanned(own.traits("tan"), sheet, breasts, tone))
    count = own["moles"]
    sheet.dots(
        CORNER + EXTENT * rng.random((count, 2)),
        0.0005 + rng.gamma(2, 0.0005, count),
        (105, 72, 62),
        rng.uniform(0.4, 0.95, count),
    )
    if own["freckles"]:
        # Where the sun falls: the chest, the shoulders and the cheeks.
        places = np.vstack(
            [rng.normal((0, 1.36), (0.3, 0.07), (2200, 2)), rng.normal((0, 1.52), (0.06, 0.012), (200, 2))]
        )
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
        for path in _scars(rng, rings, surgeries[side]):
            sheet.line(path + rng.normal(0, 0.0003, path.shape), rng.uniform(0.0015, 0.003), scar, 0.9)
    if own["marker_lines"]:
        _mark_up(own.stream("marker"), sheet, breasts)
    return np.asarray(sheet.picture)


def _scars(rng: np.random.Generator, rings: Array, surgery: str) -> list[Array]:
    round_areola = np.vstack([rings[AREOLA_RING + 1], rings[AREOLA_RING + 1, :1]])
    across = [rings[AREOLA_RING + 1 :, 2], rings[AREOLA_RING + 1 : -2, 26]]
    return {
        "none": [],
        "implants": [pick(rng, [rings[BORDER_RING - 1, 34:41], round_areola[26:47]])],
        "reduction": [round_areola, rings[AREOLA_RING + 1 :, 36], rings[BORDER_RING, 27:47]],
        "mastectomy": across,
        "reconstruction": [*across, round_areola],
    }[surgery]


def _mark_up(rng: np.random.Generator, sheet: _Sheet, breasts: dict[str, Array]) -> None:
    ink, dashed = pick(rng, [(70, 40, 130), (30, 30, 40), (35, 70, 160)]), rng.random() < 0.35
    paths = [np.linspace((0, 1.32), (0, rng.uniform(0.98, 1.1)), 24)]
    wanted = rng.random(4) < [0.85, 0.6, 0.35, 0.35]
    for rings in breasts.values():
        meridian = np.linspace((rings[0, 0, 0], 1.31), rings[AREOLA_RING + 2, 12], 14)
        lines = [
            rings[BORDER_RING, 25:],
            meridian,
            rings[BORDER_RING, 2:23],
            np.vstack([rings[:12:-1, 31], rings[12, 31::-1], rings[12, :40:-1], rings[13:, 41]]),
        ]
        paths += [line for line, chosen in zip(lines, wanted) if chosen]
    for path in paths:
        sheet.line(path + rng.normal(0, 0.0003, path.shape), 0.002, ink, 0.9, dashed)


def _tanned(rng: np.random.Generator, sheet: _Sheet, breasts: dict[str, Array], tone: float) -> Image.Image:
    """Darker but for where a bikini or a vest was."""
    tan = 255 - np.array([15, 26, 34]) * rng.uniform(0.5, 1.3) * (1 - 0.6 * tone)
    sun, white = _Sheet(Image.new("RGB", sheet.picture.size, tuple(tan.astype(int)))), (255, 255, 255)
    vest = rng.random() < 0.35
    sun.line(
        np.array([(-0.4, 1.0), (0.4, 1.0)]) if vest else np.array([(-0.4, 1.115), (0.4, 1.115)]),
        0.44 if vest else 0.025,
        white,
        1,
    )
    for rings in breasts.values():
        u = rings[0, 0, 0]
        sun.pen.polygon(sun.pixels(np.vstack([rings[-3, 21:], rings[-3, :3], [(u, 1.24)]])).ravel().tolist(), white)
        strap = np.array([(u, 1.2), (1.3 * u, 1.3), (2.1 * u, 1.355), (2.9 * u, 1.31), (3.4 * u, 1.12)])
        sun.line(strap, 0.04 if vest else 0.014, white, 1)
    return ImageChops.multiply(sheet.picture, sun.picture.filter(ImageFilter.BoxBlur(float(0.003 * sun.scale))))
