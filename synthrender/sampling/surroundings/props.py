"""Things that stand about. Each is made at the origin, with its front towards +x."""

from dataclasses import replace

import numpy as np

from synthrender.geometry.chance import pick
from synthrender.geometry.noise import solid_noise
from synthrender.geometry.vectors import Array
from synthrender.sampling.surroundings.textures import texture
from synthrender.scene.colors import dye, rgb, vary
from synthrender.scene.parts import Material, Mesh, merge
from synthrender.scene.shapes import ball, box, tube

Rng = np.random.Generator


def dressed(mesh: Mesh, name: str, rng: Rng, repeats: float = 1) -> Mesh:
    return replace(
        mesh, material=Material(texture=texture(name, rng)), uv=None if mesh.uv is None else mesh.uv * repeats
    )


def _timber(rng: Rng) -> Array:
    return vary(rng, rgb(pick(rng, ["#8a6238", "#4d3220", "#d9d5cc", "#7d756a", "#2a2826"])))


def toy(rng: Rng) -> list[Mesh]:
    """A ball, a rope or a stuffed animal."""
    size, kind = rng.uniform(0.03, 0.07), rng.integers(3)
    if kind == 0:
        return [ball((0, 0, size), size, dye(rng, 1))]
    if kind == 1:
        path = np.column_stack([np.linspace(-2, 2, 7), rng.normal(0, 0.2, 7), np.full(7, 0.4)]) * size
        return [tube(path, size * np.array([0, 0.5, 0.25, 0.25, 0.25, 0.5, 0]), dye(rng, 0.8))]
    color = dye(rng, 0.7)
    lumps = [
        ball((*rng.normal(0, 0.7 * size, 2), 0.6 * size), size * rng.uniform(0.4, 0.9, 3), color, segments=8)
        for _ in range(5)
    ]
    return [merge(lumps)]


def pot(rng: Rng) -> list[Mesh]:
    """A bowl, a bucket or a flower pot."""
    radius, height = rng.uniform(0.07, 0.14), pick(rng, [0.06, 0.15, 0.28])
    profile = [(0, 0, 0), (0, 0, height), (0, 0, height + 0.002), (0, 0, height + 0.004)]
    return [tube(profile, np.array([0.75, 1, 0.9, 0]) * radius, dye(rng), sides=14)]


def rock(rng: Rng) -> list[Mesh]:
    stone = _lumpy(
        rng, ball((0, 0, 0.03), rng.uniform(0.08, 0.3) * rng.uniform(0.6, 1, 3), vary(rng, np.full(3, 0.7))), 0.12
    )
    return [dressed(stone, "concrete", rng, 0.7)]


def bush(rng: Rng) -> list[Mesh]:
    size = rng.uniform(0.25, 0.8)
    crown = _lumpy(rng, ball((0, 0, 0.6 * size), size, vary(rng, np.full(3, 0.85)), segments=40), 0.12)
    return [dressed(crown, "foliage", rng, 3)]


def tree(rng: Rng) -> list[Mesh]:
    path = np.column_stack([rng.normal(0, 0.04, (6, 2)).cumsum(axis=0), [0, 0.2, 1, 2, 3, 6]])
    trunk = tube(
        path, rng.uniform(0.05, 0.25) * np.array([1.4, 1.05, 1, 0.9, 0.8, 0.5]), np.full(3, rng.uniform(0.25, 0.7))
    )
    return [dressed(trunk, "dry_mud", rng, 2)]


def person(rng: Rng) -> list[Mesh]:
    """A bystander's shoes, trousers and coat."""
    cloth, shoe = vary(rng, rgb(pick(rng, ["#3b4f73", "#25262b", "#a39478", "#62799c"]))), dye(rng, 0.1)
    pieces = [ball((0, 0, 1.25), (0.15, 0.24, 0.42), dye(rng), squareness=0.3)]
    for side in (-1, 1):
        foot = np.array([rng.normal(0, 0.1), side * rng.uniform(0.1, 0.2), 0.06])
        path = np.linspace(foot, (0, side * 0.09, 1), 9) + rng.normal(0, 0.006, (9, 3))
        pieces.append(tube(path, np.linspace(0.058, 0.1, 9) + rng.normal(0, 0.004, 9), cloth))
        pieces.append(ball(foot + np.array([0.05, 0, -0.025]), (0.14, 0.05, 0.045), shoe, squareness=0.25))
    return [merge(pieces)]


def table(rng: Rng) -> list[Mesh]:
    """Or a chair, or a bench."""
    depth, width, height, color = rng.uniform(0.2, 0.35), rng.uniform(0.2, 0.6), rng.uniform(0.4, 0.75), _timber(rng)
    leg = rng.uniform(0.02, 0.06)
    legs = [box((x * depth, y * width, height / 2), (leg, leg, height), color) for x in (-1, 1) for y in (-1, 1)]
    return [merge([box((0, 0, height), (2 * depth + 0.1, 2 * width + 0.1, 0.04), color), *legs])]


