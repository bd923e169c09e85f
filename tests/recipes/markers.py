"""Glowing dots at a third of a dog's landmarks, through an awkward camera."""

from dataclasses import replace

import numpy as np

from synthrender import kit


@kit.recipe(kit.DOG_OPTIONS, size=(200, 150))
def markers(draw):
    dog = kit.dog(draw)
    camera = kit.Camera.framing(dog.outline, draw.uniform(30, 150), 20, 30, 0.75, draw.size, roll=draw.uniform(-20, 20))
    camera = replace(camera, intrinsics=camera.intrinsics * [[1, 1, 1.07], [1, 0.88, 0.95], [1, 1, 1]])
    points = dog.landmarks[draw.index % 3 :: 3]
    radii = 2.5 * np.linalg.norm(points - camera.position, axis=1) / camera.intrinsics[0, 0]
    dots = [
        kit.ball(point, radius, "#e0e0e0", kit.Material("glow"), segments=32) for point, radius in zip(points, radii)
    ]
    return kit.Scene([replace(dog, parts=tuple(dots))], camera, kit.Sky(np.zeros((2, 4, 3))), film=kit.Film(metering=0))
