"""Users' models, against Blender's own playback and picture."""

import base64
import codecs
import json
import pickle
import shutil
import subprocess
import sys
import warnings
from contextlib import nullcontext

import numpy as np
import pytest
from helpers import ROOT
from PIL import Image
from scipy import ndimage
from scipy.spatial import KDTree

import synthrender
from synthrender import SynthrenderError, kit
from synthrender.blender.process.worker import Worker
from synthrender.jobs import models
from synthrender.labels.annotate import annotate

PLAIN = kit.recipe(size=32)(lambda draw: None)
CARD = 24
"""Pixels across each card of the wall."""
pytestmark = pytest.mark.filterwarnings("ignore:the model")


@pytest.fixture(scope="module", autouse=True)
def one_blender():
    with Worker() as worker, pytest.MonkeyPatch.context() as patch:
        patch.setattr(models, "Worker", lambda: nullcontext(worker))
        yield


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for script in ("make_moving_models.py", "make_painted_models.py"):
        subprocess.run([sys.executable, ROOT / "tests" / script, folder, str(6 * CARD)], check=True)
    return folder


def subject(model, seed=0, **fixed):
    return model.subject(PLAIN.draw(0, PLAIN.settings({}), seed), **{"jitter": 0, "scale": 1, **fixed})


def drawn(posed):
    return np.concatenate([part.vertices for part in posed.parts])


def distance(posed, a, b):
    return np.linalg.norm(posed.landmark(a) - posed.landmark(b))


def told(path, landmarks, **options):
    with pytest.warns(UserWarning) as caught:
        model = kit.load_model(path, landmarks, **options)
    assert len(caught) == 1
    return model, str(caught[0].message)


class Gltf:
    """A glTF file, written by hand where Blender's exporter would tidy it."""

    def __init__(self):
        self.document = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "meshes": []}
        self.data = b""

    def numbers(self, rows):
        values = np.array(rows, np.float32).reshape(len(rows), -1)
        kind = {1: "SCALAR", 16: "MAT4"}.get(values.shape[1], f"VEC{values.shape[1]}")
        return self._accessor(values, 5126, kind, min=values.min(axis=0).tolist(), max=values.max(axis=0).tolist())

    def _accessor(self, values, component, kind, **more):
        views, accessors = self.document["bufferViews"], self.document["accessors"]
        accessors.append(
            {"bufferView": len(views), "componentType": component, "count": len(values), "type": kind, **more}
        )
        views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": values.nbytes})
        self.data += values.tobytes()
        return len(accessors) - 1

    def triangle(self, width=1, height=1, joints=None):
        attributes = {"POSITION": self.numbers([(0, 0, 0), (width, 0, 0), (0, height, 0)])}
        if joints:
            attributes["JOINTS_0"] = self._accessor(np.outer(joints, [1, 0, 0, 0]).astype(np.uint8), 5121, "VEC4")
            attributes["WEIGHTS_0"] = self.numbers([(1, 0, 0, 0)] * 3)
        self.document["meshes"].append({"primitives": [{"attributes": attributes}]})
        return len(self.document["meshes"]) - 1

    def turn(self, name, node, degrees, seconds=1):
        half = np.radians(degrees) / 2
        turns = np.column_stack([0 * half, 0 * half, np.sin(half), np.cos(half)])
        sampler = {"input": self.numbers(np.linspace(0, seconds, len(half))), "output": self.numbers(turns)}
        channel = {"sampler": 0, "target": {"node": node, "path": "rotation"}}
        return {"name": name, "samplers": [sampler], "channels": [channel]}

    def save(self, path, nodes, roots=(0,), beside=None, **more):
        uri = beside or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        rest = {"nodes": nodes, "scenes": [{"nodes": roots}], "buffers": [{"byteLength": len(self.data), "uri": uri}]}
        path.write_text(json.dumps(self.document | rest | more))
        return path


@pytest.mark.parametrize(
    ("file", "bone", "clips"),
    [
        ("walker.blend", "hoof", {"step", "lean"}),
        ("walker.glb", "hoof", {"step", "lean"}),
        ("machine.blend", "mast", {"work", "spin", "timeline"}),
        ("machine.glb", "mast", None),
        ("machine.fbx", "mast", {"rig|Scene"}),
        ("soft.blend", "high", {"twist"}),
        ("herd.blend", "high (2)", {"bow", "timeline"}),
        ("marathon.blend", "runner", {"Rest"}),
        ("clock.blend", "hand", {"timeline"}),
    ],
)
def test_every_vertex_goes_where_blender_plays_it(folder, file, bone, clips):
    truth = pickle.loads((folder / "truth.pickle").read_bytes())[file]
    model, shift = kit.load_model(folder / file, {"a": bone}, forward="x"), None
    assert clips is None or set(model.motions) == clips
    assert not model.omissions
    unused = {each.name: 0 for each in model.options if each.name.startswith("shape_") and each.default}
    for (clip, share), expected in truth.items():
        found = drawn(subject(model, clip=[clip], clip_start=share, **unused))
        shift = expected.min(axis=0) - found.min(axis=0) if shift is None else shift
        for a, b in ((found + shift, expected), (expected, found + shift)):
            assert KDTree(a).query(b)[0].max() < 0.003, (clip, share)


