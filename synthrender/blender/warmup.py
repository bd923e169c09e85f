"""Makes the driver compile kernels and shaders, which it then keeps on disk for every other process."""

from dataclasses import replace
from itertools import product

import numpy as np

from synthrender.blender.stage import Stage
from synthrender.scene.camera import Camera
from synthrender.scene.parts import Material, Mesh, Strands
from synthrender.scene.scene import Light, Scene, Sky


def warm_up(stage: Stage) -> None:
    """Two tiny pictures of every kind of material. No recipe's code runs, so a failure is the machine's."""
    corners = np.eye(3, dtype=np.float32)
    plain = [Material("matte"), Material("glossy"), Material("skin"), Material("skin", relief=1e-4), Material("glow")]
    meshes = [
        Mesh(corners, np.array([[0, 1, 2]]), material=replace(material, texture=texture), uv=corners[:, :2])
        for material, texture in product(plain, (None, np.zeros((2, 2, 3), np.uint8)))
    ]
    strands = [Strands(corners[None], np.full((1, 3), 0.1), corners[None], corners[:1], each) for each in plain[:2]]
    camera = Camera.looking_at((3, 3, 3), (0, 0, 0), size=(16, 16))
    lights = [Light("sun", (1, 2, 3), 1), Light("lamp", (1, 2, 3), 1)]
    scene = Scene([], camera, Sky(np.ones((2, 4, 3))), meshes, lights)
    stage.shoot(scene, seed=0)
    # Strands take other kernels in Cycles, and a lens takes other shaders in Eevee.
    stage.shoot(replace(scene, props=[*meshes, *strands], camera=replace(camera, aperture=0.5)), seed=0)
