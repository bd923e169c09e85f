"""A lame dog trots past three calibrated, synchronised cameras.

synthrender render examples/gait_lab.py -o lab -n 90 --layers joints
"""

from synthrender import kit

SIZE = (320, 240)
MATRIX = [[220, 0, 159.5], [0, 220, 119.5], [0, 0, 1]]
# Rodrigues vectors and translations, as cv2.solvePnP gives them: from the right, from the left, and from above.
CALIBRATIONS = [
    ([1.571, 0, 0], [-0.4, 0.4, 2.6]),
    ([0, 2.221, -2.221], [0.4, 0.4, 2.6]),
    ([3.142, 0, 0], [-0.4, 0, 3]),
]
DEFAULTS = {"frames": 30, "fps": 40, "pose": "trot", "lameness": (0.4, 1), "puppy": 0, "breed": "labrador,boxer,collie"}


@kit.recipe(kit.DOG_OPTIONS, defaults=DEFAULTS, size=SIZE, views=len(CALIBRATIONS))
def gait_lab(draw):
    camera = kit.Camera.from_opencv(MATRIX, *CALIBRATIONS[draw.view], SIZE)
    return kit.Scene([kit.dog(draw)], camera, kit.hdri("lab"), props=[kit.ground(draw, "concrete")])


if __name__ == "__main__":
    gait_lab.main()
