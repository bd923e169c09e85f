"""Reading labelled data and cutting windows, which need no PyTorch."""

import json
import shutil
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from helpers import assert_refused
from PIL import Image
from toys import creature, edited, write_coco

import synthrender
from synthrender import SynthrenderError
from synthrender.train.examples import State
from synthrender.train.sources import read_examples
from synthrender.train.window import Window


def test_shards_coco_and_stanford_extra_give_the_same_examples(dogs, tmp_path):
    shards = read_examples(dogs)
    synthrender.export(dogs, tmp_path / "coco")
    coco = read_examples(tmp_path / "coco")
    assert coco.names == shards.names
    inside = shards.states >= State.HIDDEN
    np.testing.assert_array_equal(coco.states, shards.states * inside)
    np.testing.assert_allclose(coco.points[inside], shards.points[inside], atol=1e-3)

    entries = []
    for row, (points, states) in enumerate(zip(shards.points.tolist(), shards.states)):
        (tmp_path / "Images" / f"n0{row}-breed").mkdir(parents=True)
        shards.picture(row).save(tmp_path / "Images" / f"n0{row}-breed" / "dog.png")
        joints = [
            [*point, 1] if state == State.VISIBLE else [np.nan, np.nan, 0] for point, state in zip(points, states)
        ]
        entries.append(
            {"img_path": f"n0{row}-breed/dog.png", "img_bbox": shards.boxes[row].tolist(), "joints": joints[:24]}
        )
    (tmp_path / "StanfordExtra_v12.json").write_text(json.dumps(entries))
    with pytest.warns(UserWarning, match="every split"):
        stanford = read_examples(tmp_path / "StanfordExtra_v12.json").matched(shards.names)
    visible = (shards.states == State.VISIBLE) & (np.arange(25) < 24)
    np.testing.assert_array_equal(stanford.states, visible * State.VISIBLE)
    np.testing.assert_array_equal(stanford.points[visible], shards.points[visible])
    for other in (coco, stanford):
        np.testing.assert_allclose(other.boxes, shards.boxes, atol=1e-3)
        np.testing.assert_array_equal(other.picture(7), shards.picture(7))


def test_only_a_torsos_clothed_landmarks_are_scored(tmp_path):
    torsos = synthrender.render("synhuman", tmp_path, 1, size=32, quality="draft", settings={"clothed": 1})
    assert (torsos[0].occluder == 2).any()
    np.testing.assert_array_equal(read_examples(tmp_path).states == State.CLOTHED, torsos[0].occluder == 2)


def test_landmarks_match_by_name_and_missing_ones_are_masked(tmp_path):
    examples = read_examples(write_coco(tmp_path, 2, ["Left Eye", "rightEye", "NOSE", "tail-tip"]))
    matched = examples.matched(["tail_tip", "chin", "left_eye"])
    np.testing.assert_array_equal(matched.points[:, [0, 2]], examples.points[:, [3, 0]])
    assert matched.states.tolist() == [[State.VISIBLE, State.UNLABELLED, State.VISIBLE]] * 2
    with pytest.raises(SynthrenderError, match="none of the model's landmarks"):
        examples.matched(["nipple"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_annotations_from_another_machine_find_their_photos(tmp_path, encoding):
    clean = read_examples(write_coco(tmp_path / "clean", 3))
    path = shutil.copytree(tmp_path / "clean", tmp_path / "mes chiens") / "annotations.json"
    (path.parent / "images/1.png").rename(path.parent / "images" / unicodedata.normalize("NFD", "Été 1.PNG"))

    def as_on_windows(content):
        content["images"][1]["file_name"] = "C:\\Users\\me\\images\\été 1.png"
        content["annotations"][2]["image_id"] = "2"

    messy = read_examples(edited(path, as_on_windows, encoding))
    assert messy.digest == clean.digest
    np.testing.assert_array_equal(messy.picture(1), clean.picture(1))


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("labelled_upright", [True, False])
def test_a_turned_photo_is_read_as_it_was_labelled(tmp_path, orientation, labelled_upright):
    path = write_coco(tmp_path, 1)
    labelled, exif = Image.open(tmp_path / "images/0.png").copy(), Image.Exif()
    exif[0x112] = orientation
    turn = {5: "TRANSPOSE", 6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270"}[orientation]
    (labelled.transpose(Image.Transpose[turn]) if labelled_upright else labelled).save(
        tmp_path / "images/0.png", exif=exif
    )
    np.testing.assert_array_equal(read_examples(path).picture(0), labelled)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda content: content["images"][0].update(file_name="gone.png"), "gone.png .* --images"),
        (lambda content: content["images"][0].update(width=240, height=180), "240x180, but it is 120x90"),
        (lambda content: content["annotations"][0]["keypoints"].pop(), "11 numbers for 4 points"),
        (lambda content: content["annotations"][0].update(image_id=9), "unlisted image 9"),
        (lambda content: content["annotations"][0]["bbox"].pop(), "not four numbers"),
        (lambda content: content["images"].append({"id": 0, "file_name": "1.png"}), "image id 0 is used twice"),
        (lambda content: content["categories"][0].update(keypoints=["a", "A", "b", "c"]), "twice: a and A"),
        (lambda content: content.pop("images"), "lacks 'images'"),
        (lambda content: content["annotations"].clear(), "no subject"),
    ],
)
def test_faulty_annotations_are_refused_by_cause(tmp_path, change, words):
    with pytest.raises(SynthrenderError, match=words):
        read_examples(edited(write_coco(tmp_path, 1), change))


@pytest.mark.parametrize("seed", range(12))
def test_a_window_shows_each_point_where_it_maps_it(seed):
    rng = np.random.default_rng(seed)
    radius = rng.uniform(25, 200)
    _, points, box = creature((701, 523), rng.uniform(245, 275, 2), radius)
    plain = Window.on_box(np.array(box))
    window = Window(
        plain.centre + rng.normal(0, 3, 2), 1.3 * plain.side, rng.uniform(-180, 180), seed % 2, rng.uniform(0.9, 1.1)
    )
    np.testing.assert_allclose(window.to_picture(window.from_picture(points)), points)
    spot = np.zeros((523, 701, 3))
    y, x = np.mgrid[:523, :701] + 0.5
    spot[..., 0] = 255 * np.exp(-((x - points[0, 0]) ** 2 + (y - points[0, 1]) ** 2) / (0.1 * radius) ** 2)
    crop = window.cut(Image.fromarray(spot.round().astype(np.uint8)), 96)[..., 0] / 255
    centre = [(crop * axis).sum() / crop.sum() for axis in np.mgrid[:96, :96][::-1] + 0.5]
    np.testing.assert_allclose(centre, 96 * window.from_picture(points[0]), atol=0.05)


def test_without_the_extra_the_error_says_how_to_install_it(dogs, tmp_path):
    code = "import sys; sys.modules['torch'] = None\nfrom synthrender.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", code, "train", dogs], cwd=tmp_path, capture_output=True, text=True)
    assert_refused(result, "torch is missing", ".[train]")


def test_rendering_never_imports_the_extra():
    code = "import sys, synthrender.cli, synthrender.jobs.render, synthrender.jobs.tasks, synthrender.kit\n"
    code += "print([name for name in sys.modules if name.startswith(('torch', 'synthrender.train'))])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
