"""Builds a wall of cards, each painted or hidden in another way, and has Blender render it under a white sky.

The wall is 6 m square, faces -y, and is seen from 10 m. It is saved as .blend and .glb.
"""

import os
import sys

import bpy
import numpy as np
from modelling import add, begin, collection, mesh, reopen

folder, pixels = sys.argv[1], int(sys.argv[2])
SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
scene = begin()
places = iter([(x - 3, 0, z) for z in range(6) for x in range(6)])


def picture(name, rgba, space="sRGB"):
    image = bpy.data.images.new(name, *rgba.shape[1::-1], alpha=True)
    image.colorspace_settings.name = space
    image.pixels = rgba.ravel().tolist()
    image.filepath_raw = f"{folder}/{name}.png"
    image.save()
    return image


v, u = np.mgrid[:32, :32] / 31
colors = np.stack([0.1 + 0.8 * u, 0.1 + 0.8 * v, 0.2 + 0.6 * (u + v < 0.7), np.ones_like(u)], axis=-1)
RAMP, TINY = picture("ramp", colors), picture("tiny", colors[::31, ::31])
disc = (1.3 - 2.2 * np.hypot(u - 0.4, v - 0.5)).clip(0.02, 1)
DISC = picture("disc", np.dstack([colors[..., :3], disc]))
SHARP = picture("sharp", np.dstack([colors[..., :3], disc > 0.5]))
HOLES = picture("holes", np.dstack([*[np.sin(7 * u) * np.sin(7 * v) > 0] * 3, np.ones_like(u)]), "Non-Color")


class Card:
    def __init__(self, name, uv=SQUARE, place=None, **settings):
        corners = np.insert(SQUARE, 1, 0, axis=1)
        self.item = mesh(name, corners, [(0, 1, 2, 3)], location=place or next(places), **settings)
        self.uv("first", uv)
        material = bpy.data.materials.new(name)
        material.use_nodes = True
        self.item.data.materials.append(material)
        self.tree, self.shader = material.node_tree, material.node_tree.nodes["Principled BSDF"]
        self.paint(**{"Roughness": 1, "Specular IOR Level": 0, "Base Color": (0.1, 0.3, 0.6, 1)})

    def uv(self, name, corners):
        self.item.data.uv_layers.new(name=name).uv.foreach_set("vector", np.ravel(corners))

    def tint(self, name, corners):
        layer = self.item.data.color_attributes.new(name, "FLOAT_COLOR", "CORNER")
        layer.data.foreach_set("color", np.ravel(corners))
        return self.node("VertexColor", layer_name=name)

    def node(self, kind, inputs=None, **settings):
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        self.feed(node, inputs or {})
        return node.outputs

    def feed(self, node, inputs):
        for name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value

    def picture(self, image=RAMP, place=None, **settings):
        return self.node("TexImage", {0: place} if place else {}, image=image, **settings)

    def paint(self, color=None, **inputs):
        self.feed(self.shader, inputs | ({"Base Color": color} if color else {}))

    def output(self, shader):
        self.feed(self.tree.nodes["Material Output"], {0: shader})


for mode in ("REPEAT", "EXTEND", "MIRROR", "CLIP"):
    (card := Card(mode, 2 * SQUARE - 0.5)).paint(card.picture(extension=mode)[0])
(card := Card("squares")).paint(card.picture(TINY, interpolation="Closest")[0])
for mode in ("POINT", "TEXTURE"):
    card = Card(mode)
    settings = {0: card.node("UVMap")[0], 1: (0.3, 0.1, 0), 2: (0, 0, 0.5), 3: (1.4, 0.8, 1)}
    card.paint(card.picture(place=card.node("Mapping", settings, vector_type=mode)[0])[0])
(card := Card("named map")).uv("second", 1 - SQUARE)
card.paint(card.picture(place=card.node("UVMap", uv_map="second")[0])[0])
(card := Card("map being edited")).uv("second", 1 - SQUARE)
card.item.data.uv_layers.active_index = 1
card.paint(card.picture()[0])
card = Card("two wraps", 2 * SQUARE - 0.5)
across, up, _ = card.node("SeparateXYZ", {0: card.node("UVMap")[0]})
folded = card.node("CombineXYZ", {0: card.node("Math", {0: across, 1: 1}, operation="PINGPONG")[0], 1: up})
card.paint(card.picture(place=folded[0], extension="EXTEND")[0])
card = Card("generated")
turned = card.node("Mapping", {0: card.node("TexCoord")["Generated"], 2: (-np.pi / 2, 0, 0)})
card.paint(card.picture(place=turned[0])[0])

