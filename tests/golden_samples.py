"""Golden samples: what each generator of `REVISIONS` makes, with as little as possible of the others in it.

After raising a revision, run `python tests/golden_samples.py` under both Blenders. It pins only what has no pin yet.
"""

import json
import tempfile
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from PIL import Image

import synthrender
from synthrender import kit
from synthrender.bodies.human.garments import LOWER, UPPER
from synthrender.bodies.human.hairstyles import HAIRSTYLES
from synthrender.bodies.species.dog.patterns import PATTERNS
from synthrender.bodies.species.dog.rig import dog_rig
from synthrender.geometry.skeleton import Skeleton
from synthrender.labels.annotate import annotate
from synthrender.quality import QUALITIES
from synthrender.revisions import REVISIONS
from synthrender.sampling.dog.breeds import BREEDS, COATS
from synthrender.sampling.dog.gaits import REPERTOIRE
from synthrender.sampling.human.human import human_body
from synthrender.sampling.surroundings.skies import INDOOR_HDRIS, OUTDOOR_HDRIS

FOLDER = Path(__file__).parent / "golden"
RENDERED = ("pictures", "skies from HDRIs")
"""Blenders differ, so each has its own pins of these."""
RECIPE = kit.recipe(size=32)(lambda draw: None)
OUTLINE = np.random.default_rng(0).uniform((-0.4, -0.15, 0), (0.4, 0.15, 0.6), (60, 3))


def draw(index, **settings):
    return RECIPE.draw(index, RECIPE.settings(settings), seed=11)


def moments(values):
    """A few numbers that move when any part of the array does, but not when a point is added or lost to rounding."""
    values = np.asarray(values, float).reshape(-1, np.shape(values)[-1])
    return [*values.mean(axis=0), *values.std(axis=0)] if len(values) else []


def of_parts(parts):
    rows = []
    for part in parts:
        material, texture = part.material, part.material.texture
        arrays = [part.vertices] if isinstance(part, kit.Mesh) else [part.points, 100 * part.radii.reshape(-1, 1)]
        arrays += [part.colors, *([] if texture is None else [texture / 255])]
        rows.append([material.shader, material.roughness, material.gloss, *(x for a in arrays for x in moments(a))])
    return rows


def of_subject(subject):
    return [subject.landmarks.ravel()[::5].tolist(), moments(subject.joints), of_parts(subject.parts)]


def of_place(place, camera):
    sky = place.sky.panorama
    lights = [[light.power, *np.ravel(light.position), *np.ravel(light.color)] for light in place.lights]
    view = [*camera.extrinsics[:3].ravel(), camera.intrinsics[0, 0] / 32, camera.aperture]
    return [
        sky.name if isinstance(sky, Path) else moments(sky),
        place.sky.rotation,
        lights,
        view,
        of_parts(place.props),
    ]


def dogs():
    turns = zip(range(18), [*REPERTOIRE.actions, "stand"], PATTERNS, [*COATS] + ["auto"] * 7)
    single = [
        kit.dog(draw(i), viewer=(40, 10), pose=pose, pattern=pattern, coat=coat) for i, pose, pattern, coat in turns
    ]
    pack = kit.dog_pack(draw(20), dogs=3, collar=1, lead=1)
    table = [[*moments(np.array([*breed.traits.values()])[:, None]), *breed.colourings] for breed in BREEDS.values()]
    return [*map(of_subject, single + pack.dogs), of_parts(pack.leads), *table]


def dogs_in_clips():
    packs = [kit.dog_pack(draw(i, frames=100, fps=10), dogs=2, fur=0, lameness=0.5) for i in (0, 24, 77, 150)]
    return [
        [moments(pack.outline), moments(pack.track), *(dog.landmarks[::4].tolist() for dog in pack.dogs)]
        for pack in packs
    ]


def women():
    surgeries = ["none", "implants", "reduction", "mastectomy", "reconstruction"] * 3
    poses = ["arms_down", "on_hips", "behind_back", "raised", "overhead"] * 3
    rows = zip([*UPPER, "bra"], [*LOWER] * 2, HAIRSTYLES, surgeries, poses)
    names = ("garment", "lower_garment", "hairstyle", "surgery", "pose")
    marks = {"tan_lines": 0.5, "freckles": 0.5, "marker_lines": 0.5}
    made = [kit.human(draw(i), clothed=i < 10, **marks, **dict(zip(names, row))) for i, row in enumerate(rows)]
    return [*map(of_subject, made), of_subject(kit.human(draw(48, frames=100, fps=10)))]


def imported_models():
    model = kit.load_model(FOLDER / "model.glb", {"tip": "tip", "side": ("body", 9)}, height=1)
    return [of_subject(model.subject(draw(index), fur_length=0.03 * index)) for index in range(3)]


def places(count=40, distance=0, **settings):
    rows = []
    for each in (draw(index, **settings) for index in range(0, count, settings.get("frames", 2) - 1)):
        camera, along = kit.photographer(each, OUTLINE), np.array([distance, 0, 0])
        track = np.concatenate([OUTLINE + along * share for share in np.linspace(0, 1, 1 + 2 * distance)])
        rows.append(of_place(kit.place(each, camera, track, along * each.frame / 100), camera))
    return rows


