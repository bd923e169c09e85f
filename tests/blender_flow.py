"""Has Cycles itself render the vector pass between the first two frames of clips, at pixel centres.

Point n of part m is taken to become point n of part m, so the scenes must keep their parts and points.
"""

import os
import pickle
import sys
from pathlib import Path

import bpy
import numpy as np
from helpers import scenes

from synthrender.blender.engines import Setup
from synthrender.blender.stage import Stage

bpy.utils.expose_bundled_modules()
import OpenImageIO  # noqa: E402


def points(item):
    values = np.zeros(3 * len(item.data.attributes["position"].data), np.float32)
    item.data.attributes["position"].data.foreach_get("vector", values)
    return values


def mover():
    """Nodes that shift each point by its attribute in every frame."""
    tree = bpy.data.node_groups.new("mover", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("SetPosition", "InputNamedAttribute", "InputSceneTime")
    place, shift, time = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    scale = tree.nodes.new("ShaderNodeVectorMath")
    shift.data_type, shift.inputs["Name"].default_value, scale.operation = "FLOAT_VECTOR", "shift", "SCALE"
    tree.links.new(shift.outputs["Attribute"], scale.inputs[0])
    tree.links.new(time.outputs["Frame"], scale.inputs["Scale"])
    tree.links.new(scale.outputs[0], place.inputs["Offset"])
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], place.inputs["Geometry"])
    tree.links.new(place.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    return tree


def passes(now, later, path):
    stage, ends = Stage(Setup(threads=1)), {}
    scene, camera = stage.scene, stage.scene.camera
    for frame, each in ((1, later), (0, now)):
        stage.show(each, tuned=False)
        camera.keyframe_insert("location", frame=frame)
        camera.keyframe_insert("rotation_euler", frame=frame)
        ends[frame] = {item: points(item) for item in scene.objects if item.type in ("MESH", "CURVES")}
    for item, start in ends[0].items():
        item.data.attributes.new("shift", "FLOAT_VECTOR", "POINT").data.foreach_set("vector", ends[1][item] - start)
        item.modifiers.new("mover", "NODES").node_group = mover()
    scene.frame_set(0)
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
    camera.data.dof.use_dof = scene.render.use_persistent_data = False
    bpy.context.view_layer.use_pass_vector = bpy.context.view_layer.use_pass_z = True
    if bpy.app.version >= (5, 0):
        scene.render.image_settings.media_type = "MULTI_LAYER_IMAGE"
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR_MULTILAYER", path
    bpy.ops.render.render(write_still=True)
    file, channels = OpenImageIO.ImageInput.open(path), {}
    for part in range(9):
        if file.seek_subimage(part, 0):
            names = [name.split(".", 1)[1] for name in file.spec().channelnames]
            channels |= zip(names, np.moveaxis(file.read_image(part, 0, 0, len(names), "float"), -1, 0))
    # Cycles stores the way back from the next frame, with y upwards.
    return np.dstack([-channels["Vector.Z"], channels["Vector.W"]]), channels["Depth.Z"]


job = Path(sys.argv[1])
pairs = [scenes(recipe, 2, size=96, **settings) for recipe, settings in pickle.loads(job.read_bytes()).items()]
job.write_bytes(pickle.dumps([passes(now, later, f"{job}.exr") for (now, _), (later, _) in pairs]))
os._exit(0)
