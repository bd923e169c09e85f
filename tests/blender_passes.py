"""Opens a .blend file and has Cycles itself render depth, subject number and normals at pixel centres."""

import os
import sys

import bpy
import numpy as np

blend, output = sys.argv[1:]
bpy.ops.wm.open_mainfile(filepath=blend)
scene = bpy.context.scene
scene.render.engine = "CYCLES"
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = 1, False, 0.01
scene.camera.data.dof.use_dof = False
scene.world = None
for item in scene.objects:
    item.pass_index = int(item.name[7]) + 1 if item.name.startswith("subject") else 0

material = bpy.context.view_layer.material_override = bpy.data.materials.new("passes")
material.use_nodes = True
material.cycles.emission_sampling = "NONE"
nodes, link = material.node_tree.nodes, material.node_tree.links.new
glow, both = nodes.new("ShaderNodeEmission"), nodes.new("ShaderNodeCombineXYZ")
link(glow.outputs[0], nodes["Material Output"].inputs["Surface"])
link(nodes.new("ShaderNodeCameraData").outputs["View Z Depth"], both.inputs[0])
link(nodes.new("ShaderNodeObjectInfo").outputs["Object Index"], both.inputs[1])
positive = nodes.new("ShaderNodeVectorMath")
positive.inputs[1].default_value = (1, 1, 1)
link(nodes.new("ShaderNodeNewGeometry").outputs["Normal"], positive.inputs[0])

passes = []
for source in (both, positive):
    link(source.outputs[0], glow.inputs["Color"])
    scene.render.filepath = f"{output}.{len(passes)}.exr"
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    passes.append(np.reshape(image.pixels[:], (image.size[1], image.size[0], 4))[::-1, :, :3])
np.savez(
    output,
    depth=np.where(passes[0][..., 0] > 0, passes[0][..., 0], np.inf),
    mask=passes[0][..., 1].round(),
    normal=passes[1] - 1,
)
os._exit(0)
