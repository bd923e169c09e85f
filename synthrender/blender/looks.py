"""Reads a mesh's triangles and materials: base colour, its picture, vertex colours and roughness."""

from functools import cache
from typing import Any

import numpy as np

from synthrender.blender.pictures import pixels_of
from synthrender.errors import SynthrenderError
from synthrender.scene.colors import to_bytes, to_srgb
from synthrender.scene.parts import Material
from synthrender.scene.vectors import Array
from synthrender.subjects.imported.asset import Surface

_WIDEST_TEXTURE = 2048
_COLOR_INPUTS = {"BSDF_PRINCIPLED": "Base Color", "BSDF_DIFFUSE": "Color", "EMISSION": "Color"}


def read(collection: Any, name: str, width: int = 1, kind: type = np.float32) -> Array:
    values: Array = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def read_surfaces(item: Any, mesh: Any, span: range, total: int) -> list[Surface]:
    """`span` is where this mesh's vertices lie among the model's `total`."""
    triangles = mesh.loop_triangles
    turn = slice(None, None, -1 if item.matrix_world.is_negative else 1)
    faces, corners = (read(triangles, name, 3, np.int32)[:, turn] for name in ("vertices", "loops"))
    slots, smooth = read(triangles, "material_index", kind=np.int32), read(triangles, "use_smooth", kind=bool)
    uv = read(mesh.uv_layers.active.uv, "vector", 2)[corners] if mesh.uv_layers else None
    surfaces = []
    for slot in np.unique(slots):
        chosen = slots == slot
        color, material, painted = _look(
            item.material_slots[slot].material if slot < len(item.material_slots) else None
        )
        colors = np.tile(color, (total, 1)).astype(np.float32)
        if painted and mesh.color_attributes:
            layer = mesh.color_attributes.active_color or mesh.color_attributes[0]
            colors[faces + span.start] *= read(layer.data, "color", 4)[
                corners if layer.domain == "CORNER" else faces, :3
            ]
        own_uv = None if uv is None else uv[chosen]
        surfaces.append(Surface(faces[chosen] + span.start, colors, own_uv, material, smooth[chosen].mean() > 0.5))
    return surfaces


def _look(material: Any) -> tuple[Array, Material, bool]:
    """The colour, the material, and whether vertex colours take part."""
    if material is None:
        return np.full(3, 0.8), Material(), True
    shader = next((node for node in getattr(material.node_tree, "nodes", ()) if node.type in _COLOR_INPUTS), None)
    if shader is None:
        return np.array(material.diffuse_color[:3]), Material(), False
    socket = shader.inputs[_COLOR_INPUTS[shader.type]]
    nodes = _upstream(socket)
    image = next((node.image for node in nodes if node.type == "TEX_IMAGE" and node.image), None)
    painted = any(node.type in ("VERTEX_COLOR", "ATTRIBUTE") for node in nodes)
    color = np.ones(3) if image or painted else np.array(socket.default_value[:3])
    for node in (node for node in nodes if node.type == "MIX" and node.blend_type == "MULTIPLY"):
        # This is how glTF's colour factor arrives.
        for factor in (each for each in node.inputs if each.type == "RGBA" and not each.is_linked):
            color = color * factor.default_value[:3]
    roughness = shader.inputs["Roughness"].default_value if shader.type == "BSDF_PRINCIPLED" else 1
    return (
        color,
        Material("glossy" if roughness < 0.9 else "matte", roughness, texture=image and _texture(image)),
        painted,
    )


def _upstream(socket: Any) -> list[Any]:
    sources = [link.from_node for link in socket.links]
    return sources + [node for source in sources for each in source.inputs for node in _upstream(each)]


@cache
def _texture(image: Any) -> Array:
    width, height = image.size
    if not width:
        raise SynthrenderError(f"the model's picture {image.filepath or image.name} is missing or unreadable")
    if (shrink := max(width, height) / _WIDEST_TEXTURE) > 1:
        image.scale(max(1, round(width / shrink)), max(1, round(height / shrink)))
    return to_bytes(to_srgb(pixels_of(image)) if image.is_float else pixels_of(image))
