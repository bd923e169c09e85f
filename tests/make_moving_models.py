"""Builds models that move in every way that Blender knows, and records where Blender's own playback puts them."""

import os
import pickle
import sys

import bpy
import numpy as np
from modelling import add, animate, armature, begin, box, collection, drive, reopen, skin, tube, vertices

folder, truth = sys.argv[1], {}
SHARES = (0, 0.113, 0.37, 0.499, 0.501, 0.871, 1)


def save(name, *suffixes):
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/{name}.blend")
    if "glb" in suffixes:
        bpy.ops.export_scene.gltf(filepath=f"{folder}/{name}.glb")
    if "fbx" in suffixes:
        bpy.context.scene.frame_end = 21
        options = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}
        bpy.ops.export_scene.fbx(filepath=f"{folder}/{name}.fbx", add_leaf_bones=False, **options)


def record(file, clip, owner=None, span=None):
    """Opens the file, gives the owner the clip's action, and plays."""
    scene = reopen(f"{folder}/{file}")
    if owner:
        data = bpy.data.objects[owner].animation_data
        data.action = bpy.data.actions[clip]
        data.action_slot = data.action.slots[0]
    for keys in bpy.data.shape_keys if file.endswith(".glb") else ():
        strip = keys.animation_data.nla_tracks[clip].strips[0]
        keys.animation_data.action, keys.animation_data.action_slot = strip.action, strip.action_slot
    first, last = span or bpy.data.actions[clip].frame_range
    for share in SHARES:
        frame = first + share * (last - first)
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        truth.setdefault(file, {})[clip, share] = vertices()


def walker():
    """Its hoof is an IK target that hangs from the root, and one bone is bent without a key."""
    begin()
    bones = {
        "root": ("", (0, 0, 0), (0, 0.2, 0)),
        "body": ("root", (0, 0, 1), (0, 0, 1.4)),
        "neck": ("body", (0, 0, 1.4), (0, 0, 1.8)),
        "thigh": ("body", (0, 0, 1), (0.1, 0, 0.6)),
        "shin": ("thigh", (0.1, 0, 0.6), (0, 0, 0.15)),
        "hoof": ("root", (0, 0, 0.15), (0, 0, 0)),
        "toe": ("root", (0, 0, 0.02), (0.1, 0, 0.02)),
        "guide": ("body", (0.3, 0, 1), (0.3, 0, 1.2)),
    }
    rig = armature("rig", bones)
    rig.data.bones["guide"].use_deform = False
    heights = (0, 0.1, 0.15, 0.2, 0.6, 1, 1.4, 1.6, 1.8)
    body = tube("body", [(0.1 * (z == 0.6), 0, z) for z in heights])
    skin(
        body, rig, ["hoof", "hoof", "hoof shin", "shin", "shin thigh", "thigh body guide", "body neck", "neck", "neck"]
    )
    pose = rig.pose.bones
    reach = pose["shin"].constraints.new("IK")
    reach.target, reach.subtarget, reach.chain_count = rig, "hoof", 2
    pose["neck"].rotation_euler.x = 0.7
    body.shape_key_add(name="Basis")
    for name, ring in (("bulge", 4), ("fat", 5), ("belt", 6), ("nod", 8), ("tall", 7)):
        block = body.shape_key_add(name=name, from_mix=False)
        block.value = 0.5 * (name == "tall")
        for point in block.data[4 * ring : 4 * ring + 4]:
            point.co.y *= 3
    keys = body.data.shape_keys
    drive(keys.key_blocks["bulge"], "value", "-2 * x", rig, 'pose.bones["hoof"].location[1]')
    drive(keys.key_blocks["belt"], "value", "x / 2", keys, 'key_blocks["fat"].value')
    animate(pose["body"], "rotation_euler", {1: (0, 0, 0), 9: (0.3, 1, 0)}, "lean")
    animate(pose["guide"], "location", {1: (0, 0, 0), 9: (0.5, 0, 0)}, "lean")
    pose["body"].rotation_euler = pose["guide"].location = (0, 0, 0)
    animate(pose["hoof"], "location", {1: (0, 0, 0), 11: (0.2, -0.4, 0), 21: (0, 0, 0)}, "step")
    animate(keys.key_blocks["nod"], "value", {1: 0, 21: 1}, "step")
    save("walker", "glb", "fbx")
    record("walker.blend", "step")
    record("walker.glb", "step", "rig")


