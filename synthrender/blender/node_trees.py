"""Translates a material's nodes into formulas for its colour and opacity."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from synthrender.blender import node_maths as maths
from synthrender.bodies.imported.asset import Omissions
from synthrender.bodies.imported.paint import Look, Picture, Stored, Term, evaluate, formula, full, typical
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array, mix
from synthrender.scene.colors import LUMA, to_bytes, to_srgb
from synthrender.scene.parts import Wrap

_WIDEST_PICTURE = 2048
_ZERO, _ONE = np.zeros(1, np.float32), np.ones(1, np.float32)
_WRAPS: dict[str, Wrap] = {"REPEAT": "repeat", "MIRROR": "mirror", "EXTEND": "extend", "CLIP": "extend"}
_PLACES = {"UV": Stored("uv"), "Object": Stored("object"), "Generated": Stored("generated")}
_LAYERS = {
    "Metallic": "metal",
    "Transmission Weight": "glass, which is drawn opaque",
    "Subsurface Weight": "subsurface scattering",
    "Coat Weight": "clear coats",
    "Sheen Weight": "sheen",
}
_GLOW = "emission, which is drawn as plain colour"
_Texels = tuple[Array, Array, bool]
"""A picture's colour, its alpha, and whether it had to be made smaller."""


class End(NamedTuple):
    """A socket, with the group nodes that lead to it."""

    socket: Any
    groups: tuple[Any, ...] = ()

    def input(self, key: str | int) -> "End":
        inputs = [each for each in self.socket.node.inputs if each.enabled]
        return End(inputs[key] if isinstance(key, int) else next(s for s in inputs if s.name == key), self.groups)

    def source(self) -> "End":
        """The output that feeds this input, past groups, reroutes and muted nodes; or an input that nothing feeds."""
        link = next((link for link in self.socket.links if link.is_valid and not link.is_muted), None)
        if link is None:
            return self
        node, name = link.from_node, link.from_socket.identifier
        if node.mute or node.type == "REROUTE":
            passed = [each.from_socket for each in node.internal_links if each.to_socket == link.from_socket]
            inputs, groups, name = (node.inputs if node.type == "REROUTE" else passed), self.groups, None
        elif node.type == "GROUP":
            nodes = node.node_tree.nodes if node.node_tree else ()
            inputs = [s for each in nodes if each.type == "GROUP_OUTPUT" and each.is_active_output for s in each.inputs]
            groups = (*self.groups, node)
        elif node.type == "GROUP_INPUT" and self.groups:
            inputs, groups = self.groups[-1].inputs, self.groups[:-1]
        else:
            return End(link.from_socket, self.groups)
        return next((End(each, groups).source() for each in inputs if name in (None, each.identifier)), self)


class Shading(NamedTuple):
    color: Term | None
    """None where it is wholly clear."""
    alpha: Term = _ONE
    roughness: float = 1


def look_reader(omissions: Omissions) -> Callable[[Any], Look]:
    """It reads each material, and each picture, once."""
    return cache(partial(_look, omissions=omissions, texels=cache(_texels)))


