"""Has her clothes cut, and turns them into parts on the posed body."""

import zlib
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.spatial import KDTree

from synthrender.bodies.human.anatomy import level, region
from synthrender.bodies.human.body import Clothes
from synthrender.bodies.human.chart import unwrap
from synthrender.bodies.human.cloth import Cloth, carried
from synthrender.bodies.human.garments import LOWER, UPPER
from synthrender.bodies.human.tailor import Garment, Tailor
from synthrender.geometry.rig import Form, Posed
from synthrender.geometry.vectors import Array, dot, length, unit, vertex_normals
from synthrender.scene.parts import Cut, Mesh, Part, Strands, merge
from synthrender.scene.shapes import ball

SUPPORTING = ("bra", "sports_bra", "swimsuit")
_BUTTON_SPACING = 0.075
_LEAST_GAP = 0.003


def outfit(clothes: Clothes, tailor: Tailor) -> list[Garment]:
    garments = LOWER[clothes.lower_garment](tailor, _design(clothes.lower_garment, clothes.lower_garment_design))
    tailor.put_on(garments[-1])
    if clothes.garment != "none":
        garments += UPPER[clothes.garment](tailor, _design(clothes.garment, clothes.garment_design))
    if clothes.garment == "swimsuit":
        garments[0] = replace(garments[0], fabric=garments[1].fabric, seams=[])
    return garments


def _design(name: str, number: int) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(name.encode()), number])


def stand_off(garments: list[Garment], form: Form) -> Array:
    """How far the clothes are from each vertex that they cover."""
    padding = np.zeros(len(form.vertices))
    for garment in (garment for garment in garments if len(garment.layer.points) == len(padding)):
        gaps = length(garment.layer.points - form.vertices)
        for ids in (panel.blend.indices for panel in garment.panels):
            padding[ids] = np.maximum(padding[ids], gaps[ids])
    return padding


def worn(garment: Garment, form: Form, posed: Posed) -> list[Part]:
    layer, fabric = garment.layer, garment.fabric
    points = carried(posed, form.vertices, layer.points, layer.carriers).astype(np.float32)
    on_body = len(points) == len(form.vertices)
    if on_body and _armpits()[0] in layer.cloth.blend.indices:
        _clear_armpits(points, posed)
    # A skirt is squeezed up onto the trunk's part of the chart, clear of the legs'.
    flat = form.rig.vertices if on_body else layer.points * [1, 1, 0.2] + [0, 0, level("briefs_top") + 0.015]
    meshes, stitches, normals = [], [], np.zeros_like(points)
    panels = [panel for panel in garment.panels if len(panel.faces)]
    for panel in panels:
        vertices = (panel.blend @ points).astype(np.float32)
        on_arm = (panel.blend @ region("arm")[layer.carriers])[panel.faces].mean(axis=1) > 0.45
        uv = unwrap(panel.blend @ flat, panel.faces, on_arm) * [1.2, 1 if on_body else 5] / fabric.repeat
        meshes.append(Mesh(vertices, panel.faces, np.ones(3), fabric.material, uv, role="clothes"))
        normals += panel.blend.T @ vertex_normals(vertices, panel.faces)
        stitches += [(panel.hems(), 0.0016), *((_line(panel, field), 0.0007) for field in garment.seams)]
    ends = np.concatenate([blend @ points for blend, _ in stitches]).reshape(-1, 2, 3)
    radii = np.concatenate([np.full(blend.shape[0], radius) for blend, radius in stitches]).reshape(-1, 2)
    facing = unit(np.concatenate([blend[::2] @ normals for blend, _ in stitches]))
    ends += 0.001 * facing[:, None]
    trim, seams = np.broadcast_to(fabric.trim, ends.shape), Cut(tuple(blend for blend, _ in stitches), points)
    parts: list[Part] = [
        replace(merge(meshes), cut=Cut(tuple(panel.blend for panel in panels), points)),
        Strands(ends, radii, trim, facing, role="clothes", shadows=False, cut=seams),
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
    return np.flatnonzero(region("armpits"))


def _clear_armpits(points: Array, posed: Posed) -> None:
    """The armpit folds as the arm moves, and would leave cloth that was fitted at rest under the skin."""
    ids = _armpits()
    skin, normals = posed.vertices[ids], posed.normals[ids]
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
