"""Builds the final surface as one matrix on MakeHuman's vertices, so that keys and weights carry over exactly."""

import numpy as np
from human.places import TRUNK_AXIS_X
from meshwork import neighbour_mean
from scipy import sparse
from scipy.interpolate import RBFInterpolator
from scipy.sparse.linalg import splu

from synthrender.bodies.human.anatomy import RING_PLACES, SPOKES, azimuth
from synthrender.scene.shapes import grid_faces

_FOOTPRINT_CENTRE = np.array([np.radians(41), 1.162])
_FOOTPRINT_RADII = np.radians(32), 0.07, 0.06
"""Sideways, upwards and downwards."""
_HOLE = 1.13


def triangles(quads):
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _replacing(free, solved):
    return sparse.diags_array(1.0 * ~free) + sparse.eye_array(len(free), format="csr")[:, free] @ sparse.csr_array(
        solved
    )


def membrane(quads, free):
    """The matrix that replaces the free vertices by a film stretched between the rest."""
    energy = sparse.csr_array(sparse.eye_array(len(free)) - neighbour_mean(triangles(quads), len(free)))[free]
    return _replacing(free, splu(energy[:, free].tocsc()).solve(-(energy @ sparse.diags_array(1.0 * ~free)).toarray()))


def chest_wall(points, free, around):
    """The matrix that lays the free vertices on a thin plate bent through those around them."""
    flat = chart(points) * [0.12, 1]
    plate = RBFInterpolator(flat[around], np.eye(around.sum()), smoothing=1e-6)(flat[free])
    return _replacing(free, plate @ sparse.eye_array(len(points), format="csr")[around])


def subdivision(quads, refined, count):
    """One Catmull-Clark step. Quads that are not `refined` stay whole, but take the new points on their edges."""

    def incidence(rows):
        return sparse.csr_array((np.ones(rows.size), rows.ravel(), np.arange(len(rows) + 1) * rows.shape[1]))

    def averaging(matrix):
        return sparse.diags_array(1 / np.maximum(matrix.sum(axis=1), 1)) @ matrix

    pairs = np.sort(np.stack([quads, np.roll(quads, -1, axis=1)], axis=-1), axis=-1).reshape(-1, 2)
    edges, quad_edges = np.unique(pairs, axis=0, return_inverse=True)
    quad_edges = quad_edges.reshape(-1, 4)
    corners, ends = incidence(quads), incidence(edges)
    corners.resize(len(quads), count)
    ends.resize(len(edges), count)
    centres, middles = corners / 4, ends / 2
    on_edges = (middles + averaging(incidence(quad_edges).T) @ centres) / 2
    valence = np.maximum(ends.sum(axis=0), 3)
    moved = averaging(corners.T) @ centres + 2 * averaging(ends.T) @ middles + sparse.diags_array(valence - 3)
    matrix = sparse.vstack([sparse.diags_array(1 / valence) @ moved, on_edges, centres]).tocsr()

    split, faces = set(quad_edges[refined].ravel()), []
    for number, (quad, sides) in enumerate(zip(quads, quad_edges)):
        rim = [point for corner, side in zip(quad, sides) for point in (corner, count + side)[: 1 + (side in split)]]
        if len(rim) == 4:
            faces += [rim[:3], [rim[0], *rim[2:]]]
        else:
            faces += [[a, b, count + len(edges) + number] for a, b in zip(rim, np.roll(rim, -1))]
    return matrix, np.array(faces)


def chart(points):
    return np.stack([azimuth(points, TRUNK_AXIS_X), points[..., 2]], axis=-1)


def footprint_places(places, sign):
    """Chart coordinates, from places on the unit disc."""
    sideways, up, down = _FOOTPRINT_RADII
    return (
        _FOOTPRINT_CENTRE + np.stack([places.real * sideways, places.imag * np.where(places.imag > 0, up, down)], -1)
    ) * [sign, 1]