def rooms():
    rows = []
    for each in map(draw, range(15)):
        camera = kit.torso_camera(each, marker().built_from(human_body(each, height=1.65)))
        rows.append(of_place(kit.room(each, camera), camera))
    return rows


def marker():
    """A subject that no generator makes: a ball with a belt and some hair."""
    rng = np.random.default_rng(0)
    roots = rng.normal(0, 0.3, (300, 1, 3)) + (0, 0, 0.5)
    points, colors = roots + np.arange(3)[:, None] * (0.02, 0.03, 0.08), np.full((300, 3, 3), 0.4)
    hair = kit.Strands(points, np.full((300, 3), 0.01), colors, np.tile([0, 0, 1.0], (300, 1)), role="hair")
    ball = kit.ball((0, 0, 0.5), 0.4, "tan", kit.Material("skin", relief=1e-4))
    belt = replace(kit.box((0, 0, 0.4), (0.9, 0.9, 0.1), "teal", kit.Material("glossy")), role="clothes")
    rig = replace(dog_rig(), skeleton=Skeleton(tuple(map(str, range(30)))), covers=None)
    return kit.Subject(0, rig, (ball, belt, hair), ball.vertices[::6][:30], np.zeros((len(rig.bones), 3)))


def still_life(each):
    texture = np.random.default_rng(0).integers(256, size=(4, 4, 3), dtype=np.uint8)
    props = [kit.box((0, 0, -0.5), (9, 9, 1), material=kit.Material(texture=texture))]
    props.append(kit.ball((0.7, 0.3, 0.5), 0.12, "red", kit.Material("glow")))
    lights = [kit.Light("lamp", (1, -1, 2), 80), kit.Light("sun", (1, 1, 2), 1)]
    camera = replace(kit.Camera.looking_at((2, 0.3 * each.index, 1), (0, 0, 0.5), 35, each.size), aperture=0.02)
    sky = kit.hdri((OUTDOOR_HDRIS + INDOOR_HDRIS)[7 * each.index], 30)
    return kit.Scene([marker()], camera, sky, props, lights, kit.film(each, jpeg=100))


def labels():
    found = annotate(still_life(draw(0)), 1, 30, len(dog_rig().bones), ("mask", "depth", "normal"))
    found["depth"] = np.minimum(found["depth"], 9)
    whole = [found[name].ravel().tolist() for name in ("landmarks", "visibility", "occluder", "bbox")]
    return [*whole, *(moments(found[name].reshape(32 * 32, -1)) for name in ("mask", "depth", "normal"))]


def thumbnails(scene, count):
    with closing(synthrender.stream(kit.recipe(size=32)(scene), engine="cycles", device="cpu", workers=1)) as stream:
        return [
            (next(stream).image.reshape(8, 4, 8, 4, 3).mean(axis=(1, 3)) / 255).ravel().tolist() for _ in range(count)
        ]


def pictures():
    return [*thumbnails(still_life, 3), *(asdict(quality) for quality in QUALITIES.values())]


def hdris():
    """A grey sky with a sun of one pixel, written as flat Radiance RGBE."""
    pixels = np.tile(np.array([128, 128, 160, 128], np.uint8), (256, 512, 1))
    pixels[70, 200, 3] = 146
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 256 +X 512\n" + pixels.tobytes())
        return thumbnails(lambda each: replace(still_life(each), sky=kit.sky(each, hdris=folder)[0]), 1)


def photos():
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(np.random.default_rng(0).integers(256, size=(9, 12, 3), dtype=np.uint8)).save(
            Path(folder, "a.png")
        )
        camera = kit.Camera.framing(OUTLINE, 30, 20)
        backdrop = kit.place(draw(0), camera, OUTLINE, backdrops=folder).backdrop
        return [of_parts([kit.ground(draw(0), grounds=folder)]), moments(backdrop.photo / 255)]


MAKERS = {
    "pictures": pictures,
    "labels": labels,
    "dogs": dogs,
    "dogs' clips": dogs_in_clips,
    "women": women,
    "imported models": imported_models,
    "places": places,
    "places in clips": partial(places, 500, 30, frames=100, fps=5),
    "rooms": rooms,
    "skies from HDRIs": hdris,
    "grounds and backdrops from photos": photos,
}


def made(generator):
    return json.loads(json.dumps(MAKERS[generator](), default=float), parse_float=lambda text: round(float(text), 5))


def pin(generator):
    blender = f"-blender{version('bpy')[0]}" if generator in RENDERED else ""
    return FOLDER / f"{generator.replace(chr(39), '').replace(' ', '_').lower()}-{REVISIONS[generator]}{blender}.json"


if __name__ == "__main__":
    for name in (name for name in REVISIONS if not pin(name).exists()):
        pin(name).write_text("[\n" + ",\n".join(json.dumps(row, separators=",:") for row in made(name)) + "\n]\n")
        print(f"Pinned {pin(name).name}; delete the pin of the revision before it.")
