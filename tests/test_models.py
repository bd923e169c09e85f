"""Users' own rigs."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT, assert_refused, run
from scipy.spatial import KDTree

import synthrender
from synthrender import SynthrenderError, kit

SAMPLES = ROOT.parent / "shared/samples/rigs"
PLAIN = kit.recipe(size=32)(lambda draw: None)
STILL = {"jitter": 0, "scale": 1}
pytestmark = pytest.mark.filterwarnings("ignore:the model")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modèle 1")
    subprocess.run([sys.executable, ROOT / "tests/make_model.py", folder], check=True)
    return folder


def subject(model, **fixed):
    return model.subject(PLAIN.draw(0, PLAIN.settings({})), **fixed)


@pytest.mark.parametrize("suffix", ["blend", "glb", "fbx"])
def test_a_model_is_posed_as_blender_poses_it(folder, suffix):
    model = kit.load_model(
        folder / f"model.{suffix}", {"waist": "upper", "neck": "tip", "brim": ("hat", 0)}, forward="x"
    )
    truth = np.load(folder / "truth.npz")
    low, high = truth["rest"].min(axis=0), truth["rest"].max(axis=0)
    origin = [*(low + high)[:2] / 2, low[2]]
    clip = next(name for name, motion in model.motions.items() if "bow" in name and np.ptp(motion.turns, axis=0).any())
    for expected, choice in ((truth["rest"], "rest"), (truth["bowed"], clip)):
        posed = subject(model, clip=choice, clip_start=0.5, shape_fat_belly=0, **STILL)
        drawn = [part.vertices[part.faces] for part in posed.parts]
        assert KDTree((expected - origin) / 100).query(np.concatenate(drawn))[0].max() < 0.002
    np.testing.assert_allclose(posed.landmark("waist"), [0, 0, 0.5], atol=0.002)
    fat = subject(model, clip="rest", shape_fat_belly=1, **STILL)
    assert np.ptp(fat.parts[0].vertices[:, 0]) == pytest.approx(0.6, abs=0.01)
    assert list(fat.parts[0].material.texture[0, 0]) == pytest.approx([26, 204, 26], abs=2)
    assert not (folder / "script ran").exists()


def test_other_axes_and_a_given_height(folder):
    model = kit.load_model(folder / "model.blend", {"neck": "tip"}, height=0.3, forward="z", up="x")
    np.testing.assert_allclose(np.ptp(model.rig.vertices, axis=0)[[0, 2]], [1.2, 0.3], atol=0.002)


@pytest.mark.parametrize(
    ("landmarks", "cause"),
    [
        ({"a": "Upper"}, "unknown bone 'Upper'; choose from: lower, upper, tip"),
        ({"a": 3}, "name the mesh"),
        ({"a": ("hat", 8)}, "0 to 7"),
        ({"=1+1": "tip"}, "name takes letters"),
    ],
)
def test_a_wrong_landmark_is_explained(folder, landmarks, cause):
    with pytest.raises(SynthrenderError, match=cause):
        kit.load_model(folder / "model.blend", landmarks)


def test_a_broken_or_missing_file_is_named(tmp_path):
    for name in ("a.blend", "a.GLB", "a.fbx"):
        (tmp_path / name).write_text("not a model")
        with pytest.raises(SynthrenderError, match=f"cannot read the model .*{name}"):
            kit.load_model(tmp_path / name, {"a": 0})
    with pytest.raises(SynthrenderError, match="no model file"):
        kit.load_model(tmp_path / "b.glb", {"a": 0})


def test_a_furred_model_renders_exports_and_is_fingerprinted(folder, tmp_path):
    shutil.copy(folder / "model.glb", tmp_path)
    recipe = tmp_path / "mine.py"
    recipe.write_text(
        "from synthrender import kit\n"
        f"MODEL = kit.load_model({str(tmp_path / 'model.glb')!r}, {{'waist': 'upper', 'neck': 'tip'}})\n"
        "@kit.recipe(MODEL.options, size=64)\n"
        "def mine(draw):\n"
        "    it = MODEL.subject(draw, clip_start=0)\n"
        "    return kit.Scene([it], kit.Camera.framing(it.outline, 20, 5, size=draw.size), kit.hdri('city'))\n"
    )
    arguments = ("render", recipe, "-o", tmp_path / "set", "--layers", "mask,joints", "--set", "fur_length=0.04")
    result = run(*arguments, "-n", 2)
    assert result.returncode == 0 and result.stderr.count("taken to be in centimetres") == 1, result.stderr
    sample = synthrender.open(tmp_path / "set")[0]
    assert sample.visibility.tolist() == [[2, 2]]
    red, green, _ = sample.image[sample.mask == 1].mean(axis=0)
    assert green > red + 20
    assert run("export", tmp_path / "set", "-o", tmp_path / "yolo", "--format", "yolo").returncode == 0
    assert_refused(run("blend", tmp_path / "set", 0, "-o", tmp_path / "x.blend"), "--recipe")
    content = (tmp_path / "model.glb").read_bytes()
    (tmp_path / "model.glb").write_bytes(content.replace(b'"green"', b'"Green"'))
    assert_refused(run(*arguments, "-n", 3), "the model model.glb has changed")


def test_the_human_cannot_come_back_as_a_model(tmp_path):
    synthrender.render("synhuman", tmp_path / "set", 1, size=16, quality="draft")
    assert run("blend", tmp_path / "set", 0, "-o", tmp_path / "her.blend").returncode == 0
    with pytest.raises(SynthrenderError, match="adults only"):
        kit.load_model(tmp_path / "her.blend", {"a": ("subject0.body", 0)}, height=1)


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="no sample rigs")
def test_a_model_made_elsewhere():
    fox = kit.load_model(SAMPLES / "Fox.glb", {"head": "b_Head_05", "tail": "b_Tail03_014"})
    assert set(fox.motions) == {"Survey", "Walk", "Run"}
    running = subject(fox, clip="Run")
    assert 0.5 < (running.landmark("head") - running.landmark("tail"))[0] < 1.5
