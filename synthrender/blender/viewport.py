"""Draws Eevee straight into GPU memory, which spares the render operator's set-up and its file."""

from typing import Any

import bpy
import gpu
import numpy as np

from synthrender.blender.pictures import finite
from synthrender.geometry.vectors import Array

OFFSCREEN = hasattr(gpu, "init")
"""Blender 4.5 cannot draw without a window, except through the operator."""


class Viewport:
    def __init__(self) -> None:
        gpu.init()
        area = next(area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D")
        self._space = area.spaces[0]
        self._region = next(region for region in area.regions if region.type == "WINDOW")
        self._space.shading.type = "RENDERED"
        self._space.overlay.show_overlays = False
        # Only a camera view has depth of field. At distance 0, Eevee takes the projection exactly as given.
        self._space.region_3d.view_perspective = "CAMERA"
        self._space.region_3d.view_distance = 0
        self._target: Any = None

    def draw(self, scene: Any) -> Array:
        """Linear light, H×W×3."""
        render, camera = scene.render, scene.camera
        width, height = render.resolution_x, render.resolution_y
        if not self._target or (self._target.width, self._target.height) != (width, height):
            self._target = gpu.types.GPUOffScreen(width, height, format="RGBA32F")
        projection = camera.calc_matrix_camera(
            bpy.context.evaluated_depsgraph_get(),
            x=width,
            y=height,
            scale_x=render.pixel_aspect_x,
            scale_y=render.pixel_aspect_y,
        )
        view = camera.matrix_world.inverted()
        self._target.draw_view3d(scene, bpy.context.view_layer, self._space, self._region, view, projection)
        pixels = self._target.texture_color.read()
        # In any other shape the buffer reports wrong strides.
        pixels.dimensions = width * height * 4
        return finite(np.asarray(pixels)).reshape(height, width, 4)[::-1, :, :3]
