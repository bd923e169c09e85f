"""Draws the pictures in docs/images."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import synthrender
from synthrender import kit
from synthrender.dataset.atlas.panels import Panel
from synthrender.dataset.atlas.sheet import Atlas
from synthrender.dataset.preview import preview
from synthrender.labels.layers import pixel_layers
from synthrender.labels.targets import as_target

IMAGES = Path(__file__).parent / "images"
BREEDS = "pug dachshund greyhound poodle husky cocker_spaniel mastiff airedale golden_retriever corgi maltese dalmatian"
BREEDS += " basset_hound samoyed rottweiler"
PLAIN = kit.recipe(size=16)(lambda draw: None)


def diagram(subject, meshes, points, views, side):
    """Grey views, each numbering the landmarks that it is given."""
    sheet = Image.new("L", (side * len(views), side))
    for place, (azimuth, numbers) in enumerate(views):
        camera = kit.Camera.framing(points, azimuth, 3, 12, 0.92, (2 * side, 2 * side))
        layers = pixel_layers(
            [as_target(mesh, camera) for mesh in meshes], [1] * len(meshes), camera, ["mask", "normal"]
        )
        shade = np.where(layers["mask"], 135 + 100 * (layers["normal"] @ [-0.3, -0.5, -0.8]), 255)
        view = Image.fromarray(shade.astype(np.uint8))
        pen = ImageDraw.Draw(view)
        for number in numbers:
            x, y = camera.project(subject.landmarks[number])
            pen.circle((x, y), 5, 0)
            pen.text((x + 6, y), str(number), 0, ImageFont.load_default(24), "lb", stroke_width=2, stroke_fill=255)
        sheet.paste(view.reduce(2), (side * place, 0))
    return sheet


def diagrams():
    draw = PLAIN.draw(0, PLAIN.settings({}))
    still = {"fur": 0, "collar": 0, "puppy": 0, "mouth_open": 0, "head_turn": 0, "head_tilt": 0, "head_pitch": 0}
    dog = kit.dog(draw, breed="malinois", pose="stand", **still)
    views = [(80, [*range(6), 12, 13, 14, 16, 17, 18, 20, 22, 23, 24]), (-50, [*range(6, 12), 15, 19, 21])]
    diagram(dog, dog.parts, dog.outline, views, 560).save(IMAGES / "dog_landmarks.png", optimize=True)
    (panel := Panel(Atlas(dog.rest_shape).views["left"], "From the left")).number()
    panel.image.save(IMAGES / "rest_shape.png", optimize=True)

    upright = {"twist": 0, "lean": 0, "sway": 0, "asymmetry": 0, "clothed": 0, "surgery": "none", "pose": "on_hips"}
    woman = kit.human(PLAIN.draw(0, PLAIN.settings({})), age=45, weight=0.6, breast_volume=400, ptosis=0, **upright)
    views = [(8, [*range(7), *range(8, 31), 33, 34, 35]), (135, [7, 25, 28, 29, 31, 32, 34, 35])]
    meshes = [part for part in woman.parts if isinstance(part, kit.Mesh)]
    diagram(woman, meshes, woman.landmarks, views, 700).save(IMAGES / "torso_landmarks.png", optimize=True)


@kit.recipe(kit.DOG_OPTIONS, defaults={"mixed": 0, "puppy": 0, "collar": 0, "pose": "stand", "looking": 1})
def breeds(draw):
    dog = kit.dog(draw, viewer=(45, 8), breed=BREEDS.split()[draw.index])
    camera = kit.Camera.framing(dog.outline, 60, 12, 25, 0.9, draw.size)
    floor = kit.box((0, 0, -0.5), (200, 200, 1), "#8a949c")
    return kit.Scene([dog], camera, kit.hdri("city", 90), [floor], film=kit.Film(exposure=0.5, contrast=0.3))


def sheets():
    for name, recipe, count, settings in (
        ("dogs", "sydog", 24, {}),
        ("torsos", "synhuman", 15, {"clothed": 1}),
        ("breeds", breeds, 15, {}),
    ):
        with tempfile.TemporaryDirectory() as folder:
            dataset = synthrender.render(recipe, folder, count, seed=21, settings=settings)
            (IMAGES / f"{name}.jpg").unlink(missing_ok=True)
            preview(dataset, IMAGES / f"{name}.jpg", 0, count, 200, labels=name != "breeds")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    diagrams()
    sheets()