card = Card("vertex colours")
card.tint("unused", np.zeros((4, 4)))
tints = card.tint("used", [(1, 0.2, 0.2, 1), (0.2, 1, 0.2, 1), (1, 1, 1, 1), (0.2, 0.2, 1, 1)])
card.paint(card.node("Mix", {0: 1, 6: card.picture()[0], 7: tints[0]}, data_type="RGBA", blend_type="MULTIPLY")[2])
card = Card("recoloured")
shifted = card.node("HueSaturation", {0: 0.8, 1: 0.7, 2: 0.9, 4: card.picture()[0]})
card.paint(card.node("Mix", {0: 0.3, 6: shifted[0], 7: (0.8, 0.1, 0.1, 1)}, data_type="RGBA")[2])
(card := Card("ramp")).paint(card.node("Invert", {1: card.node("ValToRGB", {0: card.picture()[0]})[0]})[0])
card = Card("group")
group = bpy.data.node_groups.new("group", "ShaderNodeTree")
group.interface.new_socket("colour", in_out="INPUT", socket_type="NodeSocketColor")
group.interface.new_socket("shader", in_out="OUTPUT", socket_type="NodeSocketShader")
chain = [
    group.nodes.new(kind) for kind in ("NodeGroupInput", "NodeReroute", "ShaderNodeBsdfDiffuse", "NodeGroupOutput")
]
for before, after in zip(chain, chain[1:]):
    group.links.new(before.outputs[0], after.inputs[0])
card.output(card.node("Group", {0: card.node("Invert", {1: card.picture()[0]}, mute=True)[0]}, node_tree=group)[0])

(card := Card("cut out")).paint((image := card.picture(SHARP))[0], Alpha=image[1])
card = Card("cut at 0.7", 2 * SQUARE)
below = card.node("Math", {0: (image := card.picture(DISC))[1], 1: 0.7}, operation="LESS_THAN")
card.paint(image[0], Alpha=card.node("Math", {0: 1, 1: below[0]}, operation="SUBTRACT")[0])
(card := Card("alpha unused")).paint(card.picture(picture("faint", colors * [1, 1, 1, 0.4]))[0])
card.tree.nodes["Image Texture"].image.alpha_mode = "CHANNEL_PACKED"
(card := Card("mask on another map")).uv("second", 0.7 * SQUARE[:, ::-1])
card.paint(card.picture()[0], Alpha=card.picture(HOLES, card.node("UVMap", uv_map="second")[0])[0])
card = Card("mixed shaders")
clear, solid = card.node("BsdfTransparent")[0], card.shader.outputs[0]
card.output(card.node("MixShader", {0: card.picture(SHARP)[1], 1: solid, 2: clear})[0])
card = Card("vertex alpha")
fading = card.tint("fading", [(1, 1, 1, alpha) for alpha in (0, 1, 1, 0)])[1]
card.paint(Alpha=card.node("Math", {0: fading}, operation="ROUND")[0])
Card("clear").paint(Alpha=0)

Card("not rendered", hide_render=True)
Card("unseen by cameras", visible_camera=False)
Card("hidden while editing", hide_viewport=True)
Card("eye closed").item.hide_set(True)
off, excluded, closed = (collection(name) for name in ("off", "excluded", "closed"))
off.hide_render = closed.hide_viewport = True
Card("deep in a collection that is off", into=collection("inner", off))
Card("in a closed collection", into=closed)
template = Card("template", place=(0, 0, 0), into=excluded)
template.paint(template.picture()[0])
bpy.context.view_layer.layer_collection.children["excluded"].exclude = True
add("instance", instance_type="COLLECTION", instance_collection=excluded, location=next(places))
scatter = mesh("scatter", [next(places), next(places)], [], instance_type="VERTS")
Card("scattered", place=(0, 0, 0), parent=scatter)
masked = Card("masked while editing").item.modifiers.new("mask", "MASK")
masked.show_render = False
text = add("text", bpy.data.curves.new("text", "FONT"), location=next(places), rotation_euler=(np.pi / 2, 0, 0))
text.data.body = "H"
text.data.materials.append(bpy.data.materials["not rendered"])
Card("corner", place=(2, 0, 5))
Card("wide and clear", place=(2, -1, 5), scale=(9, 9, 9)).paint(Alpha=0)
bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/wall.blend")
bpy.ops.export_scene.gltf(filepath=f"{folder}/wall.glb", use_renderable=True)

for name in ("wall.blend", "wall.glb"):
    scene = reopen(f"{folder}/{name}")
    scene.camera = add("camera", bpy.data.cameras.new("camera"), location=(0, -10, 3), rotation_euler=(np.pi / 2, 0, 0))
    scene.camera.data.lens = 60
    scene.world = bpy.data.worlds.new("white")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (1, 1, 1, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x = scene.render.resolution_y = pixels
    scene.view_settings.view_transform, scene.render.film_transparent = "Standard", True
    scene.render.filepath = f"{folder}/{name}.png"
    bpy.ops.render.render(write_still=True)

scene = begin()
card = Card("fancy")
card.paint(
    card.node("TexNoise")[1],
    Metallic=1,
    Alpha=0.7,
    Normal=card.node("Bump", {"Height": card.picture(picture("bumps", colors))[0]})[0],
)
bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/fancy.blend")
bpy.ops.file.make_paths_relative()
bpy.ops.wm.save_mainfile()
os._exit(0)
