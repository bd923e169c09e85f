"""Seamless procedural textures. Relief is painted in, since bump mapping would triple the cost of shading."""

import zlib
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage
from scipy.spatial import KDTree

from synthrender.geometry.noise import tiling_noise
from synthrender.geometry.vectors import Array, mix, ramp
from synthrender.scene.colors import dye, rgb, to_bytes, to_linear, to_srgb, vary
from synthrender.scene.provenance import procedural

SIDE = 384
VARIANTS = 3
Rng = np.random.Generator
_V, _U = (np.mgrid[:SIDE, :SIDE] + 0.5).astype(np.float32) / SIDE


def _noise(rng: Rng, size: float, stretch: float = 1, rough: float = 0.6) -> Array:
    return tiling_noise(rng, SIDE, size, stretch, rough)


def _between(rng: Rng, a: str, b: str, field: Array) -> Array:
    return mix(vary(rng, rgb(a)), vary(rng, rgb(b)), ramp(field, -2, 2)[..., None])


def _lit(colors: Array, height: Array, strength: float = 1) -> Array:
    slope = height - np.roll(height, (1, 1), (0, 1))
    hollow = height - ndimage.uniform_filter(height, 9, mode="wrap")
    return colors * np.exp(strength * (0.6 * slope + 0.5 * hollow)).clip(0.15, 1.6)[..., None]


def _cells(rng: Rng, across: int, jitter: float, warp: float) -> tuple[Array, Array]:
    """For each pixel, its cell and its distance from the cell's edge, in cells."""
    seeds = (np.mgrid[:across, :across].reshape(2, -1).T + rng.uniform(-jitter, jitter, (across**2, 2))) % across
    pixels = (
        np.stack([_U, _V], axis=-1) * across + warp * np.stack([_noise(rng, 20), _noise(rng, 20)], axis=-1)
    ) % across
    distances, cells = KDTree(seeds, boxsize=across).query(pixels, 2)
    return cells[..., 0], distances[..., 1] - distances[..., 0]


def _courses(across: int, down: int, stagger: float) -> tuple[Array, Array]:
    """For each pixel, its tile and its distance from the tile's edge, in pixels."""
    row, v = np.divmod(_V * down, 1)
    column, u = np.divmod((_U * across + row * stagger) % across, 1)
    edge = np.minimum(np.minimum(u, 1 - u) / across, np.minimum(v, 1 - v) / down) * SIDE
    return (row * across + column).astype(int), edge


def _shades(rng: Rng, color: Array, cells: Array, amount: float) -> Array:
    shifts = rng.normal(size=(cells.max() + 1, 2)) @ [[1, 1, 1], [0.3, 0, -0.4]]
    return (color * np.exp(amount * shifts)).astype(np.float32)[cells]


def _strewn(rng: Rng, base: Array, palette: list[str], outline: Array, size: float, count: int, shadow: bool) -> Array:
    picture = Image.fromarray(to_bytes(to_srgb(np.pad(base, ((32, 32), (32, 32), (0, 0)), "wrap"))))
    pen = ImageDraw.Draw(picture, "RGBA")
    depth = np.linspace(0.45, 1.1, count)[:, None] * np.exp(rng.normal(0, 0.25, (count, 1)))
    colors = to_bytes(
        to_srgb(np.array([vary(rng, rgb(name)) for name in palette])[rng.integers(len(palette), size=count)] * depth)
    )
    turns = np.exp(1j * rng.uniform(0, 7, (count, 1))) * rng.uniform(0.6, 1.2, (count, 1)) * size
    shapes = outline * turns + rng.uniform(32, SIDE + 32, (count, 2)) @ np.array([[1], [1j]])
    for shape, color in zip(shapes.view(float), colors.tolist()):
        # A shape near the border is drawn again on the far side, so that the texture tiles.
        shifts = [[0] + [SIDE] * int(low < 60) + [-SIDE] * int(low > SIDE) for low in shape[:2]]
        for points in (shape.reshape(-1, 2) + (x, y) for x in shifts[0] for y in shifts[1]):
            if shadow:
                pen.polygon((points + 1.6).ravel().tolist(), (0, 0, 0, 110))
            pen.polygon(points.ravel().tolist(), tuple(color))
    return to_linear(np.asarray(picture)[32:-32, 32:-32] / 255)


