"""The few fixed shaders. All that varies reaches them through attributes and pixels, so none is ever recompiled."""

import warnings
from typing import Any, NamedTuple

import bpy

from synthrender.blender.pictures import Canvas
from synthrender.scene.parts import Part, Strands, Wrap

_SCATTER_METRES = (0.005, 0.0026, 0.0018)
"""How far red, green and blue light travel under the skin."""
_DEEP_SHARE = 0.4
"""The rest of the light comes back out nearer than a pixel to where it went in."""
_WET_ROUGHNESS = 0.12
_PORES_PER_UV = 900


class Variant(NamedTuple):
    shader: str
    strands: bool
    textured: bool
    relief: bool
    wrap: tuple[Wrap, Wrap]
    pixelated: bool

    @classmethod
    def of(cls, part: Part) -> "Variant":
        material = part.material
        kinds = isinstance(part, Strands), material.texture is not None, material.relief > 0
        return cls(material.shader, *kinds, material.wrap, material.pixelated)


class Graph:
    def __init__(self, owner: Any) -> None:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            owner.use_nodes = True
        self.tree = owner.node_tree
        self.tree.nodes.clear()

    def add(self, kind: str, inputs: dict[Any, Any] | None = None, **properties: Any) -> Any:
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in properties.items():
            setattr(node, name, value)
        for name, value in (inputs or {}).items():
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, node.inputs[name])
            else:
                node.inputs[name].default_value = value
        return node

    def out(self, kind: str, inputs: dict[Any, Any] | None = None, **properties: Any) -> Any:
        return self.add(kind, inputs, **properties).outputs[0]


def build_material(variant: Variant) -> tuple[Any, Canvas | None]:
    """Colour and gloss come from the `tint` attribute; roughness and relief from the object's colour."""
    material = bpy.data.materials.new(variant.shader)
    material.cycles.emission_sampling = "NONE"
    graph, canvas = Graph(material), None
    tint = graph.add("Attribute", attribute_name="tint")
    color = tint.outputs["Color"]
    uv = graph.add("TexCoord").outputs["UV"]
    if variant.textured:
        texture = _texture(graph, uv, variant)
        canvas = Canvas(texture, linear=False)
        color = graph.out("VectorMath", {0: color, 1: texture.outputs["Color"]}, operation="MULTIPLY")
    roughness, relief, _ = graph.add("SeparateXYZ", {0: graph.add("ObjectInfo").outputs["Color"]}).outputs
    normal = {}
    if variant.strands:
        normal["Normal"] = graph.add("Attribute", attribute_name="facing").outputs["Vector"]
    elif variant.relief:
        pores = graph.out("TexNoise", {"Vector": uv, "Scale": _PORES_PER_UV, "Detail": 1}, noise_dimensions="2D")
        normal["Normal"] = graph.out("Bump", {"Height": pores, "Distance": relief})

    if variant.shader == "glow":
        surface = graph.out("Emission", {"Color": color})
    else:
        surface = graph.out("BsdfDiffuse", {"Color": color, **normal})
    if variant.shader == "skin":
        deep = graph.out(
            "SubsurfaceScattering", {"Color": color, "Scale": 1, "Radius": _SCATTER_METRES}, falloff="BURLEY"
        )
        surface = graph.out("MixShader", {0: _DEEP_SHARE, 1: surface, 2: deep})
    if variant.shader in ("glossy", "skin"):
        # Schlick's curve, tamed: a true Fresnel term turns every strand that faces away into a mirror.
        grazing = graph.add("LayerWeight", {"Blend": 0.15, **normal}).outputs["Facing"]
        reflectance = graph.out("Math", {0: grazing, 1: 0.2, 2: 0.055}, operation="MULTIPLY_ADD")
        share = graph.out("Math", {0: reflectance, 1: tint.outputs["Alpha"]}, operation="MULTIPLY")
        wetness = {0: tint.outputs["Alpha"], 1: 0.8, 2: 1, 3: roughness, 4: _WET_ROUGHNESS}
        roughness = graph.out("MapRange", wetness)
        shine = graph.out(
            "BsdfAnisotropic", {"Color": (1, 1, 1, 1), "Roughness": roughness, **normal}, distribution="GGX"
        )
        surface = graph.out("MixShader", {0: share, 1: surface, 2: shine})
    graph.add("OutputMaterial", {"Surface": surface})
    return material, canvas


def _texture(graph: Graph, uv: Any, variant: Variant) -> Any:
    wrap = variant.wrap[0]
    if wrap != variant.wrap[1]:
        # The node has one setting for both axes.
        axes = list(graph.add("SeparateXYZ", {0: uv}).outputs[:2])
        for axis, own in enumerate(variant.wrap):
            if own != "extend":
                folding = "FRACT" if own == "repeat" else "PINGPONG"
                axes[axis] = graph.out("Math", {0: axes[axis], 1: 1}, operation=folding)
        uv, wrap = graph.out("CombineXYZ", dict(enumerate(axes))), "extend"
    interpolation = "Closest" if variant.pixelated else "Linear"
    return graph.add("TexImage", {"Vector": uv}, extension=wrap.upper(), interpolation=interpolation)


class World:
    def __init__(self, scene: Any) -> None:
        scene.world = bpy.data.worlds.new("sky")
        graph = Graph(scene.world)
        self.texture = graph.add("TexEnvironment")
        self.canvas = Canvas(self.texture, linear=True)
        self.mapping = graph.add("Mapping", {"Vector": graph.add("TexCoord").outputs["Generated"]})
        graph.tree.links.new(self.mapping.outputs[0], self.texture.inputs["Vector"])
        self.background = graph.add("Background", {"Color": self.texture.outputs["Color"]})
        graph.add("OutputWorld", {"Surface": self.background.outputs[0]})
