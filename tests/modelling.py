"""Helpers for the scripts that build test models inside Blender."""

import bpy
import numpy as np


def begin():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    return bpy.context.scene


def add(name, data=None, into=None, **settings):
    item = bpy.data.objects.new(name, data)
    (into or bpy.context.scene.collection).objects.link(item)
    for key, value in settings.items():
        setattr(item, key, value)
    return item


def mesh(name, vertices, faces, **settings):
    data = bpy.data.meshes.new(name)
    data.from_pydata(np.array(vertices, float).tolist(), [], faces)
    return add(name, data, **settings)


def tube(name, centres, radius=0.05, **settings):
    """Square rings round a path that runs mostly along z."""
    ring = radius * np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    faces = [
        (4 * n + k, 4 * n + (k + 1) % 4, 4 * n + 4 + (k + 1) % 4, 4 * n + 4 + k)
        for n in range(len(centres) - 1)
        for k in range(4)
    ]
    return mesh(name, (np.array(centres)[:, None] + ring).reshape(-1, 3), faces, **settings)


def box(name, **settings):
    return tube(name, [(0, 0, 0), (0, 0, 0.3)], **settings)


def armature(name, bones, **settings):
    """`bones` maps each name to its parent, head and tail."""
    item = bpy.context.view_layer.objects.active = add(name, bpy.data.armatures.new(name), **settings)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone, (parent, head, tail) in bones.items():
        made = item.data.edit_bones.new(bone)
        made.head, made.tail, made.parent = head, tail, item.data.edit_bones.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    for bone in item.pose.bones:
        bone.rotation_mode = "XYZ"
    return item


def skin(item, rig, rings):
    """`rings` names the bones that share each ring of a tube."""
    for ring, bones in enumerate(rings):
        for bone in bones.split():
            group = item.vertex_groups.get(bone) or item.vertex_groups.new(name=bone)
            group.add(list(range(4 * ring, 4 * ring + 4)), 1, "REPLACE")
    item.parent = rig
    modifier = item.modifiers.new("skin", "ARMATURE")
    modifier.object = rig
    return modifier


def curves(owner):
    data = owner.animation_data
    return data.action.layers[0].strips[0].channelbag(data.action_slot).fcurves


def animate(holder, name, keys, action, interpolation="BEZIER"):
    owner = holder.id_data
    data = owner.animation_data_create()
    wanted = bpy.data.actions.get(action) or bpy.data.actions.new(action)
    if data.action != wanted:
        wanted.use_fake_user, data.action = True, wanted
        data.action_slot = wanted.slots.new(owner.id_type, owner.name)
    for frame, value in keys.items():
        setattr(holder, name, value)
        holder.keyframe_insert(name, frame=frame)
    for curve in (curve for curve in curves(owner) if curve.data_path == holder.path_from_id(name)):
        for point in curve.keyframe_points:
            point.interpolation = interpolation


def drive(holder, name, expression, owner, path):
    driver = holder.driver_add(name).driver
    variable = driver.variables.new()
    variable.name, driver.expression = "x", expression
    target = variable.targets[0]
    target.id_type, target.id, target.data_path = owner.id_type, owner, path


def collection(name, parent=None):
    made = bpy.data.collections.new(name)
    (parent or bpy.context.scene.collection).children.link(made)
    return made


def reopen(path):
    """As someone would who opens it in Blender."""
    begin()
    if path.endswith(".blend"):
        bpy.ops.wm.open_mainfile(filepath=path)
    elif path.endswith(".fbx"):
        bpy.ops.import_scene.fbx(filepath=path)
    else:
        bpy.ops.import_scene.gltf(filepath=path, disable_bone_shape=True)
    return bpy.context.scene


def vertices():
    found = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH":
            found += [instance.matrix_world @ vertex.co for vertex in instance.object.data.vertices]
    return np.array(found)