_OVAL_LEAF = np.array([-1, -0.5 + 0.42j, 0.3 + 0.45j, 1, 0.3 - 0.45j, -0.5 - 0.42j])
_LOBED_LEAF = np.exp(2j * np.pi * np.arange(10) / 10) * [1, 0.5, 0.9, 0.45, 0.65, 0.3, 0.65, 0.45, 0.9, 0.5]


def grass(rng: Rng) -> Array:
    soil = _between(rng, "#3c5222", "#5c6a30", _noise(rng, 40))
    blades = _strewn(
        rng, soil, ["#5f7c3e", "#728a48", "#4f6e38", "#94965f"], np.array([-1, 0.1j, 1, -0.1j]), 6, 7000, False
    )
    return blades * np.exp(0.16 * _noise(rng, 22))[..., None]


def autumn_leaves(rng: Rng) -> Array:
    palette = ["#b9822f", "#a3532a", "#c9a445", "#7d5632", "#8c6a42"]
    return _strewn(rng, _between(rng, "#2e2317", "#4a4424", _noise(rng, 9)), palette, _LOBED_LEAF, 13, 2200, True)


def forest_leaves(rng: Rng) -> Array:
    palette = ["#7a5f43", "#95795a", "#5b4630", "#a89272", "#5c6c34"]
    return _strewn(rng, _between(rng, "#2a2018", "#40342a", _noise(rng, 9)), palette, _OVAL_LEAF, 10, 3000, True)


def cracked_mud(rng: Rng) -> Array:
    cells, edge = _cells(rng, 11, 0.5, 0.06)
    colors = _shades(rng, vary(rng, rgb("#9c8568")), cells, 0.06) * mix(0.25, 1, ramp(edge, 0.01, 0.08))[..., None]
    return _lit(colors, ramp(edge, 0, 0.2) + 0.2 * _noise(rng, 5))


def dry_mud(rng: Rng) -> Array:
    earth = _lit(_between(rng, "#77614a", "#a08c72", _noise(rng, 50)), _noise(rng, 9, rough=1), 0.4)
    return _strewn(rng, earth, ["#9a9288", "#b8a890", "#6a5c4c"], _OVAL_LEAF, 2.5, 700, True)


def cobble(rng: Rng) -> Array:
    cells, edge = _cells(rng, 12, 0.22, 0.02)
    stones = _shades(rng, vary(rng, rgb("#8b8580")), cells, 0.2)
    return _lit(
        mix(rgb("#423c33"), stones, ramp(edge, 0.04, 0.14)[..., None]), 1.5 * ramp(edge, 0, 0.4) + 0.2 * _noise(rng, 4)
    )


def pebbles(rng: Rng) -> Array:
    stone = np.exp(2j * np.pi * np.arange(9) / 9)
    palette = ["#a39d95", "#bdb5a8", "#77736f", "#9c8770"]
    heap = _strewn(
        rng, _between(rng, "#3a352f", "#575049", _noise(rng, 4)), palette, stone.real + 0.7j * stone.imag, 6, 5000, True
    )
    return _lit(heap, _noise(rng, 3), 0.15)


def sand(rng: Rng) -> Array:
    return _lit(
        _between(rng, "#b8a382", "#cdbb9a", _noise(rng, 60)),
        2.2 * _noise(rng, 22, 1.6, 0.12) + 0.15 * _noise(rng, 1),
        0.4,
    )


def snow(rng: Rng) -> Array:
    return _lit(np.tile(rgb("#e6eaf0"), (SIDE, SIDE, 1)), 2 * _noise(rng, 26, rough=0.25), 0.22)


