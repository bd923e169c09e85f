"""A drawn creature that a tiny network learns in seconds, and annotation files for it."""

import json

import numpy as np
from PIL import Image, ImageDraw

NAMES = ["head", "tail", "top", "foot"]
_COLORS = ["#ff3020", "#20e040", "#3050ff", "#ffe020"]
_SHAPE = np.array([[1, 0], [-1, 0], [0, -0.7], [0, 0.7]])
TINY = {"model": "arsynth", "size": 64, "width": 32, "lr": 5e-3, "progress": False, "device": "cpu"}


def creature(size, centre, radius, bend=0):
    """A picture, its landmarks and its box."""
    points = np.add(centre, radius * (_SHAPE + bend))
    picture = Image.new("RGB", (3 * size[0], 3 * size[1]), "#606060")
    pen = ImageDraw.Draw(picture)
    pen.polygon((3 * points[[0, 2, 1, 3]]).ravel().tolist(), "#202020")
    for point, color in zip(3 * points - 0.5, _COLORS):
        pen.circle(point.tolist(), 0.6 * radius, color)
    low, high = points.min(axis=0) - 0.2 * radius, points.max(axis=0) + 0.2 * radius
    return picture.reduce(3), points, [*low, *(high - low)]


def write_coco(folder, count, names=NAMES, seed=0):
    rng, images, annotations = np.random.default_rng(seed), [], []
    (folder / "images").mkdir(parents=True)
    for number in range(count):
        picture, points, box = creature(
            (120, 90), rng.uniform(40, 50, 2), rng.uniform(15, 25), rng.normal(0, 0.12, (4, 2))
        )
        picture.save(folder / "images" / f"{number}.png")
        images.append({"id": number, "file_name": f"{number}.png", "width": 120, "height": 90})
        keypoints = np.column_stack([points - 0.5, np.full(4, 2)]).ravel().tolist()
        annotations.append({"id": number, "image_id": number, "category_id": 1, "bbox": box, "keypoints": keypoints})
    category = {"id": 1, "name": "toy", "keypoints": names, "skeleton": [[1, 2], [3, 4]]}
    path = folder / "annotations.json"
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": [category]}))
    return path


def edited(path, change, encoding="utf-8"):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content, ensure_ascii=False), encoding)
    return path


def write_named(folder, names, count=1, seed=0, **category):
    """Any number of landmarks: the k-th is at the centre of pixel (k, 2k)."""

    def change(content):
        content["categories"][0] |= {"skeleton": [], **category}
        for entry in content["annotations"]:
            entry["keypoints"] = [number for k in range(len(names)) for number in (k, 2 * k, 2)]

    return edited(write_coco(folder, count, list(names), seed), change)