def test_only_what_moves_or_is_named_becomes_a_joint(folder):
    walker = kit.load_model(folder / "walker.blend", {"a": "hoof"})
    assert sorted(walker.rig.bones) == ["(model)", "body", "guide", "hoof", "neck", "root", "shin", "thigh", "toe"]
    machine = kit.load_model(folder / "machine.blend", {"wrist": "hand", "tip": "fingertip"})
    assert distance(subject(machine, clip="work", clip_start=0), "wrist", "tip") == pytest.approx(0.45, abs=1e-3)


def test_shape_keys_follow_their_drivers_and_only_unused_ones_are_drawn(folder):
    rings = {"bulge": 4, "fat": 5, "belt": 6}
    model = kit.load_model(folder / "walker.blend", {f"{n} {k}": 4 * r + k for n, r in rings.items() for k in (1, 2)})
    shapes = {each.name: each.default for each in model.options if each.name.startswith("shape_")}
    assert shapes == {"shape_fat": (0, 1), "shape_nod": None, "shape_tall": None}
    posed = subject(model, clip="rest", shape_fat=1)
    widths = {name: distance(posed, f"{name} 1", f"{name} 2") for name in rings}
    assert widths == pytest.approx({"bulge": 0.1, "fat": 0.3, "belt": 0.2}, abs=0.015)


def test_a_joint_without_a_channel_keeps_its_own_transform(tmp_path):
    file, bent = Gltf(), [0, 0, 0.5**0.5, 0.5**0.5]
    nodes = [
        {"name": "shoulder", "children": [1]},
        {"name": "elbow", "children": [2], "translation": [1, 0, 0], "rotation": bent},
        {"name": "hand", "translation": [1, 0, 0]},
        {"mesh": file.triangle(2, 0.2, joints=[0, 1, 0]), "skin": 0},
    ]
    binds = file.numbers([[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, 0, 0, 1] for x in range(3)])
    clips = [file.turn("straighten", 1, [0, 0]), file.turn("beat", 0, 120 * np.arange(7), seconds=0.2)]
    skins = [{"joints": [0, 1, 2], "inverseBindMatrices": binds}]
    path = file.save(tmp_path / "arm.gltf", nodes, (0, 3), animations=clips, skins=skins)
    model = kit.load_model(path, {"shoulder": "shoulder", "hand": "hand"})
    for clip, reach in {"straighten": 2, "beat": 2**0.5, "rest": 2**0.5}.items():
        for seed in range(8):
            assert distance(subject(model, seed, clip=clip), "shoulder", "hand") == pytest.approx(reach, abs=1e-3)


def test_gltf_keys_are_joined_as_the_format_says(tmp_path):
    file = Gltf()
    nodes = [{"name": "base", "children": [1]}, {"name": "hand", "mesh": file.triangle()}]
    toss = file.turn("toss", 1, [0, 0], seconds=2)
    toss["channels"][0]["target"]["path"] = "translation"
    rising = file.numbers([(0, 0, 0), (0, 0, 0), (0, 3, 0), (0, -1, 0), (0, 0, 0), (0, 0, 0)])
    toss["samplers"][0] |= {"interpolation": "CUBICSPLINE", "output": rising}
    path = file.save(tmp_path / "hand.gltf", nodes, animations=[toss, file.turn("swing", 1, [0, 170])])
    model = kit.load_model(path, {"wrist": "hand", "tip": ("hand", 1)})
    for t in (0.2, 0.45, 0.8):
        tossed, swung = (subject(model, clip=clip, clip_start=t) for clip in ("toss", "swing"))
        assert tossed.landmark("wrist")[2] == pytest.approx(6 * t * (1 - t) ** 2 + 2 * t**2 * (1 - t), abs=1e-3)
        assert swung.landmark("tip")[2] == pytest.approx(np.sin(np.radians(170 * t)), abs=1e-3)