def disc_places(points, sign):
    sideways, up, down = _FOOTPRINT_RADII
    u, v = (chart(points) * [sign, 1] - _FOOTPRINT_CENTRE).T
    return u / sideways + 1j * v / np.where(v > 0, up, down)


def locate(flat_vertices, faces, wanted, depths=None):
    """The matrix that interpolates vertices at 2D places. Where faces overlap, the greatest of `depths` wins."""
    corners = flat_vertices[faces]
    rows = []
    for place in wanted:
        x, y = np.moveaxis(corners - place, -1, 0)
        areas = np.roll(x, -1, 1) * np.roll(y, -2, 1) - np.roll(x, -2, 1) * np.roll(y, -1, 1)
        blend = areas / (areas.sum(axis=1, keepdims=True) + 1e-30)
        score = np.minimum(blend.min(axis=1) + 1e-6, 0) * 1e6 + (0 if depths is None else depths[faces].mean(axis=1))
        best = np.where(abs(areas.sum(axis=1)) > 1e-12, score, -np.inf).argmax()
        rows.append((faces[best], blend[best]))
    ids, blends = (np.concatenate(column) for column in zip(*rows))
    return sparse.csr_array((blends, ids, np.arange(len(wanted) + 1) * 3), shape=(len(wanted), len(flat_vertices)))


def chest_faces(points, faces):
    _, y, z = points.T
    in_front = abs(azimuth(points, TRUNK_AXIS_X)) < 2.2
    return faces[((abs(y) < 0.165) & (z > 0.98) & (z < 1.31) & in_front)[faces].all(axis=1)]


def with_patch(matrix, faces, points, sign):
    """Cut the breast's footprint out of the chest and sew in rings, so that its border runs along edges."""
    chest = chest_faces(points, faces)
    places = disc_places(points, sign)
    on_chest = np.isin(np.arange(len(points)), chest)
    cut = (on_chest & (abs(places) < _HOLE) & (sign * points[:, 1] > 0.004))[faces].any(axis=1)
    rim = np.intersect1d(faces[cut], faces[~cut])
    rings = np.outer([*RING_PLACES, 1.045], np.exp(2j * np.pi * np.arange(SPOKES) / SPOKES))
    added = locate(chart(points), chest, footprint_places(np.append(0, rings), sign))

    tip = len(points)
    ids = tip + 1 + np.arange(rings.size).reshape(rings.shape)
    new = [[tip, a, b] for a, b in zip(ids[0], np.roll(ids[0], -1))]
    new += (grid_faces(*rings.shape, closed=True)[:, ::-1] + tip + 1).tolist()
    new += _zipped(ids[-1], _loop(faces[cut], rim, places), np.angle(np.append(places, np.append(0, rings))))
    return sparse.vstack([matrix, added @ matrix]).tocsr(), np.vstack([faces[~cut], np.array(new)[:, ::sign]]), tip


def _loop(hole, rim, places):
    """The hole's rim in order, anticlockwise on the disc from its side."""
    edges = {(a, b) for face in hole.tolist() for a, b in zip(face, face[1:] + face[:1])}
    following = {a: b for a, b in edges if (b, a) not in edges}
    loop = [rim[abs(np.angle(places[rim])).argmin()]]
    while following[loop[-1]] != loop[0]:
        loop.append(following[loop[-1]])
    assert len(loop) == len(following), "the hole has more than one rim"
    return loop if np.angle(places[loop[len(loop) // 4]]) > 0 else [loop[0], *loop[:0:-1]]


def _zipped(inner, outer, angles):
    inner, outer = [*inner, inner[0]], [*outer, outer[0]]
    inner_angles, outer_angles = np.unwrap(angles[inner]), np.unwrap(angles[outer])
    faces, i, o = [], 0, 0
    while i < len(inner) - 1 or o < len(outer) - 1:
        if o == len(outer) - 1 or (i < len(inner) - 1 and inner_angles[i + 1] < outer_angles[o + 1]):
            faces.append([inner[i], outer[o], inner[i + 1]])
            i += 1
        else:
            faces.append([inner[i], outer[o], outer[o + 1]])
            o += 1
    return faces
