"""Reads meshes' triangles, and what their materials need of them."""

from collections import defaultdict
from typing import Any

import numpy as np

from synthrender.blender.node_trees import look_reader
from synthrender.bodies.imported.asset import Omissions
from synthrender.bodies.imported.paint import Look, Patch, Stored
from synthrender.geometry.vectors import Array

_FIELDS = {
    "FLOAT": ("value", 1),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}


def read(collection: Any, name: str, width: int = 1, kind: type = np.float32) -> Array:
    values: Array = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


class Patches:
    """Gathers the triangles of many meshes by material."""

    def __init__(self, omissions: Omissions) -> None:
        self._look = look_reader(omissions)
        self._found: dict[Look, dict[int, Patch]] = defaultdict(dict)
        self._omissions = omissions

    def add(self, item: Any, matrix: Array, start: int) -> None:
        """`start` is the number of the mesh's first vertex in the whole model."""
        mesh, triangles = item.data, item.data.loop_triangles
        turn = slice(None, None, -1 if np.linalg.det(matrix[:3, :3]) < 0 else 1)
        faces, corners = (read(triangles, name, 3, np.int32)[:, turn] for name in ("vertices", "loops"))
        polygons = read(triangles, "polygon_index", kind=np.int32)
        slots, smooth = (
            read(mesh.polygons, *each)[polygons] for each in (("material_index", 1, np.int32), ("use_smooth", 1, bool))
        )
        normals = read(mesh.corner_normals, "vector", 3) @ np.linalg.pinv(matrix[:3, :3]).astype(np.float32)
        materials = [slot.material and slot.material.original for slot in item.material_slots] or [None]
        slots = np.array([materials.index(each) for each in materials])[slots.clip(0, len(materials) - 1)]
        for slot in np.unique(slots):
            own, look = slots == slot, self._look(materials[slot])
            places = {"POINT": faces[own], "CORNER": corners[own], "FACE": np.repeat(polygons[own, None], 3, axis=1)}
            stored = {each: self._stored(mesh, each, places) for each in look.stored}
            self._found[look][start] = Patch(faces[own] + start, smooth[own], normals[corners[own]], stored)

    def joined(self) -> dict[Look, Patch]:
        """In the order of their first meshes."""
        found = {}
        for look in sorted(self._found, key=lambda look: min(self._found[look])):
            own = [patch for _, patch in sorted(self._found[look].items())]
            faces, smooth, normals = (
                np.concatenate([getattr(p, n) for p in own]) for n in ("faces", "smooth", "normals")
            )
            stored = {each: np.concatenate([patch.stored[each] for patch in own]) for each in look.stored}
            found[look] = Patch(faces, smooth, normals, stored)
        return found

    def _stored(self, mesh: Any, wanted: Stored, places: dict[str, Array]) -> Array:
        if wanted.kind in ("object", "generated"):
            points = read(mesh.vertices, "co", 3)[places["POINT"]]
            centre, size = np.array([mesh.texspace_location, mesh.texspace_size], np.float32)
            return points if wanted.kind == "object" else (points - centre) / size / 2 + 0.5
        usual = mesh.color_attributes.default_color_name
        if wanted.kind == "uv":
            usual = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
        values = np.full((*places["POINT"].shape, 4), wanted.kind != "uv", np.float32)
        layer = mesh.attributes.get(wanted.name or usual)
        if layer and layer.data_type in _FIELDS and layer.domain in places:
            field, width = _FIELDS[layer.data_type]
            values[..., 2] = 0
            values[..., : width if width > 1 else 3] = read(layer.data, field, width).reshape(-1, width)[
                places[layer.domain]
            ]
        elif wanted.name or wanted.kind == "uv":
            self._omissions.add(
                "UV maps or attributes that a material asks of a mesh in vain", wanted.name or mesh.name
            )
        return values[..., 3:] if wanted.kind == "alpha" else values[..., :3]
