"""Runs a recipe's hook on the bpy scene, and keeps the labels true to what it leaves."""

from collections.abc import Callable, Collection
from typing import Any

import bpy
import numpy as np

from synthrender.blame import blaming
from synthrender.blender.looks import read
from synthrender.errors import SynthrenderError
from synthrender.scene.parts import Mesh

_WITH_SURFACES = ("MESH", "CURVE", "SURFACE", "FONT", "META")
_LENS = ("type", "lens", "sensor_width", "sensor_fit", "shift_x", "shift_y")
_FRAME = ("resolution_x", "resolution_y", "resolution_percentage", "pixel_aspect_x", "pixel_aspect_y", "use_border")


def run_hook(hook: Callable[[Any], None], scene: Any, labelled: Collection[Any]) -> list[Mesh]:
    """Returns the surfaces that the hook added, which hide landmarks as any prop does."""
    with blaming(getattr(getattr(hook, "__code__", None), "co_filename", "the hook")):
        before = _state(scene, labelled)
        hook(scene)
        if _state(scene, labelled) != before:
            raise SynthrenderError(
                "the hook changed the camera, a subject or a prop, which would make the labels wrong"
            )
    added = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        item = instance.object
        if (
            item.type in _WITH_SURFACES
            and item.original not in labelled
            and item.visible_camera
            and not item.hide_render
        ):
            mesh, matrix = item.to_mesh(), np.array(instance.matrix_world)
            if mesh and mesh.polygons:
                vertices = read(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]
                faces = read(mesh.loop_triangles, "vertices", 3, np.int32)
                added.append(Mesh(vertices, faces, smooth=mesh.polygons[0].use_smooth))
    return added


def _state(scene: Any, labelled: Collection[Any]) -> list[Any]:
    bpy.context.view_layer.update()
    state = [getattr(scene.camera.data, name) for name in _LENS] + [getattr(scene.render, name) for name in _FRAME]
    state += [np.array(item.matrix_world).tobytes() for item in (scene.camera, *labelled)]
    for item in labelled:
        state += [item.hide_render, item.visible_camera, len(item.modifiers)]
        state.append(read(item.data.attributes["position"].data, "vector", 3).tobytes())
    return state
