"""Imports mesh files as Blender's menu does, and pickles what it then shows beside each, as FILE.seen.

With a rig, it also turns one bone. A file named woman.glb is saved again in other ways.
"""

import os
import pickle
import sys
from pathlib import Path

import bpy
import numpy as np

IMPORTERS = {".glb": bpy.ops.import_scene.gltf, ".gltf": bpy.ops.import_scene.gltf}
IMPORTERS |= {".obj": bpy.ops.wm.obj_import, ".ply": bpy.ops.wm.ply_import}


def read(collection, name, width, kind=np.float32):
    collection.foreach_get(name, values := np.empty(len(collection) * width, kind))
    return values.reshape(-1, width)


def meshes():
    shapes = {bone.custom_shape for item in bpy.data.objects if item.pose for bone in item.pose.bones}
    return [item for item in bpy.data.objects if item.type == "MESH" and item not in shapes]


def vertices(item):
    mesh, matrix = item.evaluated_get(bpy.context.evaluated_depsgraph_get()).data, np.array(item.matrix_world)
    return read(mesh.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]


def described(item):
    mesh, corners = item.data, read(item.data.loops, "vertex_index", 1, np.int32).ravel()
    seen = {"vertices": vertices(item), "faces": corners.reshape(-1, 3), "colors": np.ones((len(mesh.vertices), 3))}
    for layer in mesh.color_attributes:
        seen["colors"][corners if layer.domain == "CORNER" else slice(None)] = read(layer.data, "color", 4)[:, :3]
    for node in (node for material in mesh.materials if material for node in material.node_tree.nodes):
        if node.type == "TEX_IMAGE":
            node.image.pixels.foreach_get(pixels := np.empty(len(node.image.pixels), np.float32))
            seen["texture"] = (255 * pixels.reshape(-1, node.image.size[0], 4)[::-1, :, :3]).round().astype(np.uint8)
            seen["uv"] = read(mesh.uv_layers[0].uv, "vector", 2).reshape(-1, 3, 2)
    if item.name == "dog_1_skin" and item.vertex_groups:
        seen["weights"] = np.zeros((len(mesh.vertices), len(item.vertex_groups)))
        for vertex in mesh.vertices:
            for each in vertex.groups:
                seen["weights"][vertex.index, each.group] = each.weight
    return seen


def save_again(folder):
    """Without what would make her slow to read; then also without her rig, her name and her count of faces."""
    import bmesh  # It exists only once bpy is imported.

    for item in meshes():
        if "hair" in item.name or "seams" in item.name:
            bpy.data.objects.remove(item)
    bpy.ops.export_scene.fbx(filepath=str(folder / "again.fbx"))
    with bpy.context.temp_override(active_object=meshes()[0], selected_editable_objects=meshes()):
        bpy.ops.object.join()
    (item,) = meshes()
    item.name, item.scale = "statue", (0.5, 0.5, 0.5)
    thinning = item.modifiers.new("thin", "DECIMATE")
    thinning.ratio = 0.2
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "decimated.blend"))
    item.modifiers.clear()
    bpy.data.objects.remove(item.parent)
    mesh = bmesh.new()
    mesh.from_mesh(item.data)
    bmesh.ops.remove_doubles(mesh, verts=mesh.verts, dist=1e-4)
    bmesh.ops.delete(mesh, geom=[vertex for vertex in mesh.verts if not 0.9 < vertex.co.z < 1.45])
    mesh.to_mesh(item.data)
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "merged.blend"))
    item.data.shade_flat()
    bpy.ops.export_scene.gltf(filepath=str(folder / "split.glb"), export_materials="NONE")


for path in map(Path, sys.argv[1:]):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    IMPORTERS[path.suffix.lower()](filepath=str(path))
    rigs = {item.name: item for item in bpy.data.objects if item.pose}
    seen = {item.name: described(item) for item in meshes()}
    for name, rig in rigs.items():
        seen[name] = {
            bone.name: (np.array(rig.matrix_world @ bone.matrix), bone.parent and bone.parent.name)
            for bone in rig.pose.bones
        }
    if bones := [bone for rig in rigs.values() for bone in rig.pose.bones if bone.name in ("neck_1", "left_shoulder")]:
        for bone in bones:
            bone.rotation_quaternion = (np.cos(0.3), np.sin(0.3), 0, 0)
        for item in meshes():
            seen[item.name]["bent"] = vertices(item)
    Path(f"{path}.seen").write_bytes(pickle.dumps(seen))
    if path.name == "woman.glb":
        save_again(path.parent)
os._exit(0)
