"""Coat patterns. Each says what colour it lays on and where; none needs UVs."""

from collections.abc import Callable

import numpy as np

from synthrender.bodies.quadruped.body import Coat
from synthrender.bodies.species.dog.coat_points import CoatPoints
from synthrender.bodies.species.dog.rig import dog_rig
from synthrender.checks import one_of
from synthrender.geometry.noise import solid_noise
from synthrender.geometry.vectors import Array, mix, ramp
from synthrender.scene.colors import LUMA, rgb, vary

COLORS = {
    "black": "#1d1b1c", "liver": "#4f3123", "mahogany": "#6c3820", "red": "#98603a", "tan": "#a87c52",
    "gold": "#c29a68", "fawn": "#bd9466", "yellow": "#dabd90", "wheaten": "#cdb48e", "cream": "#e6d8bd",
    "white": "#eeeae2", "grey": "#8a8886", "slate": "#55565c", "mouse": "#8b7f78",
}  # fmt: skip


class Painter:
    def __init__(self, rng: np.random.Generator, points: CoatPoints, color: str, spot_size: float) -> None:
        self.rng, self.at, self.spot_size = rng, points, spot_size
        self.regions = points.regions
        self.count = len(points.points)
        self.base = vary(rng, rgb(COLORS[color]), 0.05 if color in ("white", "cream") else 0.16)
        self.white, self.black = vary(rng, rgb(COLORS["white"]), 0.05), vary(rng, rgb(COLORS["black"]))
        self.ragged = self.noise(0.03)
        self.colors = np.repeat(self.base[:, None], self.count, axis=1).T

    def lay(self, color: Array, where: Array) -> None:
        self.colors += (color - self.colors) * where[:, None].astype(np.float32)

    def noise(self, size: float | Array, octaves: int = 2) -> Array:
        return solid_noise(self.rng, self.at.points, size, octaves)

    def spot(self, site: str) -> Array:
        return self.at.near(site, self.rng.uniform(0.8, 1.25))

    def edged(self, field: Array, softness: float = 0.06) -> Array:
        """Where the field passes one half, with an uneven border."""
        return ramp(field + 0.07 * self.ragged * np.minimum(field * 4, 1), 0.5 - softness, 0.5 + softness)

    def socks(self, low: float, high: float) -> Array:
        leg = (self.at.on("forehand") > 0.5) * 2 + (self.at.points[:, 1] > 0)
        height = self.rng.uniform(low, high) * self.rng.uniform(0.7, 1.3, 4)[leg]
        return ramp(self.at.points[:, 2], height * 1.5, height * 0.5) * (1 - self.regions["tail"])

    def underside(self) -> Array:
        facing = ramp(self.at.normals[:, 2], 0.1, -0.8) * (1 - self.regions["ear"])
        return np.maximum(facing, self.spot("forechest"))

    def blaze(self) -> Array:
        stripe = self.at.near("blaze", np.array([1, self.rng.uniform(0.4, 1.4), 1]))
        return np.maximum(stripe, self.spot("muzzle_band"))

    def topside(self) -> Array:
        return dog_rig().slopes["topside"].at(self.at.points + 0.08 * self.at.normals) * (1 - self.underside())


def _solid(p: Painter) -> None:
    """The plain colour."""


def _countershade(p: Painter) -> None:
    cheeks = p.spot("cheek")
    p.lay(mix(p.white, p.base, 0.12), p.edged(np.max([p.underside(), cheeks, 0.7 * p.socks(0.05, 0.2)], axis=0), 0.3))


def _sable(p: Painter) -> None:
    tipped = ramp(p.topside() + 0.22 * p.rng.normal(size=p.count) + 0.12 * p.ragged, 0.4, 1.2)
    p.lay(p.black, tipped * p.rng.uniform(0.4, 0.85) * (1 - 0.5 * p.regions["head"]))


def _grizzle(p: Painter) -> None:
    p.lay(p.black, 0.6 * ramp(p.rng.normal(size=p.count) + p.topside(), 0, 1.5))
    pale = np.maximum(p.socks(0.1, 0.25), p.spot("beard"))
    p.lay(mix(p.base, p.white, 0.5), pale * p.rng.uniform(0.2, 0.9))


def _agouti(p: Painter) -> None:
    _sable(p)
    face = np.maximum(p.spot("wolf_mask"), p.spot("wolf_brow"))
    p.lay(p.white, p.edged(np.max([p.underside(), face, p.socks(0.25, 0.38), p.regions["ear_inside"]], axis=0), 0.2))


def _tan_points(p: Painter) -> None:
    marks = [
        p.socks(0.1, 0.22),
        p.spot("muzzle_side"),
        p.spot("cheek_spot"),
        p.spot("brow_spot"),
        p.spot("chest_spot"),
        p.spot("throat"),
        p.spot("vent"),
    ]
    p.lay(vary(p.rng, rgb("#96653a"), 0.25), p.edged(np.max(marks, axis=0), 0.17))


def _saddle(p: Painter) -> None:
    blanket = p.spot("saddle") * (1 - p.regions["head"])
    p.lay(p.black, p.edged(np.maximum(blanket, 0.8 * p.regions["tail"] * ramp(p.at.normals[:, 2], -0.6, 0.2)), 0.16))


