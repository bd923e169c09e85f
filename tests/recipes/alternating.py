"""One scene over and over, but for sample 1, which differs in sky, ground and view."""

import numpy as np

from synthrender import kit


@kit.recipe(size=48)
def alternating(draw):
    odd = draw.index == 1
    dog = kit.dog(alternating.draw(0, draw.settings), fur=0)
    camera = kit.Camera.framing(dog.outline, 60 + 90 * odd, 20, size=draw.size)
    texture = np.full((4 + odd, 4, 3), (200 * odd, 120, 60), np.uint8)
    floor = kit.box((0, 0, -0.5), (9, 9, 1), material=kit.Material(texture=texture))
    hook = (lambda scene: None) if draw.index == 2 else None
    return kit.Scene([dog], camera, kit.hdri("sunset" if odd else "lab"), [floor], hook=hook)