@pytest.mark.parametrize("file", ["walker.blend", "walker.glb", "walker.fbx"])
def test_jitter_takes_an_ik_hoof_along_with_its_leg(folder, file):
    model = kit.load_model(folder / file, {"ankle": "hoof", "knee": "shin", "toe": "toe"})
    for seed in range(10):
        still, strayed = (subject(model, seed, clip="rest", jitter=jitter) for jitter in (0, 6))
        assert np.abs(strayed.landmarks - still.landmarks).max() > 0.01
        for pair in (("ankle", "knee"), ("ankle", "toe")):
            assert distance(strayed, *pair) == pytest.approx(distance(still, *pair), abs=1e-3)
        corners = [posed.parts[0].vertices[posed.parts[0].faces] for posed in (still, strayed)]
        before, after = (np.linalg.norm(each - np.roll(each, 1, axis=1), axis=2) for each in corners)
        assert np.abs(after - before).max() < 0.05


def test_jitter_holds_loose_pieces_together(tmp_path):
    """The foot is a piece of its own that touches the shin, but is no child of it."""
    file = Gltf()
    nodes = [
        {"name": "thigh", "mesh": file.triangle(0.2, -1), "children": [1]},
        {"name": "shin", "mesh": file.triangle(0.2, -1), "translation": [0, -1, 0]},
        {"name": "foot", "mesh": file.triangle(0.3, -0.1), "translation": [0, -2, 0]},
    ]
    clips = [file.turn(node["name"], number, [0, 5]) for number, node in enumerate(nodes)]
    path = file.save(tmp_path / "leg.gltf", nodes, (0, 2), animations=clips)
    model = kit.load_model(path, {"above": ("shin", 2), "below": ("foot", 0)})
    assert max(distance(subject(model, seed, clip="rest", jitter=8), "above", "below") for seed in range(5)) < 1e-3


def test_a_body_is_plain_and_decides_the_subject(folder):
    model = kit.load_model(folder / "soft.blend", {"a": "high"})
    first = model.subject(PLAIN.draw(0, PLAIN.settings({})), fur_length=0.05).moved((1, 0, 0), yaw=30)
    again = kit.build(kit.body_from_json(first.body.to_json()))
    np.testing.assert_array_equal(first.vertices, again.vertices)
    np.testing.assert_array_equal(first.parts[-1].points, again.parts[-1].points)
    assert np.abs(kit.build(first.body.changed(jitter=9)).vertices - first.vertices).max() > 0.01
    for changes, words in (
        ({"clip": "x"}, "unknown clip"),
        ({"shape_x": 1}, "unknown shape"),
        ({"identity": ""}, "load_model"),
    ):
        with pytest.raises(SynthrenderError, match=words):
            kit.build(first.body.changed(**changes))


@pytest.mark.parametrize(
    ("file", "engine"), [("wall.blend", "cycles"), ("wall.blend", "eevee"), ("wall.glb", "cycles")]
)
def test_the_picture_and_the_mask_are_blenders(folder, file, engine):
    model = kit.load_model(folder / file, {"a": ("REPEAT", 0)}, forward="x")
    camera = kit.Camera.looking_at((0, -10, 3), (0, 0, 3), np.degrees(2 * np.arctan(0.3)), (6 * CARD, 6 * CARD))
    sky, wall = kit.Sky(np.ones((4, 8, 3), np.float32)), subject(model)
    recipe = kit.recipe(size=6 * CARD)(lambda draw: kit.Scene([wall], camera, sky, film=kit.Film(metering=0)))
    sample = synthrender.sample(recipe, engine=engine, layers=["mask"])
    expected = np.array(Image.open(folder / f"{file}.png")).astype(float)
    solid, clear = expected[..., 3] > 240, expected[..., 3] < 15
    assert sample.mask[solid].all() and not sample.mask[clear].any()
    assert sample.image[ndimage.binary_erosion(clear)].min() > 235
    inside = ndimage.binary_erosion(solid)
    # The two pictures differ in sharpness.
    errors = np.abs(ndimage.gaussian_filter((sample.image - expected[..., :3]) * inside[..., None], (2, 2, 0)))
    by_card = errors.max(axis=2).reshape(6, CARD, 6, CARD).mean(axis=(1, 3))
    assert by_card.max() < 12, by_card.round()
    np.testing.assert_allclose(sample.bbox[0], [0, 0, 6 * CARD, 6 * CARD], atol=0.1)