def _mask(p: Painter) -> None:
    face = np.maximum(p.spot("face_mask"), p.spot("eye_mask"))
    p.lay(p.black, np.maximum(p.edged(face, 0.3), p.regions["ear"] * p.rng.uniform(0.3, 0.9)))


def _brindle(p: Painter) -> None:
    size = 0.011 * p.spot_size
    stripes = mix(p.noise(np.array([size, 0.1, 0.1])), p.noise(np.array([0.07, 0.07, size])), p.regions["legs"])
    p.lay(p.black, 0.9 * ramp(stripes + p.rng.uniform(0, 0.9), -0.4, 0.6))


def _merle(p: Painter) -> None:
    dark = p.black if p.base[0] < 1.5 * p.base[2] else p.base * 0.7
    p.lay(mix(p.base, p.white, 0.25), ramp(p.ragged, -1.5, 1))
    p.lay(dark, ramp(p.noise(0.04 * p.spot_size, 3), 0.2, 0.45))


def _harlequin(p: Painter) -> None:
    p.lay(p.white, ramp(p.noise(0.055 * p.spot_size, 3), 0.5, 0.35))


def _spots(p: Painter) -> None:
    spots = ramp(p.noise(0.019 * p.spot_size, 1), 0.75, 0.95)
    p.lay(p.white, 1 - np.maximum(spots, p.regions["ear"] * ramp(p.ragged, -1, 0)))


def _bib(p: Painter) -> None:
    p.lay(p.white, p.edged(np.maximum(p.spot("bib"), p.socks(0.005, 0.05))))


def _irish(p: Painter) -> None:
    collar = p.spot("neck_ring") * (p.rng.random() < 0.6) * (1 - p.regions["head"])
    tail_tip = p.regions["tail"] * p.at.on("tail_tip")
    front = p.spot("shirt_front")
    belly = p.spot("belly")
    p.lay(p.white, p.edged(np.max([collar, tail_tip, front, belly, p.blaze(), p.socks(0.06, 0.26)], axis=0)))


def _white_with_patches(p: Painter, whiteness: float) -> None:
    patches = 0.3 * p.noise(0.13 * p.spot_size) + whiteness + 0.5 * p.socks(0.25, 0.35) + 0.35 * p.underside()
    colored_head = p.spot("cap") + p.regions["ear"]
    p.lay(p.white, np.maximum(ramp(patches - 1.6 * colored_head, 0.46, 0.54), p.edged(p.blaze())))


def _piebald(p: Painter) -> None:
    _white_with_patches(p, p.rng.uniform(0.25, 0.6))


def _parti(p: Painter) -> None:
    _white_with_patches(p, p.rng.uniform(0.45, 0.9))


def _ticking(p: Painter) -> None:
    if (p.colors @ LUMA).max() < 0.6:
        _parti(p)
    flecks = ramp(p.noise(0.007 * p.spot_size, 1) + 0.3 * p.ragged + p.rng.uniform(-0.4, 0.7), 0.6, 1.1)
    p.lay(p.base, flecks * ramp(p.colors @ LUMA, 0.4, 0.6))


def _tricolor(p: Painter) -> None:
    p.lay(p.black, np.ones(p.count))
    _tan_points(p)
    _irish(p)


PATTERNS: dict[str, Callable[[Painter], None]] = {
    pattern.__name__[1:]: pattern
    for pattern in (
        *(_solid, _countershade, _sable, _grizzle, _agouti, _tan_points, _saddle, _mask, _brindle),
        *(_merle, _harlequin, _spots, _bib, _irish, _piebald, _parti, _ticking, _tricolor),
    )
}


def coat_colors(rng: np.random.Generator, points: CoatPoints, coat: Coat) -> Array:
    """N×3 linear RGB."""
    color = one_of("color", coat.color, COLORS)
    patterns = [one_of("pattern", name, PATTERNS) for name in coat.pattern.split("+")]
    # The sequence's first number is the one that picks among a breed's colourings.
    rng.integers(2)
    p = Painter(rng, points, color, coat.spot_size)
    # No real coat is one flat colour: it pales underneath, and deepens along the back and on the ears.
    p.lay(p.base**0.7, np.maximum(p.underside(), p.socks(0.05, 0.25)) * rng.uniform(0, 0.7) * (color != "black"))
    p.lay(p.base**1.3, np.maximum(p.topside() ** 2 * (1 - p.regions["head"]), p.regions["ear"]) * rng.uniform(0.2, 1))
    for pattern in patterns:
        PATTERNS[pattern](p)
    muzzle = p.spot("muzzle_tip")
    aged = rng.random() < 0.2
    p.lay(rgb("#a8a39c") if aged else p.colors * rgb("#b5a69c"), muzzle * rng.uniform(0.2, 0.9))
    p.lay(p.colors * rgb("#9a8574"), p.spot("tear_stain") * rng.uniform(0.3, 1))
    mottle = 1 + 0.06 * p.ragged * (1.1 - (p.colors @ LUMA))
    return (p.colors * mottle[:, None]).clip(0.003, 0.88)
