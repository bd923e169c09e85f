"""Builds an awkward rigged model, and saves it as .blend, .glb and .fbx with where Blender itself poses it.

It is in centimetres, has two meshes with unapplied transforms, a shape key, a clip, a picture and a script.
"""

import os
import sys

import bpy
import numpy as np

folder = sys.argv[1]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
bpy.ops.object.armature_add(enter_editmode=True, location=(30, 10, 0), rotation=(0, 0, 0.4))
armature = bpy.context.object
bones = armature.data.edit_bones
bones[0].name, bones[0].tail = "lower", (0, 0, 25)
for name, parent, top in (("upper", "lower", 50), ("tip", "upper", 60)):
    bone = bones.new(name)
    bone.parent, bone.head, bone.tail = bones[parent], bones[parent].tail, (0, 0, top)
bpy.ops.object.mode_set(mode="OBJECT")
armature.scale = (2, 2, 2)

bpy.ops.mesh.primitive_uv_sphere_add(segments=12, ring_count=10, location=(30, 10, 50))
body = bpy.context.object
body.name, body.scale = "body", (15, 10, 50)
for name, sign in (("lower", -1), ("upper", 1)):
    group = body.vertex_groups.new(name=name)
    for vertex in body.data.vertices:
        group.add([vertex.index], min(max(0.5 + sign * vertex.co.z, 0), 1), "REPLACE")
body.shape_key_add(name="Basis")
for point in body.shape_key_add(name="Fat Belly").data:
    point.co.x *= 2
body.data.shape_keys.key_blocks[1].value = 0
material = bpy.data.materials.new("green")
material.use_nodes = True
picture = material.node_tree.nodes.new("ShaderNodeTexImage")
picture.image = bpy.data.images.new("green", 4, 4)
picture.image.pixels = [0.1, 0.8, 0.1, 1] * 16
picture.image.filepath_raw = f"{folder}/green.png"
picture.image.save()
material.node_tree.links.new(picture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs["Base Color"])
body.data.materials.append(material)
bpy.ops.mesh.primitive_cube_add(size=20, location=(30, 10, 110))
hat = bpy.context.object
hat.name = "hat"
for item, kind in ((body, "ARMATURE"), (hat, "BONE")):
    bpy.ops.object.select_all(action="DESELECT")
    item.select_set(True)
    bpy.context.view_layer.objects.active = armature
    armature.data.bones.active = armature.data.bones["tip"]
    bpy.ops.object.parent_set(type=kind)


def drawn():
    graph = bpy.context.evaluated_depsgraph_get()
    items = [item.evaluated_get(graph) for item in (body, hat)]
    return np.array([item.matrix_world @ vertex.co for item in items for vertex in item.data.vertices])


rest = drawn()
upper = armature.pose.bones["upper"]
upper.rotation_mode = "XYZ"
for frame, angle in ((1, 0), (11, 0.9), (21, 0)):
    upper.rotation_euler.x = angle
    upper.keyframe_insert("rotation_euler", frame=frame)
armature.animation_data.action.name = "bow"
scene.frame_end = 21
scene.frame_set(11)
np.savez(f"{folder}/truth.npz", rest=rest, bowed=drawn())
scene.frame_set(1)

script = bpy.data.texts.new("run_me.py")
script.write(f"open({folder + '/script ran'!r}, 'w')")
script.use_module = True
bpy.ops.export_scene.gltf(filepath=f"{folder}/model.glb")
scene.unit_settings.scale_length = 0.01
bpy.ops.export_scene.fbx(filepath=f"{folder}/model.fbx", add_leaf_bones=False, path_mode="COPY", embed_textures=True)
bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/model.blend")
os._exit(0)
