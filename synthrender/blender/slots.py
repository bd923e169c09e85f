"""Reusable Blender objects, filled in bulk from NumPy."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import ArrayLike

from synthrender.blender.shaders import Variant, build_material
from synthrender.geometry.vectors import Array
from synthrender.scene.camera import FAR
from synthrender.scene.parts import Mesh, Part, Strands

_ATTRIBUTE_FIELDS = {
    "BOOLEAN": "value",
    "FLOAT": "value",
    "INT": "value",
    "FLOAT2": "vector",
    "FLOAT_VECTOR": "vector",
    "FLOAT_COLOR": "color",
}


def add_object(scene: Any, data: Any) -> Any:
    item = bpy.data.objects.new(data.name, data)
    scene.collection.objects.link(item)
    return item


def hide(item: Any, hidden: bool) -> None:
    if item.hide_render != hidden:
        item.hide_render = item.hide_viewport = hidden


class Slot:
    """One object with its own material."""

    def __init__(self, scene: Any, variant: Variant) -> None:
        self.data = bpy.data.hair_curves.new("strands") if variant.strands else bpy.data.meshes.new("mesh")
        material, self.canvas = build_material(variant)
        self.data.materials.append(material)
        self.object = add_object(scene, self.data)
        self.faces: Array | None = None
        self._scene, self._twin = scene, None

    def hide(self, hidden: bool) -> None:
        for item in filter(None, (self.object, self._twin)):
            hide(item, hidden)

    def keep_apart(self) -> None:
        """Make Cycles index this geometry by itself, so that rays which ignore it skip it whole.

        It does that for whatever two objects share. No ray of ours can see the second one.
        """
        if not self._twin:
            twin = self._twin = add_object(self._scene, self.data)
            twin.visible_camera = twin.visible_shadow = twin.visible_diffuse = twin.visible_glossy = False
            twin.visible_transmission = False
            twin.location.z = -2 * FAR

    def show(self, part: Part) -> None:
        if isinstance(part, Mesh):
            self._fill_mesh(part)
        else:
            self._fill_strands(part)
        colors = part.colors.reshape(-1, part.colors.shape[-1])
        tint = np.full((len(self.data.attributes["position"].data), 4), part.material.gloss, np.float32)
        tint[:, : colors.shape[1]] = colors
        self._set("tint", "FLOAT_COLOR", "POINT", tint)
        if self.canvas and part.material.texture is not None:
            self.canvas.show(part.material.texture)
        self.object.color = (part.material.roughness, part.material.relief, 0, 1)
        self.object.visible_shadow = self.object.visible_diffuse = self.object.visible_glossy = part.shadows
        self.data.update_tag()

    def _fill_mesh(self, mesh: Mesh) -> None:
        data = self.data
        if mesh.faces is not self.faces or len(mesh.vertices) != len(data.vertices):
            self.faces = mesh.faces
            data.clear_geometry()
            data.vertices.add(len(mesh.vertices))
            data.loops.add(mesh.faces.size)
            data.polygons.add(len(mesh.faces))
            data.polygons.foreach_set("loop_start", np.arange(0, mesh.faces.size, 3, dtype=np.int32))
            self._set(".corner_vert", "INT", "CORNER", mesh.faces)
            data.update(calc_edges=True)
        self._set("position", "FLOAT_VECTOR", "POINT", mesh.vertices)
        self._set("sharp_face", "BOOLEAN", "FACE", np.full(len(mesh.faces), not mesh.smooth))
        if mesh.uv is not None and (mesh.material.texture is not None or mesh.material.relief):
            if not data.uv_layers:
                data.uv_layers.new(name="uv", do_init=False)
            self._set("uv", "FLOAT2", "CORNER", mesh.uv if mesh.uv.ndim == 3 else mesh.uv[mesh.faces])
        data.update()

    def _fill_strands(self, strands: Strands) -> None:
        if len(self.data.curves):
            self.data.remove_curves()
        count, points = strands.radii.shape
        self.data.add_curves([points] * count)
        self._set("position", "FLOAT_VECTOR", "POINT", strands.points)
        self._set("radius", "FLOAT", "POINT", strands.radii)
        self._set("facing", "FLOAT_VECTOR", "CURVE", strands.normals)

    def _set(self, name: str, kind: str, domain: str, values: ArrayLike) -> None:
        attribute = self.data.attributes.get(name) or self.data.attributes.new(name, kind, domain)
        flat: Array = np.ascontiguousarray(values, {"INT": np.int32, "BOOLEAN": bool}.get(kind, np.float32)).ravel()
        attribute.data.foreach_set(_ATTRIBUTE_FIELDS[kind], flat)
