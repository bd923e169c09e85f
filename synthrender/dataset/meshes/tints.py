"""A part's colour is its vertices' tint times its texture. Formats can hold only some of that."""

from dataclasses import replace

import numpy as np
from PIL import Image

from synthrender.bodies.imported.paint import Picture, Stored
from synthrender.dataset.sheets import encoded
from synthrender.geometry.vectors import Array, mix
from synthrender.scene.colors import to_bytes, to_linear, to_srgb
from synthrender.scene.parts import Mesh

_INSET = 0.2
"""A corner is sampled a little inside its face, as it may lie on the very edge of its patch of texture."""


def baked(mesh: Mesh) -> Mesh:
    """With the texture's colour at each vertex taken into the tint."""
    material = mesh.material
    if material.texture is None or mesh.uv is None:
        return mesh
    picture = Picture("", material.texture, Stored("uv"), material.wrap, material.pixelated)
    texels = picture.at(mix(mesh.uv, mesh.uv.mean(axis=1, keepdims=True), _INSET)).reshape(-1, 3)
    corners = mesh.faces.ravel()
    means = np.column_stack([np.bincount(corners, channel) for channel in texels.T]) / np.bincount(corners)[:, None]
    return replace(mesh, colors=mesh.colors * means, material=replace(material, texture=None), uv=None)


def with_gain_in_texture(mesh: Mesh, gain: Array) -> Mesh:
    """The same colours, with the tint divided by `gain` and the texture multiplied by it."""
    if mesh.material.texture is None or np.allclose(gain, 1):
        return mesh
    levels = to_bytes(to_srgb(to_linear(np.arange(256) / 255)[:, None] * gain))
    material = replace(mesh.material, texture=levels[mesh.material.texture, np.arange(3)])
    return replace(mesh, colors=mesh.colors / np.maximum(gain, 1e-9), material=material)


def png(texture: Array) -> bytes:
    return encoded(Image.fromarray(np.ascontiguousarray(texture)), "PNG", compress_level=3)