def tiles(rng: Rng) -> Array:
    across = int(rng.choice([4, 6]))
    cells, edge = _courses(across, across * int(rng.integers(1, 3)), rng.choice([0, 0.5]))
    glaze = _shades(rng, vary(rng, rgb(rng.choice(["#cfc6b6", "#a8785a", "#9c9c9a", "#d8d6d0"]))), cells, 0.08)
    return mix(rgb("#5f5a54"), glaze * np.exp(0.06 * _noise(rng, 14))[..., None], ramp(edge, 0.3, 1.6)[..., None])


def concrete(rng: Rng) -> Array:
    shade = rng.choice(["#aaa69e", "#6a6a6c", "#96918a"])
    slab = vary(rng, rgb(shade)) * np.exp(0.1 * _noise(rng, 70) + 0.1 * _noise(rng, 1))[..., None]
    return slab * mix(rng.uniform(0.4, 1), 1, ramp(_courses(1, 1, 0)[1], 0.3, 1.6))[..., None]


def wood(rng: Rng) -> Array:
    cells, edge = _courses(1, int(rng.choice([12, 16, 20])), 0.25)
    planks = _shades(rng, vary(rng, rgb(rng.choice(["#b5854f", "#7c4f2e", "#c4a274", "#8c7d6c"]))), cells, 0.13)
    return planks * (np.exp(0.13 * _noise(rng, 2, 25)) * mix(0.35, 1, ramp(edge, 0.2, 1.2)))[..., None]


def carpet(rng: Rng) -> Array:
    return np.exp(0.1 * _noise(rng, 1.2) + 0.04 * _noise(rng, 25))[..., None] * np.full(3, 0.7)


def brick(rng: Rng) -> Array:
    cells, edge = _courses(7, 20, 0.5)
    bricks = _shades(rng, vary(rng, rgb(rng.choice(["#9a5a42", "#b09a7c", "#85817c"]))), cells, 0.2)
    return mix(rgb("#a09a90"), bricks, ramp(edge, 0.6, 2)[..., None]) * np.exp(0.12 * _noise(rng, 3))[..., None]


def foliage(rng: Rng) -> Array:
    palette = ["#48682c", "#35542a", "#6b8a3c", "#2a4020"]
    leaves = _strewn(rng, np.tile(rgb("#10180c"), (SIDE, SIDE, 1)), palette, _OVAL_LEAF, 7, 4500, True)
    return leaves * np.exp(0.45 * _noise(rng, 22))[..., None]


def ornament(rng: Rng) -> Array:
    """A rug's or a cushion's pattern: bands of noise, mirrored both ways."""
    field = _noise(rng, rng.uniform(12, 40), float(rng.choice([1, 1, 30])), 0.15)
    field = field + field[::-1] + field[:, ::-1] + field[::-1, ::-1]
    palette = np.array([dye(rng) for _ in range(4)])
    return mix(palette.mean(axis=0), palette, 0.75)[(field * 0.7 % 4).astype(int) % 4] * carpet(rng) * 1.3


_MAKERS: dict[str, Callable[[Rng], Array]] = {
    maker.__name__: maker
    for maker in (
        *(grass, autumn_leaves, forest_leaves, cracked_mud, dry_mud, cobble, pebbles, sand, snow, tiles),
        *(concrete, wood, carpet, brick, foliage, ornament),
    )
}


@lru_cache(maxsize=len(_MAKERS) * VARIANTS)
def _made(name: str, variant: int) -> Array:
    return procedural(to_bytes(to_srgb(_MAKERS[name](np.random.default_rng([zlib.crc32(name.encode()), variant])))))


def texture(name: str, rng: Rng) -> Array:
    """One of a few variants, each made once per process. Tint, scale and turn make them differ further."""
    return _made(name, int(rng.integers(VARIANTS)))