def machine():
    """Objects without skin, in one action with several slots and in actions of their own."""
    begin()
    base = add("base", scale=(1, 1, 1.5))
    arm = box("arm", parent=base, location=(0, 0, 0.5))
    hand = box("hand", parent=arm, location=(0, 0, 0.3))
    add("fingertip", parent=hand, location=(0, 0, 0.3))
    spark, wheel = box("spark", location=(0.5, 0, 0)), box("wheel", location=(-0.5, 0, 0.4))
    box("shadow", location=(0, 0.5, 0)).constraints.new("COPY_ROTATION").target = arm
    rig = armature("rig", {"mast": ("", (0, -0.5, 0), (0, -0.5, 1))})
    flag = box("flag", parent=rig, parent_type="BONE", parent_bone="mast")
    animate(base, "location", {1: (0, 0, 0), 21: (0.5, 0, 0)}, "work")
    animate(arm, "rotation_euler", {1: (0, 0, 0), 21: (1.5, 0, 0)}, "work")
    animate(hand, "rotation_euler", {1: (0, 0, 0), 11: (0, 2, 0), 21: (0, 1, 0)}, "work", "CONSTANT")
    animate(spark, "scale", {1: (0, 0, 0), 21: (2, 2, 2)}, "work")
    animate(rig, "rotation_euler", {1: (0, 0, 0), 21: (0, 0, 1)}, "work")
    animate(rig.pose.bones["mast"], "rotation_euler", {1: (0, 0, 0), 21: (0.5, 0, 0)}, "work")
    animate(flag, "location", {1: (0, 0, 0), 21: (0, -0.5, 0)}, "work")
    animate(wheel, "rotation_euler", {1: (0, 0, 0), 11: (0, 20 * np.pi, 0)}, "spin", "LINEAR")
    animate(add("camera", bpy.data.cameras.new("camera")), "location", {1: (0, 0, 0), 9: (1, 1, 1)}, "fly")
    save("machine", "glb", "fbx")
    record("machine.blend", "work")
    record("machine.blend", "spin")
    record("machine.blend", "timeline", span=(1, 21))
    record("machine.glb", "work")
    record("machine.fbx", "rig|Scene")


def soft():
    """Bones alone do not explain it."""
    begin()
    rig = armature("rig", {"low": ("", (0, 0, 0), (0, 0, 0.5)), "high": ("low", (0, 0, 0.5), (0, 0, 1))})
    rig.data.bones["high"].bbone_segments = 6
    body = tube("body", np.linspace((0, 0, 0), (0, 0, 1), 5), 0.15)
    skin(body, rig, ["low", "low", "low high", "high", "high"]).use_deform_preserve_volume = True
    smoothing = body.modifiers.new("smooth", "SUBSURF")
    smoothing.levels = smoothing.render_levels = 1
    animate(rig.pose.bones["high"], "rotation_euler", {1: (0, 0, 0), 21: (1.4, 1.5, 0)}, "twist")
    cage = body.modifiers.new("cage", "LATTICE").object = add("cage", bpy.data.lattices.new("cage"), scale=(2, 2, 2))
    cage.data.points[7].co_deform.x += 0.3
    save("soft")
    record("soft.blend", "twist")


def herd():
    """Two instances of a rigged collection that is itself left out, laid out in the NLA."""
    begin()
    source = collection("source")
    rig = armature("rig", {"low": ("", (0, 0, 0), (0, 0, 0.5)), "high": ("low", (0, 0, 0.5), (0, 0, 1))})
    skin(tube("body", [(0, 0, 0), (0, 0, 0.5), (0, 0, 1)], into=source), rig, ["low", "low high", "high"])
    source.objects.link(rig)
    bpy.context.scene.collection.objects.unlink(rig)
    animate(rig.pose.bones["high"], "rotation_euler", {1: (0, 0, 0), 11: (1, 0, 0)}, "bow")
    data = rig.animation_data
    strip = data.nla_tracks.new().strips.new("bow", 5, data.action)
    strip.action_slot, strip.repeat, strip.scale = data.action_slot, 2, 1.5
    data.action = None
    bpy.context.view_layer.layer_collection.children["source"].exclude = True
    for name, settings in {"first": {"location": (1, 0, 0)}, "second": {"scale": (1, -1, 2)}}.items():
        add(name, instance_type="COLLECTION", instance_collection=source, **settings)
    save("herd")
    record("herd.blend", "timeline", span=(5, 35))
    record("herd.blend", "bow", "rig")


def marathon():
    """A long clip with one brief jerk, and a second that a driver alone moves."""
    begin()
    keys = {1: (0, 0, 0), 1113: (0, 0, 0), 1114: (1, 0, 0), 1115: (0, 0, 0), 3001: (0, 1, 0)}
    animate(box("runner"), "rotation_euler", {frame - 3: turn for frame, turn in keys.items()}, "Rest", "LINEAR")
    save("marathon")
    record("marathon.blend", "Rest")
    scene = begin()
    scene.frame_end = 20
    box("hand").driver_add("rotation_euler", 0).driver.expression = "frame / 10"
    save("clock")
    record("clock.blend", "timeline", span=(1, 20))


def unplayable():
    """All of it that cannot be kept."""
    begin()
    body = box("body")
    body.modifiers.new("cloth", "CLOTH")
    body.driver_add("location", 0).driver.expression = f"open({folder + '/script ran'!r}, 'w') and 1"
    animate(box("ghost"), "hide_render", {1: False, 5: True}, "vanish")
    bpy.context.view_layer.objects.active = body
    bpy.ops.object.particle_system_add()
    body.particle_systems[0].settings.type, body.particle_systems[0].settings.count = "HAIR", 5
    save("unplayable")


for build in (walker, machine, soft, herd, marathon, unplayable):
    build()
with open(f"{folder}/truth.pickle", "wb") as file:
    pickle.dump(truth, file)
os._exit(0)
