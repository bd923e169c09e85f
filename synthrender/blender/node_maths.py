"""Blender's colour, vector and math nodes, as functions of arrays. Each takes its node's inputs in order."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from synthrender.bodies.imported.paint import full
from synthrender.geometry.vectors import Array, mix
from synthrender.scene.colors import LUMA

Function = Callable[..., Array]
_LEVELS = np.linspace(0, 1, 257)


def clamped(value: Array) -> Array:
    return value.clip(0, 1)


def combined(*channels: Array) -> Array:
    return np.concatenate(np.broadcast_arrays(*channels), axis=-1)


def _rotated(vector: Array, angles: Array, back: bool = False) -> Array:
    matrix = Rotation.from_euler("xyz", full(angles).reshape(-1, 3)[0]).as_matrix()
    return vector @ (matrix if back else matrix.T)


def _hue_saturation(hue: Array, saturation: Array, value: Array, share: Array, color: Array) -> Array:
    color = full(color)
    red, green, blue = np.split(color, 3, axis=-1)
    top, spread = color.max(axis=-1, keepdims=True), np.ptp(color, axis=-1, keepdims=True) + 1e-12
    sixths = np.select([top == red, top == green], [green - blue, blue - red + 2 * spread], red - green + 4 * spread)
    wheel = (sixths / spread + 6 * (hue - 0.5) + np.array([5, 3, 1], np.float32)) % 6
    depth = clamped(spread / (top + 1e-12) * saturation)
    return mix(color, top * value * (1 - depth * clamped(np.minimum(wheel, 4 - wheel))), share)


def _point(vector: Array, shift: Array, angles: Array, scale: Array) -> Array:
    return _rotated(full(vector * scale), angles) + shift


def _texture(vector: Array, shift: Array, angles: Array, scale: Array) -> Array:
    return _rotated(full(vector - shift), angles, back=True) / scale


MAPPINGS: dict[str, Function] = {
    "POINT": _point,
    "TEXTURE": _texture,
    "VECTOR": lambda vector, *settings: _rotated(full(vector * settings[-1]), settings[-2]),
}
_MATH: dict[str, Function] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "SCALE": np.multiply,
    "DIVIDE": lambda a, b: np.where(b == 0, 0, a / b),
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "POWER": np.power,
    "ABSOLUTE": np.abs,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LESS_THAN": lambda a, b: (a < b).astype(np.float32),
    "GREATER_THAN": lambda a, b: (a > b).astype(np.float32),
    "ROUND": lambda a: np.floor(a + 0.5),
    "FLOOR": np.floor,
    "CEIL": np.ceil,
}
_BLENDS: dict[str, Function] = {
    "MIX": lambda a, b: b,
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "SCREEN": lambda a, b: 1 - (1 - a) * (1 - b),
    "OVERLAY": lambda a, b: np.where(a < 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b)),
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "DIFFERENCE": lambda a, b: abs(a - b),
}
_PLAIN: dict[str, Function] = {
    "INVERT": lambda share, color: mix(color, 1 - color, share),
    "GAMMA": lambda color, gamma: color.clip(0) ** gamma,
    "BRIGHTCONTRAST": lambda color, bright, contrast: ((1 + contrast) * color + bright - contrast / 2).clip(0),
    "RGBTOBW": lambda color: (full(color) @ LUMA)[..., None],
    "HUE_SAT": _hue_saturation,
    "CLAMP": np.clip,
    "COMBXYZ": combined,
    "COMBINE_COLOR": combined,
}


def function_of(output: Any) -> Function | None:
    """None if the node, or its mode, is not known."""
    node = output.node
    function = _function(node, output)
    clamps = getattr(node, "use_clamp", False) or (node.type == "MIX" and output.type == "RGBA" and node.clamp_result)
    return (lambda *inputs: clamped(function(*inputs))) if function and clamps else function


def _function(node: Any, output: Any) -> Function | None:
    if getattr(node, "mode", "RGB") != "RGB":
        return None
    if node.type in ("MATH", "VECT_MATH"):
        return _MATH.get(node.operation)
    if node.type == "MAPPING":
        return MAPPINGS.get(node.vector_type)
    if node.type in ("MIX", "MIX_RGB"):
        blend, limited = (
            _BLENDS.get(node.blend_type if output.type == "RGBA" else "MIX"),
            getattr(node, "clamp_factor", True),
        )
        return blend and (lambda share, a, b: mix(a, blend(a, b), clamped(share) if limited else share))
    if node.type in ("SEPXYZ", "SEPARATE_COLOR"):
        channel = list(node.outputs).index(output)
        return lambda value: full(value)[..., channel, None]
    if node.type == "MAP_RANGE" and node.interpolation_type == "LINEAR":
        limit = clamped if node.clamp else lambda share: share
        return lambda value, low, high, start, end: mix(start, end, limit((value - low) / (high - low)))
    if node.type == "VALTORGB":
        table = np.array([node.color_ramp.evaluate(level) for level in _LEVELS], np.float32)
        table = table[:, 3:] if output.name == "Alpha" else table[:, :3]
        return lambda value: table[(clamped(np.nan_to_num(value[..., 0])) * (len(table) - 1) + 0.5).astype(int)]
    return _PLAIN.get(node.type)
