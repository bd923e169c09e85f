"""Puts a photo behind a scene and keeps the shadows. It needs nothing that only one engine has."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import ndimage

from synthrender.geometry.vectors import Array
from synthrender.scene.colors import LUMA, to_linear
from synthrender.scene.parts import Material, Mesh, Part

CATCHER_GREY = 0.3
_GLOW = Material("glow")

Renderer = Callable[[list[Part], bool], Array]
"""Renders these parts through the scene's camera, with its lights or in the dark."""


def composite(render: Renderer, parts: list[Part], catcher: Mesh, photo: Array) -> Array:
    """The light of the parts over the photo, which darkens wherever they shade the catcher."""
    empty, full = render([catcher], True), render([*parts, catcher], True)
    glowing = [replace(part, material=_GLOW, colors=np.ones_like(part.colors)) for part in parts]
    cover = render(glowing, False)[..., :1].clip(0, 1)

    # At an edge the catcher is partly hidden, so its shade is taken from the clear pixels nearby.
    clear = cover[..., 0] < 0.01
    shade = ((full @ LUMA + 1e-3) / (empty @ LUMA + 1e-3)).clip(0, 1)
    shade = shade[tuple(ndimage.distance_transform_edt(~clear, return_distances=False, return_indices=True))]
    behind = (1 - cover) * ndimage.gaussian_filter(shade, 0.7)[..., None]
    foreground = (full - behind * empty).clip(0) * ~clear[..., None]
    # The photo is exposed as if the catcher showed its own grey, and the foreground is brought to match.
    gain = np.clip(CATCHER_GREY / (np.median(empty @ LUMA) + 1e-6), 0.2, 3)
    return foreground * gain + behind * to_linear(photo / 255)
