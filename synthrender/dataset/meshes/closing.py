"""Makes a surface watertight, keeping its vertices and their order."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from synthrender.geometry.vectors import Array, length, unit
from synthrender.scene.parts import Mesh

_APART = 1e-5
"""Metres. Readers would merge vertices that lie at one point."""


def closed(mesh: Mesh) -> Mesh:
    """For a mesh without a texture."""
    vertices, faces = _without_fins(mesh.vertices, mesh.faces.astype(np.int64))
    caps = [face for rim in _rims(faces) for face in _cap(vertices, faces, rim)]
    return replace(mesh, vertices=vertices, faces=np.array([*faces, *caps]), uv=None)


def welded(mesh: Mesh) -> Mesh:
    """With one vertex wherever several lie at a point, as at the poles of a ball. The others are left unused."""
    _, first, kinds = np.unique(mesh.vertices, axis=0, return_index=True, return_inverse=True)
    faces = first[kinds.ravel()][mesh.faces]
    return replace(mesh, faces=faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)], uv=None)


def _without_fins(vertices: Array, faces: Array) -> tuple[Array, Array]:
    """Faces that lie back to back enclose nothing. A vertex that only they used goes into the edge they stood on."""
    _, kinds, counts = np.unique(np.sort(faces), axis=0, return_inverse=True, return_counts=True)
    doubled = counts[kinds.ravel()] > 1
    fins, faces, vertices = faces[doubled], faces[~doubled], vertices.copy()
    tips: dict[tuple[int, ...], set[int]] = defaultdict(set)
    for fin, kept in zip(fins, np.isin(fins, faces)):
        if kept.sum() == 2:
            tips[tuple(sorted(fin[kept]))].update(fin[~kept])
    for (start, end), own in tips.items():
        chain = [start, *sorted(own), end]
        vertices[chain[1:-1]] += np.outer(np.arange(len(own)) * _APART, unit(vertices[end] - vertices[start]))
        for way in (chain, chain[::-1]):
            face, corner = np.argwhere((faces == way[0]) & (np.roll(faces, -1, axis=1) == way[-1]))[0]
            fan = [(a, b, faces[face, corner - 1]) for a, b in zip(way, way[1:])]
            faces = np.vstack([np.delete(faces, face, axis=0), fan])
    return vertices, faces


def _rims(faces: Array) -> list[list[int]]:
    """The vertices round each hole, in the order that faces over it must have."""
    starts, ends, count = faces.ravel(), np.roll(faces, -1, axis=1).ravel(), faces.max() + 1
    free = ~np.isin(starts * count + ends, ends * count + starts)
    following, rims = dict(zip(ends[free].tolist(), starts[free].tolist())), []
    while following:
        rim = [next(iter(following))]
        while (vertex := following.pop(rim[-1])) != rim[0]:
            rim.append(vertex)
        rims.append(rim)
    return rims


def _cap(vertices: Array, faces: Array, rim: list[int]) -> list[list[int]]:
    """Cuts off the corner with the shortest new edge, again and again, which follows a bent rim closely."""
    beside = faces[np.isin(faces, rim).sum(axis=1) > 1].tolist()
    taken = {frozenset((face[corner], face[corner - 1])) for face in beside for corner in range(3)}
    cap = []
    while len(rim) > 2:
        before, after = np.roll(rim, 1), np.roll(rim, -1)
        spans = length(vertices[before] - vertices[after])
        spans[[frozenset(edge) in taken for edge in zip(before, after)]] = np.inf
        corner = int(spans.argmin())
        cap.append([before[corner], rim.pop(corner), after[corner]])
    return cap