def shelves(rng: Rng) -> list[Mesh]:
    width, color = rng.uniform(0.5, 1.1), _timber(rng)
    pieces = [box((-0.05, 0, 0.6), (0.2, width, 1.2), color)]
    for level in (0.05, 0.42, 0.8):
        pieces.append(box((0, 0, level), (0.36, width, 0.03), color))
        for y in np.arange(-width / 2 + 0.05, width / 2 - 0.04, 0.09):
            tall = rng.uniform(0.05, 0.3)
            pieces.append(box((0.05, y, level + tall / 2), (rng.uniform(0.1, 0.22), 0.08, tall), dye(rng)))
    return [merge(pieces)]


def crate(rng: Rng) -> list[Mesh]:
    size = rng.uniform(0.15, 0.55, 3)
    return [box((0, 0, size[2] / 2), size, dye(rng, 0.3))]


def cushion(rng: Rng) -> list[Mesh]:
    size = np.array([*rng.uniform(0.15, 0.3, 2), rng.uniform(0.05, 0.14)])
    return [upholstered(rng, _lumpy(rng, ball((0, 0, 0.8 * size[2]), size, squareness=0.45, segments=24), 0.05))]


def sofa(rng: Rng, depth: float = 0.3, width: float = 0.8, seat: float = 0.42) -> list[Mesh]:
    """The seat's flat top reaches `depth` and `width` each way."""
    pieces = [
        box((0, 0, seat / 2), (2 * depth, 2 * width, seat)),
        ball((depth, 0, seat - 0.09), (0.1, width, 0.09), squareness=0.5),
        *(
            ball((-depth - 0.13, y * width / 2, seat + 0.16), (0.14, width * 0.53, 0.36), squareness=0.55)
            for y in (-1, 1)
        ),
        *(
            ball((0, y * (width + 0.11), seat / 2 + 0.1), (depth + 0.1, 0.12, seat / 2 + 0.1), squareness=0.6)
            for y in (-1, 1)
        ),
    ]
    return [upholstered(rng, replace(merge(pieces), smooth=True))]


def upholstered(rng: Rng, mesh: Mesh) -> Mesh:
    if rng.random() < 0.4:
        return (
            dressed(mesh, "ornament", rng, rng.uniform(0.7, 2))
            if rng.random() < 0.5
            else dressed(replace(mesh, colors=dye(rng) ** 0.4), "ornament", rng)
        )
    return dressed(replace(mesh, colors=dye(rng, 0.4)), "carpet", rng, 2)


def fence(rng: Rng, length: float) -> list[Mesh]:
    """Or a hedge, or a brick wall."""
    kind, height = rng.integers(4), rng.uniform(0.8, 2)
    if kind < 2:
        return [dressed(box((-0.2, 0, height / 2), (0.4, length, height)), ("brick", "foliage")[kind], rng, 0.65)]
    pitch, color = rng.uniform(0.1, 0.16), _timber(rng)
    slat = box((0, 0, height / 2), (0.02, pitch * pick(rng, [0.2, 0.6, 0.93]), height))
    places = np.arange(-length / 2, length / 2, pitch)
    shades = color * np.exp(rng.normal(0, 0.13, (len(places), 1)))
    slats = Mesh(
        (slat.vertices + places[:, None, None] * [0, 1, 0]).reshape(-1, 3),
        (slat.faces + np.arange(len(places))[:, None, None] * len(slat.vertices)).reshape(-1, 3),
        np.repeat(shades, len(slat.vertices), axis=0),
        smooth=False,
    )
    return [merge([slats, *(box((-0.03, 0, height * level), (0.04, length, 0.07), color) for level in (0.2, 0.8))])]


def wall(rng: Rng, length: float, color: Array) -> list[Mesh]:
    """With skirting, and a door or curtains."""
    trim, spot = _timber(rng) if rng.random() < 0.4 else rgb("#e4e1da"), rng.normal(0, 1)
    pieces = [box((-0.05, 0, 1.5), (0.1, length, 3), color), box((0, 0, 0.05), (0.04, length, 0.1), trim)]
    if rng.random() < 0.6:
        pieces += [box((0, spot, 1.02), (0.05, 0.98, 2.04), trim), box((0.01, spot, 1), (0.05, 0.8, 1.96), trim * 0.7)]
    else:
        cloth = dye(rng)
        pieces += [
            tube([(0.03, y, 0.05), (0.03, y, 2.4)], rng.uniform(0.04, 0.06), cloth) for y in spot + np.arange(9) * 0.09
        ]
    # With no shadow, a wall lets the room's light in.
    return [replace(merge(pieces), shadows=False)]


def _lumpy(rng: Rng, mesh: Mesh, amount: float) -> Mesh:
    centre, size = mesh.vertices.mean(axis=0), np.ptp(mesh.vertices, axis=0).max()
    bumps = solid_noise(rng, mesh.vertices, size / 4, 3)[:, None]
    return replace(mesh, vertices=centre + (mesh.vertices - centre) * (1 + amount * bumps))
