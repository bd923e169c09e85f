"""How people take pictures: where they stand, and what their cameras do to the light."""

from dataclasses import replace
from typing import Any

import numpy as np

from synthrender.geometry.vectors import Array, Z
from synthrender.sampling.draw import Draw
from synthrender.sampling.options import Option, Range, Share
from synthrender.scene.camera import Camera
from synthrender.scene.scene import Film

CAMERA_OPTIONS: list[Option] = [
    Range(
        "azimuth", (-180, 180), "degrees round the subject: 0 faces it, 90 is on its left", limits=(-360, 360), bell=3.6
    ),
    Range("elevation", (1, 55), "degrees above the subject; the camera stays above ground", limits=(-30, 89), skew=1.8),
    Range("fov", (18, 55), "field of view in degrees", limits=(5, 140)),
    Range("roll", (-9, 9), "degrees that the camera is tilted", limits=(-180, 180), bell=2.5),
    Range("fill", (0.76, 1), "the share of the frame that the subject spans", limits=(0.02, 4)),
    Share("close_up", 0.09, "pictures taken so near that the frame cuts the subject off"),
    Range("depth_of_field", (0, 0.03), "the lens opening as a share of the distance", limits=(0, 0.3), skew=3),
]
FILM_OPTIONS: list[Option] = [
    Range("exposure", (-0.7, 0.8), "stops away from what the camera meters", limits=(-5, 5), bell=2.5),
    Range("warmth", (-0.3, 0.5), "a colour cast, from shade (-1) to a filament (1)", limits=(-2, 2), bell=2.5),
    Range("contrast", (0, 0.6), "flat to harsh", limits=(-1, 1)),
    Range("saturation", (-40, 20), "-100 is grey, 100 doubles it", limits=(-100, 100), bell=2.5),
    Range("brightness", (-8, 12), "in percent", limits=(-100, 100), bell=2.5),
    Range("vignette", (0, 0.4), "how dark the corners get", limits=(0, 1), skew=2),
    Range("blur", (-0.8, 1.1), "in pixels; below 0 it sharpens", limits=(-2, 10), bell=2.5),
    Range("shake", (0, 3), "motion blur, in pixels", limits=(0, 20), skew=6),
    Range("grain", (0, 0.4), "the grain's intensity", limits=(0, 2), skew=2.5),
    Range("grain_size", (1, 2), "in pixels", limits=(0.3, 10)),
    Range("grain_color", (0, 0.7), "grey to coloured", limits=(0, 1)),
    Range("grain_luminance", (0.3, 0.9), "how much the grain fades from bright areas", limits=(0, 1)),
    Range("jpeg", (55, 100), "JPEG quality; 100 is none", limits=(5, 100), whole=True),
]
_LOWEST_LENS = 0.07


def photographer(draw: Draw, outline: Array, interest: Array | None = None, **fixed: Any) -> Camera:
    """A camera that frames the points. A close-up keeps the point of `interest` in view."""
    draw.require(CAMERA_OPTIONS, **fixed)
    draw.uses("places")
    rng, fill = draw.stream("framing"), draw["fill"]
    if draw["close_up"]:
        interest = outline.mean(axis=0) if interest is None else interest
        outline = interest + (outline - interest) * rng.uniform(0.55, 0.85)
    offset = rng.uniform(-0.5, 0.5, 2) * max(1 - fill, 0)
    camera = Camera.framing(
        outline, draw["azimuth"], draw["elevation"], draw["fov"], fill, draw.size, draw["roll"], offset
    )
    camera = camera.moved(Z * np.maximum(_LOWEST_LENS - camera.position[2], 0))
    return replace(camera, aperture=draw["depth_of_field"] * camera.focus)


def film(draw: Draw, **fixed: Any) -> Film:
    draw.require(FILM_OPTIONS, **fixed)
    values = {option.name: draw[option.name] for option in FILM_OPTIONS}
    # A smear of less than a pixel changes nothing, and takes time.
    return Film(**values | {"shake": values["shake"] * (values["shake"] >= 1)})
