"""Chooses what she wears, and turns garments into parts on the posed body."""

import zlib
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from synthrender.recipe.draw import Draw
from synthrender.recipe.options import Choice, Option, Share
from synthrender.scene.parts import Mesh, Part, Strands, merge
from synthrender.scene.rig import Body, Form
from synthrender.scene.shapes import ball
from synthrender.scene.vectors import Array, dot, length, unit, vertex_normals
from synthrender.subjects.human.anatomy import human_rig
from synthrender.subjects.human.chart import arm_share, unwrap
from synthrender.subjects.human.cloth import Cloth, carried
from synthrender.subjects.human.garments import LOWER, UPPER
from synthrender.subjects.human.tailor import Garment, Tailor

CLOTHES_OPTIONS: list[Option] = [
    Share("clothed", 0.5, "pictures with an upper garment; the lower body is always dressed"),
    Choice("garment", list(UPPER), "the upper garment"),
    Choice("lower_garment", list(LOWER), "the lower garment, where the upper one leaves room for it"),
]
SUPPORTING = ("bra", "sports_bra", "swimsuit")
_WITH_BRIEFS = ("swimsuit", "dress", "gown")
_DESIGNS = {"train": (0, 400), "val": (400, 500), "test": (500, 600)}
"""A design's number fixes its cut, fabric and print. No two splits share one."""
_BUTTON_SPACING = 0.075
_LEAST_GAP = 0.003


def upper_garment(own: Draw) -> str:
    return own["garment"] if own["clothed"] else own.params.setdefault("garment", "none")


def outfit(own: Draw, tailor: Tailor) -> list[Garment]:
    upper = upper_garment(own)
    if upper in _WITH_BRIEFS:
        own.note(lower_garment="briefs")
    garments = []
    for option, patterns in (("lower_garment", LOWER), ("garment", UPPER)):
        if (name := own[option]) in patterns:
            design = int(own.stream(f"{option} design").integers(*_DESIGNS[own.split]))
            own.note(**{f"{option}_design": f"{name} {design}"})
            garments += patterns[name](tailor, np.random.default_rng([zlib.crc32(name.encode()), design]))
            if option == "lower_garment":
                tailor.put_on(garments[-1])
    if upper == "swimsuit":
        garments[0] = replace(garments[0], fabric=garments[1].fabric, seams=[])
    return garments


def stand_off(garments: list[Garment], form: Form) -> Array:
    """How far the clothes are from each vertex that they cover."""
    padding = np.zeros(len(form.vertices))
    for garment in (garment for garment in garments if len(garment.layer.points) == len(padding)):
        gaps = length(garment.layer.points - form.vertices)
        for ids in (panel.blend.indices for panel in garment.panels):
            padding[ids] = np.maximum(padding[ids], gaps[ids])
    return padding


def worn(garment: Garment, form: Form, body: Body) -> list[Part]:
    layer, fabric = garment.layer, garment.fabric
    points = carried(body, form.vertices, layer.points, layer.carriers).astype(np.float32)
    on_body = len(points) == len(form.vertices)
    if on_body and _armpits()[0] in layer.cloth.blend.indices:
        _clear_armpits(points, body)
    flat = form.rig.vertices if on_body else layer.points * [1, 1, 0.2] + [0, 0, 0.9]
    meshes, stitches, normals = [], [], np.zeros_like(points)
    for panel in (panel for panel in garment.panels if len(panel.faces)):
        vertices = (panel.blend @ points).astype(np.float32)
        on_arm = (panel.blend @ arm_share()[layer.carriers])[panel.faces].mean(axis=1) > 0.45
        uv = unwrap(panel.blend @ flat, panel.faces, on_arm) * [1.2, 1 if on_body else 5] / fabric.repeat
        meshes.append(Mesh(vertices, panel.faces, np.ones(3), fabric.material, uv, role="clothes"))
        normals += panel.blend.T @ vertex_normals(vertices, panel.faces)
        stitches += [(panel.hems(), 0.0016), *((_line(panel, field), 0.0007) for field in garment.seams)]
    ends = np.concatenate([blend @ points for blend, _ in stitches]).reshape(-1, 2, 3)
    radii = np.concatenate([np.full(blend.shape[0], radius) for blend, radius in stitches]).reshape(-1, 2)
    facing = unit(np.concatenate([blend[::2] @ normals for blend, _ in stitches]))
    ends += 0.001 * facing[:, None]
    parts: list[Part] = [
        merge(meshes),
        Strands(ends, radii, np.broadcast_to(fabric.trim, ends.shape), facing, role="clothes", shadows=False),
    ]
    if garment.buttons is not None:
        row = _line(garment.panels[0], garment.buttons)
        heights = row @ layer.points[:, 2]
        marks = np.arange(heights.min() + 0.04, min(heights.max(), heights.min() + 0.42), _BUTTON_SPACING)
        places = (row @ points)[abs(heights - marks[:, None]).argmin(axis=1)]
        parts.append(
            replace(
                merge([ball(place, (0.003, 0.006, 0.006), fabric.trim**0.4, segments=8) for place in places]),
                role="clothes",
            )
        )
    return parts


@cache
def _armpits() -> Array:
    return np.flatnonzero(length(abs(human_rig().vertices) - [0.07, 0.135, 1.215]) < 0.085)


def _clear_armpits(points: Array, body: Body) -> None:
    """The armpit folds as the arm moves, and would leave cloth that was fitted at rest under the skin."""
    ids = _armpits()
    skin, normals = body.vertices[ids], body.normals[ids]
    tree = KDTree(skin)
    for _ in range(3):
        near = tree.query(points[ids], 3)[1]
        depth = _LEAST_GAP - dot(points[ids, None] - skin[near], normals[near]).min(axis=1)
        points[ids] += unit(normals[near].sum(axis=1)) * depth.clip(0, 0.006)[:, None]
        ids = ids[depth > 0]


def _line(panel: Cloth, field: Array) -> Array:
    """The stitches where the field is 0, leaving out wherever it is undefined."""
    defined = ~np.isnan(panel.blend @ field)
    return replace(panel, faces=panel.faces.compress(np.logical_and.reduce(defined.take(panel.faces.T)), axis=0)).seam(
        np.nan_to_num(field)
    )
