"""Reads a rigged model from a file. It empties the process's Blender, so it gets a process of its own."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from synthrender.blender.looks import read_surfaces
from synthrender.errors import SynthrenderError
from synthrender.scene.vectors import Array
from synthrender.subjects.imported.asset import Asset, Clip

_ROOT = "(model)"
"""An added bone that carries the whole model, and whatever no other bone moves."""
_MAX_VERTICES, _MAX_CLIP_FRAMES = 2_000_000, 600


def read_asset(path: Path) -> Asset:
    _open(path)
    scene = bpy.context.scene
    widgets = {bone.custom_shape for item in scene.objects if item.pose for bone in item.pose.bones}
    meshes = [item for item in scene.objects if item.type == "MESH" and not item.hide_render and item not in widgets]
    meshes = sorted((item for item in meshes if item.data.polygons), key=lambda item: item.name)
    armatures = sorted((item for item in scene.objects if item.type == "ARMATURE"), key=lambda item: item.name)
    if not meshes:
        raise SynthrenderError(f"{path} holds no visible mesh")
    blocks = _still(meshes, armatures)
    bones = [(armature, bone) for armature in armatures for bone in sorted(armature.data.bones, key=_depth)]
    numbers = {(armature, bone.name): number for number, (armature, bone) in enumerate(bones, 1)}

    vertices, spans, surfaces, weights = _positions(meshes), {}, [], []
    if len(vertices) > _MAX_VERTICES:
        raise SynthrenderError(f"{path} has {len(vertices):,} vertices; the most is {_MAX_VERTICES:,}")
    start = 0
    for item in meshes:
        mesh = _evaluated(item).to_mesh(preserve_all_data_layers=True, depsgraph=bpy.context.evaluated_depsgraph_get())
        spans[item.name] = range(start, start := start + len(mesh.vertices))
        surfaces += read_surfaces(item, mesh, spans[item.name], len(vertices))
        weights += [(value, spans[item.name][vertex], bone) for value, vertex, bone in _weights(item, mesh, numbers)]
    keys = _shape_keys(meshes, blocks, vertices)
    rest = np.array([np.eye(4), *(armature.matrix_world @ bone.matrix_local for armature, bone in bones)])
    values, rows, columns = np.array(weights).T
    return Asset(
        vertices=vertices,
        meshes=spans,
        surfaces=surfaces,
        bones=[_ROOT, *(bone.name for _, bone in bones)],
        parents=[-1, *(numbers[armature, bone.parent.name] if bone.parent else 0 for armature, bone in bones)],
        joints=rest[:, :3, 3],
        weights=(values, rows.astype(int), columns.astype(int)),
        keys=keys,
        clips=_clips(meshes, armatures, bones, blocks, rest),
        metres_per_unit=scene.unit_settings.scale_length,
    )


def _open(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    try:
        if path.suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
        elif path.suffix.lower() == ".fbx":
            bpy.ops.import_scene.fbx(filepath=str(path))
        else:
            bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    except RuntimeError as error:
        cause = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")][-1]
        raise SynthrenderError(f"cannot read the model {path}: {cause.removeprefix('Error: ')}") from None
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


def _depth(bone: Any) -> int:
    return len(bone.parent_recursive)


def _still(meshes: list[Any], armatures: list[Any]) -> dict[str, list[Any]]:
    """Put everything at rest, as it would render, and return the shape keys by name."""
    blocks = defaultdict(list)
    for item in armatures:
        item.data.pose_position = "REST"
    for item in (*meshes, *armatures):
        item.hide_viewport = False
        for modifier in item.modifiers:
            modifier.show_viewport = modifier.show_render
            if modifier.type == "SUBSURF":
                modifier.levels = modifier.render_levels
    for owner in (*bpy.data.objects, *bpy.data.shape_keys):
        if owner.animation_data:
            owner.animation_data.action, owner.animation_data.use_nla = None, False
    for keys in filter(None, (item.data.shape_keys for item in meshes)):
        for block in keys.key_blocks[1:]:
            block.driver_remove("value")
            block.slider_min, block.slider_max, block.value = -10, 10, 0
            blocks[block.name].append(block)
    return blocks


def _evaluated(item: Any) -> Any:
    return item.evaluated_get(bpy.context.evaluated_depsgraph_get())


def _positions(meshes: list[Any]) -> Array:
    """After modifiers and unapplied transforms."""
    pieces = []
    for item in map(_evaluated, meshes):
        local, matrix = np.empty((len(item.data.vertices), 3), np.float32), np.array(item.matrix_world)
        item.data.vertices.foreach_get("co", local.ravel())
        pieces.append(local @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(pieces)


def _shape_keys(meshes: list[Any], blocks: dict[str, list[Any]], rest: Array) -> dict[str, Array]:
    keys = {}
    for name, twins in blocks.items():
        for value in (1, 0):
            for block in twins:
                block.value = value
            if value and (shaped := _positions(meshes)).shape != rest.shape:
                raise SynthrenderError(f"the shape key {name!r} changes the number of vertices; apply the modifiers")
        keys[name] = (shaped - rest).astype(np.float32)
    return keys


def _weights(item: Any, mesh: Any, numbers: dict[tuple[Any, str], int]) -> list[tuple[float, int, int]]:
    armature, holder = item.find_armature(), item
    while holder.parent and holder.parent_type != "BONE":
        holder = holder.parent
    rigid = numbers.get((holder.parent, holder.parent_bone), 0)
    groups = {
        group.index: numbers[armature, group.name] for group in item.vertex_groups if (armature, group.name) in numbers
    }
    found: list[tuple[float, int, int]] = []
    for vertex in mesh.vertices:
        own = [(each.weight, groups[each.group]) for each in vertex.groups if each.group in groups and each.weight > 0]
        total = sum(weight for weight, _ in own)
        found += [(weight / total, vertex.index, bone) for weight, bone in own] or [(1.0, vertex.index, rigid)]
    return found


def _clips(
    meshes: list[Any], armatures: list[Any], bones: list[tuple[Any, Any]], blocks: dict[str, list[Any]], rest: Array
) -> dict[str, Clip]:
    scene, clips = bpy.context.scene, {}
    for item in meshes:
        # Only bones are sampled, and skinning the meshes for every frame would be slow.
        item.modifiers.clear()
    for armature in armatures:
        armature.data.pose_position = "POSE"
    placed = {armature: armature.matrix_basis.copy() for armature in armatures}
    for action in bpy.data.actions:
        for armature in armatures:
            armature.matrix_basis = placed[armature]
            for bone in armature.pose.bones:
                bone.matrix_basis.identity()
        for block in (block for twins in blocks.values() for block in twins):
            block.value = 0
        if not any([_play(owner, action) for owner in (*armatures, *bpy.data.shape_keys)]):  # noqa: C419
            continue
        first, last = action.frame_range
        motions, keys = [], []
        for frame in np.linspace(first, last, min(round(last - first), _MAX_CLIP_FRAMES) + 1):
            scene.frame_set(int(frame // 1), subframe=frame % 1)
            posed = [_evaluated(armature) for armature, _ in bones]
            motions.append(
                [np.eye(4), *(a.matrix_world @ a.pose.bones[b.name].matrix for a, (_, b) in zip(posed, bones))]
            )
            keys.append([twins[0].value for twins in blocks.values()])
        seconds = (last - first) * scene.render.fps_base / scene.render.fps
        clips[action.name] = Clip(seconds, np.array(motions) @ np.linalg.inv(rest), np.array(keys))
    return clips


def _play(owner: Any, action: Any) -> bool:
    """Give an armature or a set of shape keys the part of an action that is meant for it, if any is."""
    animation = owner.animation_data_create()
    animation.action = action
    prefix = "key_blocks" if isinstance(owner, bpy.types.Key) else "pose.bones"
    bags = [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
    slots = [bag.slot for bag in bags if any(curve.data_path.startswith(prefix) for curve in bag.fcurves)]
    slots = [slot for slot in slots if slot.name_display == owner.name] or slots
    if slots:
        animation.action_slot = slots[0]
    else:
        animation.action = None
    return bool(slots)