def _look(material: Any, omissions: Omissions, texels: Callable[[Any], _Texels]) -> Look:
    if material is None:
        return Look("no material", formula(lambda color: 0.8 * color, Stored("color")), _ONE, 1)
    tree: Any = material.node_tree if material.use_nodes else None
    output = tree and (tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE"))
    if not output:
        return Look(material.name, np.array(material.diffuse_color[:3], np.float32), _ONE, material.roughness)
    reader = _Reader(material.name, omissions, texels)
    if output.inputs["Displacement"].is_linked:
        reader.omit("normal maps, bump and displacement")
    if output.inputs["Volume"].is_linked:
        reader.omit("volumes")
    if (data := tree.animation_data) and (data.action or data.nla_tracks or data.drivers):
        reader.omit("the animation of materials")
    surface = End(output.inputs["Surface"])
    fog = output.inputs["Volume"].is_linked and not surface.socket.is_linked
    color, alpha, roughness = Shading(None, _ZERO) if fog else reader.shading(surface)
    return Look(material.name, _ZERO if color is None else color, alpha, roughness)


class _Reader:
    def __init__(self, name: str, omissions: Omissions, texels: Callable[[Any], _Texels]) -> None:
        self.omit: Callable[[str], None] = lambda kind: omissions.add(kind, name)
        self._omissions, self._texels, self._output = omissions, texels, cache(self._translate)

    def shading(self, end: End) -> Shading:
        source = end.source()
        node = source.socket.node
        if not source.socket.is_output:
            return Shading(_ZERO)
        if source.socket.type != "SHADER":
            self.omit(_GLOW)
            return Shading(self._output(source))
        if node.type in ("BSDF_TRANSPARENT", "HOLDOUT"):
            return Shading(None, _ZERO)
        if node.type == "MIX_SHADER":
            return self._mixed(formula(maths.clamped, self.value(source.input(0))), source.input(1), source.input(2))
        if node.type == "ADD_SHADER":
            a, b = (self.shading(source.input(side)) for side in (0, 1))
            if a.color is None or b.color is None:
                return b if a.color is None else a
            return Shading(formula(np.add, a.color, b.color), formula(np.maximum, a.alpha, b.alpha), a.roughness)
        if node.type == "BSDF_PRINCIPLED":
            return self._principled(source)
        if node.type != "BSDF_DIFFUSE":
            self.omit(_GLOW if node.type == "EMISSION" else f"{node.bl_label} nodes")
        self._check_normal(source)
        colors = [each for each in node.inputs if each.type == "RGBA"]
        return Shading(self.value(End(colors[0], source.groups)) if colors else _ONE * 0.8)

    def _mixed(self, share: Term, *sides: End) -> Shading:
        if isinstance(share, np.ndarray) and share[0] in (0, 1):
            return self.shading(sides[int(share[0])])
        a, b = map(self.shading, sides)
        alpha = formula(mix, a.alpha, b.alpha, share)
        if a.color is None or b.color is None:
            return (b if a.color is None else a)._replace(alpha=alpha)
        return Shading(formula(mix, a.color, b.color, share), alpha, mix(a.roughness, b.roughness, _usual(share)))

    def _principled(self, node: End) -> Shading:
        def level(name: str) -> float:
            # What is not drawn need not be read, and its picture may well be missing.
            socket = node.input(name).source().socket
            return 1 if socket.is_output else float(np.ravel(socket.default_value)[:3].max())

        for name in (name for name in _LAYERS if level(name) > 0.2):
            self.omit(_LAYERS[name])
        self._check_normal(node)
        color, roughness = self.value(node.input("Base Color")), node.input("Roughness")
        if level("Emission Strength") and level("Emission Color"):
            self.omit(_GLOW)
            try:
                glow = formula(np.multiply, *(self.value(node.input(f"Emission {n}")) for n in ("Color", "Strength")))
                color = formula(lambda color, glow: maths.clamped(color + glow), color, glow)
            except SynthrenderError:
                self.omit("missing pictures")
        if roughness.source().socket.is_output:
            self.omit("roughness maps")
        smoothness = roughness.source().socket
        return Shading(
            color,
            self.value(node.input("Alpha")),
            (roughness.socket if smoothness.is_output else smoothness).default_value,
        )

    def _check_normal(self, node: End) -> None:
        if "Normal" in node.socket.node.inputs:
            source = End(node.socket.node.inputs["Normal"], node.groups).source()
            # The FBX importer gives every material a Normal Map node, mostly with no picture.
            if source.socket.is_output and any(each.is_linked for each in source.socket.node.inputs):
                self.omit("normal maps, bump and displacement")

    def value(self, end: End) -> Term:
        source = end.source()
        socket = source.socket
        term = self._output(source) if socket.is_output else _constant(socket)
        if end.socket.type == "VALUE" and socket.type in ("RGBA", "VECTOR"):
            shares = LUMA if socket.type == "RGBA" else np.full(3, 1 / 3, np.float32)
            return formula(lambda value: (full(value) @ shares)[..., None], term)
        return term

    def _translate(self, end: End) -> Term:
        socket, node = end.socket, end.socket.node
        inputs = [End(each, end.groups) for each in node.inputs if each.enabled]
        if node.type in ("RGB", "VALUE"):
            return _constant(socket)
        if node.type == "UVMAP":
            return Stored("uv", node.uv_map)
        if node.type == "TEX_COORD" and socket.name in _PLACES and not (socket.name == "Object" and node.object):
            return _PLACES[socket.name]
        if node.type == "VERTEX_COLOR" or (node.type == "ATTRIBUTE" and node.attribute_type == "GEOMETRY"):
            name = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
            return Stored("alpha" if socket.name == "Alpha" else "color", name)
        if node.type == "LIGHT_PATH":
            return _ONE if socket.name == "Is Camera Ray" else _ZERO
        if node.type == "TEX_IMAGE" and node.image:
            return self._picture(end)
        if function := maths.function_of(socket):
            return formula(function, *map(self.value, inputs))
        self.omit(f"{node.bl_label} nodes")
        passed = [each for each in inputs if each.socket.type == socket.type == "RGBA"]
        return self.value(passed[0]) if passed else _ZERO if socket.name == "Backfacing" else _ONE / 2

    def _picture(self, end: End) -> Picture:
        node, vector = end.socket.node, end.input("Vector")
        image, wrap = node.image, [_WRAPS[node.extension]] * 2
        if node.projection != "FLAT":
            self._omissions.add("box, sphere and tube projections", image.name)
        if image.source in ("TILED", "SEQUENCE", "MOVIE"):
            self._omissions.add("all but the first tile or frame of a picture", image.name)
        color, alpha, shrunk = self._texels(image)
        if shrunk:
            self._omissions.add(f"detail beyond {_WIDEST_PICTURE} px", image.name)
        source = vector.source()
        if not source.socket.is_output:
            place: Term = Stored("uv")
        elif source.socket.node.type == "COMBXYZ":
            (u, wrap[0]), (v, wrap[1]) = (self._axis(source.input(axis), wrap[axis]) for axis in (0, 1))
            place = formula(maths.combined, u, v, _ZERO)
        else:
            place = self.value(vector)
        mapping = node.texture_mapping
        settings = (np.array(each, np.float32) for each in (mapping.translation, mapping.rotation, mapping.scale))
        place = formula(maths.MAPPINGS.get(mapping.vector_type, maths.MAPPINGS["VECTOR"]), place, *settings)
        texels = alpha if end.socket.name == "Alpha" else color
        if node.extension == "CLIP":
            # The empty border is wide, so that it outlasts Eevee's smaller copies of the picture.
            sides, border = np.array([*texels.shape[1::-1], 1], np.float32), max(texels.shape) // 4 + 1
            place = formula(lambda uv: (uv * sides + border) / (sides + 2 * border), place)
            texels = np.pad(texels, ((border, border), (border, border), (0, 0)))
        return Picture(image.name, texels, place, (wrap[0], wrap[1]), node.interpolation == "Closest")

    def _axis(self, end: End, wrap: Wrap) -> tuple[Term, Wrap]:
        """A picture that wraps differently along its two axes arrives from glTF with a Math node on each."""
        source = end.source()
        if source.socket.is_output and (node := source.socket.node).type == "MATH":
            limits = sorted(each.default_value for each in node.inputs[1:] if each.enabled)
            wraps: dict[Any, Wrap] = {("WRAP", 0, 1): "repeat", ("FRACT",): "repeat", ("PINGPONG", 1): "mirror"}
            if own := wraps.get((node.operation, *limits)):
                return self.value(source.input(0)), own
        return self.value(end), wrap


def _constant(socket: Any) -> Array:
    return np.ravel(getattr(socket, "default_value", 0)).astype(np.float32)[:3]


def _usual(term: Term) -> float:
    return float(evaluate(term, typical).mean())


def _texels(image: Any) -> _Texels:
    width, height = image.size
    if not width:
        raise SynthrenderError(f"the model's picture {image.filepath or image.name} is missing or unreadable")
    if (shrink := max(width, height) / _WIDEST_PICTURE) > 1:
        image.scale(width := max(1, round(width / shrink)), height := max(1, round(height / shrink)))
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    color, clear = full(pixels[::-1, :, :3]), image.channels == 4 and image.alpha_mode != "NONE"
    alpha = pixels[::-1, :, 3:] if clear else np.ones((height, width, 1))
    if image.is_float and image.alpha_mode in ("STRAIGHT", "PREMUL") and not image.colorspace_settings.is_data:
        color = color / np.where(alpha > 0, alpha, 1)
    space = image.colorspace_settings
    linear = image.is_float or space.is_data or space.name.startswith("Linear")
    return to_bytes(to_srgb(color) if linear else color), to_bytes(alpha), shrink > 1
