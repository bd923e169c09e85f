"""YOLO, SLEAP and DeepLabCut exports, and other sets' skeletons."""

import json

import numpy as np
import pytest
import sleap_io
import yaml
from helpers import ROOT, assert_refused, run
from PIL import Image

import synthrender

SAMPLES = ROOT.parent / "shared/samples/formats"


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """Validation pictures of one or two dogs."""
    folder = tmp_path_factory.mktemp("pairs")
    dataset = synthrender.render("sydog", folder, 5, split="val", size=40, quality="draft", settings={"dogs": "1,2"})
    assert {int((sample.subject_id >= 0).sum()) for sample in dataset} == {1, 2}
    return folder


def centred(sample, least):
    present = sample.subject_id >= 0
    return np.where(sample.visibility[present, :, None] >= least, sample.landmarks[present] - 0.5, np.nan)


def test_yolo(dogs, pairs, tmp_path):
    assert run("export", dogs, pairs, "--format", "yolo", "-o", tmp_path).returncode == 0
    data, dataset = yaml.safe_load((tmp_path / "data.yaml").read_text()), synthrender.open(pairs)
    assert (data["train"], data["val"], data["kpt_shape"], data["names"]) == (
        "images/train",
        "images/val",
        [25, 3],
        {0: "dog"},
    )
    assert data["flip_idx"] == dataset.flip and len(list((tmp_path / "labels/train").iterdir())) == 10
    for sample in dataset:
        rows = np.loadtxt(tmp_path / f"labels/val/{sample.index:09}.txt", ndmin=2)
        boxes, points = sample.bbox[: len(rows)], rows[:, 5:].reshape(len(rows), 25, 3)
        np.testing.assert_allclose(
            rows[:, 1:5] * 40, np.hstack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]]), atol=1e-3
        )
        np.testing.assert_allclose(points[..., :2] * 40, np.nan_to_num(centred(sample, 1) + 0.5), atol=1e-3)
        np.testing.assert_array_equal(points[..., 2], sample.visibility[: len(rows)])


def test_sleap(pairs, tmp_path):
    assert run("export", pairs, "--format", "sleap", "-o", tmp_path).returncode == 0
    labels, dataset = sleap_io.load_slp(str(tmp_path / "labels.slp")), synthrender.open(pairs)
    assert labels.skeleton.node_names == dataset.landmark_names and len(labels.skeleton.symmetries) == 9
    for frame, sample in zip(labels, dataset, strict=True):
        np.testing.assert_array_equal(frame.image, sample.image)
        np.testing.assert_allclose([each.numpy() for each in frame], centred(sample, 2), atol=1e-3)
        np.testing.assert_allclose([each.points["xy"] for each in frame], centred(sample, 1), atol=1e-3)


@pytest.mark.parametrize("which", ["dogs", "pairs"])
def test_deeplabcut(which, request, tmp_path):
    dataset = synthrender.open(request.getfixturevalue(which))
    synthrender.export(dataset.folder, tmp_path, "deeplabcut")
    table = next(tmp_path.glob("labeled-data/*/CollectedData_synthrender.csv"))
    labels = sleap_io.load_dlc(str(table))
    order = [labels.skeleton.node_names.index(name) for name in dataset.landmark_names]
    for frame, sample in zip(labels, dataset, strict=True):
        np.testing.assert_allclose([each.numpy()[order] for each in frame], centred(sample, 2), atol=2e-3)
    first = next(line for line in table.read_text().splitlines() if line.startswith("labeled-data")).split(",")[0]
    np.testing.assert_array_equal(Image.open(tmp_path / first), dataset[0].image)
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["multianimalproject"] == (which == "pairs")
    if which == "dogs" and SAMPLES.is_dir():
        ours, real = (path.read_text().splitlines()[:4] for path in (table, SAMPLES / "CollectedData_Pranav.csv"))
        assert [line.split(",")[0].split("/")[0] for line in ours] == [
            line.split(",")[0].split("/")[0] for line in real
        ]
        assert ours[2].startswith(real[2])


@pytest.mark.parametrize(
    ("skeleton", "count", "matches"),
    [
        ("stanfordextra", 24, {"throat": "throat"}),
        (
            "ap10k",
            17,
            {"root_of_tail": "tail_root", "right_back_paw": "right_rear_paw", "left_knee": "left_hock", "neck": None},
        ),
        ("animalpose", 20, {"R_EarBase": "right_ear_base", "L_B_Elbow": "left_stifle", "Withers": "withers"}),
    ],
)
def test_other_skeletons(dogs, skeleton, count, matches, tmp_path):
    synthrender.export(dogs, tmp_path / "coco", skeleton=skeleton)
    synthrender.export(dogs, tmp_path / "yolo", "yolo", skeleton)
    coco, dataset = json.loads((tmp_path / "coco/annotations.json").read_text()), synthrender.open(dogs)
    names, points = (
        coco["categories"][0]["keypoints"],
        np.reshape([a["keypoints"] for a in coco["annotations"]], (10, count, 3)),
    )
    for name, ours in matches.items():
        expected = [centred(sample, 1)[0, dataset.landmark_names.index(ours)] if ours else (0, 0) for sample in dataset]
        np.testing.assert_allclose(points[:, names.index(name), :2], np.nan_to_num(expected), atol=1e-3)
    flip = yaml.safe_load((tmp_path / "yolo/data.yaml").read_text())["flip_idx"]
    assert all(
        names[flip[k]] == name.replace("left_", "right_").replace("L_", "R_")
        for k, name in enumerate(names)
        if name[:2] in ("le", "L_")
    )
    if (SAMPLES / f"test_{skeleton}.json").exists():
        real = json.loads((SAMPLES / f"test_{skeleton}.json").read_text())["categories"][0]
        assert (names, sorted(coco["categories"][0]["skeleton"])) == (real["keypoints"], sorted(real["skeleton"]))


def test_clips_keep_their_tracks(tmp_path):
    settings = {"dogs": 2, "frames": 2, "pose": "stand"}
    dataset = synthrender.render("sydog", tmp_path / "set", 4, size=32, quality="draft", settings=settings, workers=1)
    for format in ("coco", "sleap"):
        synthrender.export(dataset.folder, tmp_path / format, format)
    coco = json.loads((tmp_path / "coco/annotations.json").read_text())
    assert [(image["video_id"], image["frame_id"]) for image in coco["images"]] == [(1, 0), (1, 1), (2, 0), (2, 1)]
    assert [annotation["track_id"] for annotation in coco["annotations"]] == [1, 2, 1, 2, 3, 4, 3, 4]
    labels = sleap_io.load_slp(str(tmp_path / "sleap/labels.slp"))
    assert len(labels.videos) == 2 and len(labels.tracks) == 4
    np.testing.assert_array_equal(labels.videos[1][1], dataset[3].image)
    np.testing.assert_allclose(labels.numpy(video=1)[1, 2:], centred(dataset[3], 2), atol=1e-3)


def test_an_unknown_skeleton_lists_the_known(dogs, tmp_path):
    assert_refused(run("export", dogs, "-o", tmp_path, "--skeleton", "coco"), "unknown skeleton", "ap10k")