def test_clear_parts_hide_no_landmark_and_grow_no_fur(tmp_path):
    file = Gltf()
    nodes = [{"name": "face", "mesh": file.triangle()}, {"mesh": file.triangle(4, 4), "translation": [-1, -0.5, 0.3]}]
    hair = file.document["meshes"][1]["primitives"][0]
    hair["material"], hair["attributes"]["TEXCOORD_0"] = 0, file.numbers([(0, 1), (1, 1), (0, 0)])
    Image.fromarray(np.uint8([[(90, 60, 30, 255 * (x < 3)) for x in range(8)]])).save(tmp_path / "hair.png")
    material = {"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
    paint = {"materials": [material], "textures": [{"source": 0}], "images": [{"uri": "hair.png"}]}
    path = file.save(tmp_path / "head.gltf", nodes, (0, 1), **paint)
    head = subject(kit.load_model(path, {"covered": ("face", 0), "seen": ("face", 1)}), fur_length=0.001)
    assert np.ptp(np.concatenate([part.vertices for part in head.parts[:2]])[:, 1]) == pytest.approx(2, abs=1e-3)
    roots = head.parts[-1].points[:, 0]
    assert np.ptp(roots[roots[:, 0] > 0.1, 1]) == pytest.approx(1.5, abs=0.03)
    scene = kit.Scene([head], kit.Camera.looking_at((20, 0, 1), (0, 0, 1), 20), kit.hdri("studio"))
    assert annotate(scene, 1, 2, 0)["visibility"].tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("length", "metres", "words"), [(320, 3.2, "centimetres"), (900, 0.9, "millimetres"), (0.01, 0.01, "only 0.01 m")]
)
def test_a_guessed_unit_is_told(tmp_path, length, metres, words):
    file = Gltf()
    path = file.save(tmp_path / "horse.gltf", [{"mesh": file.triangle(length, length / 2)}])
    model, warning = told(path, {"nose": 0, "tail": 1})
    assert distance(subject(model), "nose", "tail") == pytest.approx(metres, rel=1e-4)
    assert words in warning and "height=" in warning
    with warnings.catch_warnings(action="error"):
        assert np.ptp(drawn(subject(kit.load_model(path, {"nose": 0}, height=2)))[:, 2]) == pytest.approx(2)


def test_what_is_not_kept_is_named(folder):
    _, warning = told(folder / "unplayable.blend", {"a": ("body", 0)})
    for words in ("simulations: body", "hair: body", "need scripts", "vanishing during clips: ghost"):
        assert words in warning
    assert not (folder / "script ran").exists()
    _, warning = told(folder / "fancy.blend", {"a": 0})
    for words in ("Noise Texture nodes: fancy", "metal: fancy", "bump", "partial transparency"):
        assert words in warning


def test_doubtful_sides_are_told_and_may_be_stated(folder):
    landmarks = {"left_knee": "shin", "off_knee": "thigh"}
    assert "pairs=" in told(folder / "walker.blend", landmarks)[1]
    with warnings.catch_warnings(action="error"):
        model = kit.load_model(folder / "walker.blend", landmarks, pairs=[("left_knee", "off_knee")])
    assert model.rig.skeleton.flip == [1, 0]


@pytest.mark.parametrize("extension", ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_texture_basisu"])
def test_a_file_that_cannot_be_unpacked_says_how(tmp_path, extension):
    file = Gltf()
    nodes = [{"mesh": file.triangle()}]
    packed = {"buffer": 0, "bufferView": 0, "byteLength": 36, "byteStride": 12, "count": 3, "mode": "ATTRIBUTES"}
    for holder in (file.document["meshes"][0]["primitives"][0], file.document["bufferViews"][0]):
        holder["extensions"] = {extension: {**packed, "attributes": {"POSITION": 0}}}
    path = file.save(tmp_path / "packed.gltf", nodes, extensionsUsed=[extension], extensionsRequired=[extension])
    with pytest.raises(SynthrenderError, match=r"is compressed with .* unpack it with"):
        kit.load_model(path, {"a": 0})


def test_a_gltf_shows_one_scene_even_with_a_byte_order_mark(tmp_path):
    file = Gltf()
    nodes = [{"mesh": file.triangle(size, size)} for size in (1, 2, 3)]
    two = {"scenes": [{"nodes": [0]}, {"nodes": [1]}]}
    for chosen, size in (({}, 1), ({"scene": 0}, 1), (two, 1), (two | {"scene": 1}, 2)):
        path = file.save(tmp_path / "scenes.gltf", nodes, **chosen)
        path.write_bytes(codecs.BOM_UTF8 + path.read_bytes())
        assert np.ptp(drawn(subject(kit.load_model(path, {"a": 0})))[:, 2]) == pytest.approx(size)


def test_the_digest_covers_side_files_but_not_their_folder(folder, tmp_path):
    file = Gltf()
    path = file.save(tmp_path / "card.gltf", [{"mesh": file.triangle()}], beside="card%20data.bin")
    digests = []
    for data in (file.data, file.data[:-1] + b"\x01"):
        (tmp_path / "card data.bin").write_bytes(data)
        digests.append(kit.load_model(path, {"a": 0}).digest)
    assert digests[0] != digests[1]

    moved = shutil.copytree(folder, tmp_path / "moved")
    digest = kit.load_model(folder / "fancy.blend", {"a": 0}).digest
    assert kit.load_model(moved / "fancy.blend", {"a": 0}).digest == digest
    shutil.copy(moved / "tiny.png", moved / "bumps.png")
    assert kit.load_model(moved / "fancy.blend", {"a": 0}).digest != digest
