"""The drawing from which landmarks are chosen."""

import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT, assert_refused, run
from PIL import Image
from scipy.spatial import KDTree

from synthrender import SynthrenderError
from synthrender.bodies.human.rest import human_rest_shape
from synthrender.bodies.species.dog.rig import dog_rig
from synthrender.dataset.atlas.panels import Panel
from synthrender.dataset.atlas.sheet import Atlas
from synthrender.geometry.rest_shape import RestShape
from synthrender.jobs.rest import draw_rest_shape


@pytest.fixture(scope="module")
def dog():
    return RestShape.of(dog_rig())


@pytest.mark.parametrize(("name", "sign"), [("left", 1), ("right", -1)])
def test_numbers_are_vertices_of_the_near_side_and_cover_it(dog, name, sign):
    view = Atlas(dog).views[name]
    numbered = Panel(view, "").number()
    places, pixels = dog.vertices[list(numbered)], np.array(list(numbered.values()))
    assert len(numbered) > 50 and (sign * places[:, 1] > -0.005).all()
    np.testing.assert_allclose(
        pixels - pixels[0], (places - places[0])[:, [0, 2]] * [-sign, -1] * view.scale, atol=1e-2
    )
    assert KDTree(places[:, [0, 2]]).query(dog.vertices[:, [0, 2]])[0].max() < 0.1
    columns, rows = pixels.astype(int).T
    assert (view.picture[rows, columns] < 255).mean() > 0.9
    assert Panel(view, "").number().keys() == numbered.keys()


def test_zooming_numbers_finer_points_and_the_inner_side_of_a_leg(dog):
    hock = dog.joints[dog.rig.bone("left_hock")]
    places = dog.vertices[list(Panel(Atlas(dog, (hock, 0.1)).views["right"], "").number())]
    assert len(places) > 20 and abs(places - hock).max() <= 0.05
    assert np.median(KDTree(places).query(places, 2)[0][:, 1]) < 0.015


def test_the_woman_is_drawn_in_her_briefs_and_has_no_number_there():
    rest = human_rest_shape()
    views = Atlas(rest).views
    assert "below" not in views
    view, hidden = views["front"], np.setdiff1d(rest.rig.fields["briefs_faces"], rest.rig.faces)
    columns, rows = view.project(rest.vertices[hidden])[:, :2].astype(int).T
    shades = view.picture[rows, columns]
    assert ((shades < 100) | (shades == 255)).all() and (shades < 100).mean() > 0.9
    numbered = list(Panel(view, "").number())
    assert len(numbered) > 40 and np.isin(numbered, rest.rig.faces).all()


def test_the_command_lists_the_landmarks_and_needs_no_blender(tmp_path):
    script = "import sys; from synthrender.blender.process import worker; sys.modules['bpy'] = worker.Worker = None\n"
    script += "from synthrender.cli import main; main()"
    settings = "--set", f"landmarks={ROOT / 'examples' / 'gait_markers.yaml'}", "--zoom", "heart"
    command = [sys.executable, "-c", script, "rest", "sydog", "-o", tmp_path / "a.png", *settings]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    lines = {line.split()[1]: line for line in result.stdout.splitlines()[:-1]}
    assert "the joint right_hip" in lines["right_hip"] and "on the skin" in lines["right_flank"]
    assert "[ 0.0500,  0.0000,  0.4000]  82 mm under the skin" in lines["heart"]
    assert Image.open(tmp_path / "a.png").width > 1000


def test_a_model_file_is_drawn_as_it_would_be_loaded(tmp_path):
    model, settings = str(ROOT / "tests" / "golden" / "model.glb"), {"landmarks": {"waist": "upper"}}
    table = draw_rest_shape(model, tmp_path / "a.jpg", settings, None, None, height=2.4)
    assert "1.0000]  the joint upper" in table and Image.open(tmp_path / "a.jpg").format == "JPEG"
    with pytest.raises(SynthrenderError, match="no built-in landmarks"):
        draw_rest_shape(model, tmp_path / "a.jpg", {"landmarks": "built_in"}, None, None, height=1)


def test_what_cannot_be_drawn_is_refused(tmp_path):
    (tmp_path / "mine.png").write_bytes(b"mine")
    assert_refused(run("rest", "sydog", "-o", tmp_path / "mine.png"), "mine.png exists")
    for source, zoom, span, placing, cause in (
        ("sydog", "knee", None, {}, "--zoom knee: unknown bone"),
        ("sydog", "nose", 0, {}, "the span must be"),
        ("sydog", None, 1, {}, "--span"),
        ("sydog", None, None, {"height": 1}, "--height is for a model file"),
        ("synhuman", "0.1,0,0.8", None, {}, "adults only"),
    ):
        with pytest.raises(SynthrenderError, match=cause):
            draw_rest_shape(source, tmp_path / "a.png", {}, zoom, span, **placing)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.png"]
