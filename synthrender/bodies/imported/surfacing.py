"""Turns faces and their look into what our shaders draw: one picture, times a colour at each vertex."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from synthrender.bodies.imported.asset import Omissions, Surface
from synthrender.bodies.imported.cutting import Stencil
from synthrender.bodies.imported.paint import Look, Patch, Picture, Stored, evaluate, full, sources, typical
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array, unit
from synthrender.scene.colors import to_bytes, to_srgb
from synthrender.scene.parts import Material

_CREASE, _SAME_COLOR = 0.05, 0.01
"""Corners of one vertex are drawn apart if their normals, or their colours, differ by more."""


def welded(rig: Rig, bends: list[Array]) -> Array:
    """For each vertex, the first that always moves with it. glTF splits vertices at seams, which would crease."""
    shaped = np.tensordot(np.sqrt(np.arange(len(rig.keys), dtype=np.float32) + 2), rig.keys, 1)[: len(rig.vertices)]
    places = np.column_stack([rig.vertices, shaped + sum(each.mean(axis=0) for each in bends)]).astype(float)
    bound = rig.weights @ np.sqrt(np.arange(len(rig.bones)) + 2)
    return _first_alike(np.column_stack([places / np.ptp(rig.vertices, axis=0).max(), bound / 10]).round(6))


def _first_alike(rows: Array) -> Array:
    _, first, kinds = np.unique(rows + 0, axis=0, return_index=True, return_inverse=True)
    return first[kinds.ravel()].astype(np.int32)


def surface_of(look: Look, patch: Patch, vertices: Array, omissions: Omissions) -> Surface | None:
    """None if it is wholly clear."""
    stencil = Stencil(patch, look.alpha, vertices, np.ptp(vertices, axis=0).max())
    faces, blends = stencil.solid()
    if stencil.partly_clear() > 0.05:
        omissions.add("partial transparency, which is drawn solid above one half and cut away below", look.name)
    if not len(faces):
        return None
    if stencil.coarse:
        omissions.add("the finest holes in transparent pictures", look.name)
    material, colors, uv = _painted(look, patch, omissions)
    smooth, tints = bool(patch.smooth.any()), (blends @ colors[faces]).reshape(-1, 3).astype(np.float32)
    normals = unit(blends @ patch.normals[faces]).reshape(-1, 3) * smooth
    corners, weights = np.repeat(patch.faces[faces], 3, axis=0), blends.reshape(-1, 3)
    first, numbers = _vertices(corners, weights, np.hstack([normals / _CREASE, tints / _SAME_COLOR]))
    rows = (weights[first].ravel(), corners[first].ravel(), np.arange(len(first) + 1) * 3)
    blend = sparse.csr_array(rows, shape=(len(first), len(vertices)), dtype=np.float32)
    blend.eliminate_zeros()
    origins = corners[first, weights[first].argmax(axis=1)]
    uv = None if uv is None else (blends @ uv[faces]).astype(np.float32)
    return Surface(blend, origins, numbers.reshape(-1, 3), tints[first], uv, material, smooth)


def _vertices(corners: Array, weights: Array, traits: Array) -> tuple[Array, Array]:
    """Joins corners that lie at one point and look alike. Returns a corner for each vertex, and each one's vertex."""
    points = corners[np.arange(len(corners)), weights.argmax(axis=1)].astype(np.int64)
    if len(cut := np.flatnonzero(weights.max(axis=1) < 1)):
        named = np.where(weights[cut] > 0, corners[cut], -1)
        order = named.argsort(axis=1)
        rows = np.hstack([np.take_along_axis(each, order, 1) for each in (named, weights[cut].round(6))])
        points[cut] = corners.max() + 1 + _first_alike(rows)
    leaders, left = np.empty(len(points), int), np.arange(len(points))
    while len(left):
        _, first, kinds = np.unique(points[left], return_index=True, return_inverse=True)
        leaders[left] = left[first[kinds]]
        left = left[abs(traits[left] - traits[leaders[left]]).max(axis=1) > 1]
    ranks, numbers = np.unique(points * len(points) + leaders, return_inverse=True)
    return ranks % len(points), numbers.astype(np.int32)


def _painted(look: Look, patch: Patch, omissions: Omissions) -> tuple[Material, Array, Array | None]:
    """The material, and each corner's colour and place in its picture."""
    material = Material("glossy" if look.roughness < 0.9 else "matte", look.roughness)
    pictures, stored = sources(look.color)
    main = pictures[0] if pictures else None
    layers = [each for each in pictures if main and patch.lie_alike(each, main)]
    for other in (each for each in pictures if each not in layers):
        omissions.add("a second picture that lies differently, whose mean colour is used", other.name)

    def color(texels: dict[Picture, Array], corners: dict[Stored, Array]) -> Array:
        given = dict[Picture | Stored, Array]([*texels.items(), *corners.items()])
        return full(evaluate(look.color, lambda source: given[source] if source in given else typical(source)))

    colors = np.broadcast_to(color({}, patch.stored), (*patch.faces.shape, 3)).astype(np.float32).clip(0)
    if main is None:
        return material, colors, None
    uv = patch.uv(main)
    centres = full(patch.values(main.place, patch.whole()[0], np.full((len(uv), 1, 3), 1 / 3)))[:, 0, :2]
    if not np.allclose(centres, uv.mean(axis=1), atol=1e-3, rtol=1e-3):
        omissions.add("a picture's distortion within faces", main.name)

    rng = np.random.default_rng(0)
    trial = {each: rng.random((64, each.texels.shape[2])) for each in layers}
    tried, usual = color(trial, {}), color({}, {})
    colors = np.where(usual > 1e-6, colors / np.maximum(usual, 1e-6), 1).astype(np.float32)
    some = rng.integers(len(uv), size=64)
    if not np.allclose(
        color(trial, {each: patch.stored[each][some, 0] for each in stored}), tried * colors[some, 0], atol=0.02
    ):
        omissions.add("the exact way in which vertex colours join a picture", look.name)
    factor = tried.mean(axis=0) / trial[main].mean(axis=0)
    if main.texels.shape[2] == 3 and np.allclose(tried, factor * trial[main], atol=1e-4):
        texture, colors = main.texels, colors * factor.astype(np.float32)
    else:
        shape = np.max([each.texels.shape[:2] for each in layers], axis=0)
        baked = color({each: each.linear(_enlarged(each.texels, shape)) for each in layers}, {})
        texture = to_bytes(to_srgb(np.broadcast_to(baked, (*shape, 3))))
    return replace(material, texture=texture, wrap=main.wrap, pixelated=main.nearest), colors, uv


def _enlarged(texels: Array, shape: Array) -> Array:
    rows, columns = (np.arange(new) * old // new for old, new in zip(texels.shape, shape))
    return texels[rows][:, columns]
