"""What exports keep, split, leave out and mirror. The datasets are written by hand, so each label is known."""

import csv
import json
import os
import runpy

import numpy as np
import pytest
import sleap_io
import yaml
from helpers import assert_refused, run

import synthrender
from synthrender import SynthrenderError
from synthrender.dataset.manifest import Manifest
from synthrender.dataset.shard import ShardWriter
from synthrender.limits import FORMATS, SPLITS

NAMES = ["nose", "eyeL", "eyeR"]


def stored(folder, ids, split="train", names=NAMES, frames=1, views=1, recipe="toy", pairs=(), **labels):
    """`ids` are each clip's individuals. Each of `labels` has a value for every sample."""
    count, slots, edges = len(ids) * frames * views, max(map(len, ids)), [[0, 1]]
    about = (recipe, {"frames": frames, "fps": 25}, 0, split, [8, 8], "draft", ["mask"] * ("mask" in labels), {})
    manifest = Manifest(*about, "cycles", count, count, names, edges, [*range(len(names))], [], [], [*map(list, pairs)])
    manifest.write(folder, replace=True)
    shard = ShardWriter(manifest, {})
    for index in range(count):
        clip, frame, view = np.unravel_index(index, (len(ids), frames, views))
        subjects = np.array([*ids[clip], *[-1] * (slots - len(ids[clip]))])
        sample = {"index": index, "clip": clip, "frame": frame, "view": view, "subject_id": subjects, "params": "{}"}
        sample |= {
            "images": np.full((8, 8, 3), index, np.uint8),
            "landmarks": np.full((slots, len(names), 2), (2.5, 4), np.float32),
            "visibility": np.outer(subjects >= 0, [2] * len(names)).astype(np.uint8),
            "occluder": np.zeros((slots, len(names)), np.uint8),
            "bbox": np.where(subjects[:, None] >= 0, [1, 2, 5, 4], np.nan),
        }
        shard.add(sample | {name: np.array(values[index], np.uint8) for name, values in labels.items()})
    shard.save(folder)
    return folder


def singles(folder, count, split="train", **options):
    return stored(folder, [[SPLITS.index(split) * 1000 + each] for each in range(count)], split, **options)


def files(folder):
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("[!.]*") if path.is_file()}
    return {name: path.read_bytes() for name, path in found.items()}


def data_yaml(folder):
    return yaml.safe_load((folder / "data.yaml").read_bytes())


def annotations(folder):
    return json.loads((folder / "annotations.json").read_bytes())


def swaps(folder):
    info = runpy.run_path(str(folder / "metainfo.py"))["dataset_info"]
    return {each["name"]: each["swap"] for each in info["keypoint_info"].values()}


def indices(folder):
    return sorted(int(path.stem) for path in folder.iterdir())


@pytest.mark.parametrize("first", FORMATS)
def test_overwriting_leaves_nothing_stale_and_all_of_the_users(first, tmp_path):
    large, small, out = singles(tmp_path / "large", 12), singles(tmp_path / "small", 3), tmp_path / "out"
    mine = ["images/train/mine.png", "labels/test/1.txt", "labeled-data/train/CollectedData_ann.csv"]
    for name in mine:
        (out / name).parent.mkdir(parents=True)
        (out / name).write_text("mine")
    for second in FORMATS:
        synthrender.export(large, out, first, overwrite=True)
        synthrender.export(small, out, second, overwrite=True)
        synthrender.export(small, tmp_path / second, second)
        assert files(out).keys() == {*files(tmp_path / second), *mine}


def test_the_dataset_survives_inside_its_own_export(tmp_path):
    before = files(dataset := singles(tmp_path / "images", 3))
    for format in ("coco", "yolo", "coco"):
        synthrender.export(dataset, tmp_path, format, overwrite=True)
    assert before.items() <= files(dataset).items()


def test_another_split_stays_and_is_listed(tmp_path, capsys):
    train, val, test = (singles(tmp_path / split, 4, split) for split in SPLITS)
    for each in (val, train, test):
        synthrender.export(each, tmp_path / "apart", "yolo", overwrite=True)
    synthrender.export([train, val, test], tmp_path / "together", "yolo")
    assert files(tmp_path / "apart") == files(tmp_path / "together")
    assert "Keeping the earlier export's train, val" in capsys.readouterr().err

    synthrender.export([train, val], tmp_path / "coco")
    synthrender.export(train, tmp_path / "coco", overwrite=True)
    assert sorted(path.name for path in tmp_path.glob("coco/*.json")) == ["annotations.json", "annotations_val.json"]
    assert indices(tmp_path / "coco/images/val") == [0, 1, 2, 3] and not (tmp_path / "coco/images/train").exists()

    synthrender.export(singles(tmp_path / "other", 2, "val", names=NAMES[1:]), tmp_path / "apart", "yolo", None, True)
    assert [path.name for path in tmp_path.glob("apart/labels/*")] == ["val"]


def test_a_val_set_replaces_what_was_set_aside(tmp_path):
    synthrender.export(singles(tmp_path / "train", 20), out := tmp_path / "out", "yolo")
    synthrender.export(singles(tmp_path / "val", 1, "val"), out, "yolo", overwrite=True)
    assert indices(out / "labels/val") == [0] and len(indices(out / "labels/train")) == 18


def test_a_refusal_comes_before_any_picture(tmp_path, monkeypatch):
    synthrender.export(dataset := singles(tmp_path / "set", 2), out := tmp_path / "out", "deeplabcut")
    (out / "labeled-data/train/CollectedData_synthrender.h5").write_text("what DeepLabCut made of the earlier table")
    monkeypatch.delattr("synthrender.dataset.exports.source._write_png")
    with pytest.raises(SynthrenderError, match=r"synthrender\.h5 is in the way"):
        synthrender.export(dataset, out, "deeplabcut", overwrite=True)


def test_yolo_sets_a_tenth_of_the_individuals_aside(tmp_path, capsys):
    # Each meets a companion in one clip and is alone in others, and a second dataset shows the same ones again.
    companions = [[each, 100 + each] for each in range(20)]
    first = stored(tmp_path / "first", companions + [[each] for each in range(20)], frames=2, views=2)
    second = stored(tmp_path / "second", [[119 - each] for each in range(20)])
    synthrender.export([first, second], out := tmp_path / "out", "yolo")
    assert "4 of the 40 individuals" in capsys.readouterr().err
    assert [data_yaml(out)[split] for split in ("train", "val")] == [
        ["images/train", "images/train2"],
        ["images/val", "images/val2"],
    ]
    seen = {"train": set(), "val": set()}
    for suffix, dataset in (("", synthrender.open(first)), ("2", synthrender.open(second))):
        parts = {split: indices(out / f"images/{split}{suffix}") for split in seen}
        assert sorted(parts["train"] + parts["val"]) == list(range(len(dataset)))
        for split, part in parts.items():
            assert indices(out / f"labels/{split}{suffix}") == part
            seen[split] |= {*dataset.column("subject_id")[part].ravel()} - {-1}
    assert len(seen["val"]) == 4 and not seen["val"] & seen["train"]


@pytest.mark.parametrize(
    ("split", "expected"),
    [
        ("train", {"train": "images/train", "val": "images/val"}),
        ("val", {"train": None, "val": "images/val"}),
        ("test", {"train": None, "val": None, "test": "images/test"}),
    ],
)
def test_yolo_never_lists_a_folder_twice(split, expected, tmp_path):
    synthrender.export(singles(tmp_path / "set", 2, split), tmp_path / "out", "yolo")
    assert {key: value for key, value in data_yaml(tmp_path / "out").items() if key in SPLITS} == expected


@pytest.mark.parametrize("ids", [[[0], [0]], [[0, 1], [1, 2]]])
def test_individuals_that_cannot_be_parted_give_no_val(ids, tmp_path):
    with pytest.warns(UserWarning, match="no individual could be set aside"):
        synthrender.export(stored(tmp_path / "set", ids), tmp_path / "out", "yolo")
    assert data_yaml(tmp_path / "out")["val"] is None


def test_splits_that_would_mix_are_named(tmp_path):
    train, val = stored(tmp_path / "train", [[0], [1]]), stored(tmp_path / "val", [[1], [2]], "val")
    with pytest.warns(UserWarning, match="share 1 of their individuals"):
        synthrender.export([train, val], tmp_path / "coco")
    with pytest.warns(UserWarning, match="draws its own split"):
        synthrender.export([train, singles(tmp_path / "test", 1, "test")], tmp_path / "dlc", "deeplabcut")


def test_wholly_hidden_subjects_are_no_objects(tmp_path, capsys):
    # Partly seen, behind a wall, under her clothes, turned away, and with no landmark in the picture.
    labels = {
        "visibility": [[[2, 1, 0]], [[1, 1, 1]], [[1, 1, 1]], [[1, 1, 0]], [[0, 0, 0]]],
        "occluder": [[[0, 4, 0]], [[4, 1, 4]], [[2, 1, 4]], [[1, 1, 0]], [[0, 0, 0]]],
    }
    plain = singles(tmp_path / "plain", 5, "val", **labels)
    masked = singles(tmp_path / "masked", 5, "val", mask=[np.eye(8) * each for each in (0, 1, 0, 0, 1)], **labels)
    for dataset, shown in ((plain, [0, 2, 3]), (masked, [0, 1, 4])):
        for format in ("coco", "yolo", "sleap"):
            synthrender.export(dataset, dataset / format, format)
        coco, labels = annotations(dataset / "coco"), sleap_io.load_slp(str(dataset / "sleap/labels.slp"))
        assert [each["image_id"] - 1 for each in coco["annotations"]] == shown and len(coco["images"]) == 5
        assert sorted(int(path.stem) for path in dataset.glob("yolo/labels/val/*") if path.read_text()) == shown
        assert [frame.frame_idx for frame in labels if frame.instances] == shown
    assert capsys.readouterr().err.count("nothing of them shows: 2") == 6


def test_coco_keypoints_are_pixel_indices_and_boxes_are_not(tmp_path):
    synthrender.export(singles(tmp_path / "set", 1, visibility=[[[2, 1, 0]]]), tmp_path / "out")
    coco = annotations(tmp_path / "out")
    assert coco["annotations"][0]["keypoints"] == [2, 3.5, 2, 2, 3.5, 1, 0, 0, 0]
    assert coco["annotations"][0]["bbox"] == [1, 2, 5, 4]
    assert coco["info"]["synthrender"] == synthrender.__version__ and "videos" not in coco


def test_each_view_of_a_clip_is_a_video_and_each_individual_a_track(tmp_path):
    dataset = stored(tmp_path / "set", [[7, 8], [8], [9, 9]], frames=2, views=2)
    for format in ("coco", "sleap"):
        synthrender.export(dataset, tmp_path / format, format)
    coco, labels = annotations(tmp_path / "coco"), sleap_io.load_slp(str(tmp_path / "sleap/labels.slp"))
    assert [video["name"] for video in coco["videos"]] == [f"clip{c}_view{v}" for c in range(3) for v in range(2)]
    assert [image["video_id"] for image in coco["images"]] == [1, 2, 1, 2, 3, 4, 3, 4, 5, 6, 5, 6]
    tracks = [each["track_id"] for each in coco["annotations"]]
    assert tracks == [1, 2] * 4 + [2] * 4 + [3, 4] * 4
    assert [labels.tracks.index(each.track) + 1 for frame in labels for each in frame] == tracks
    assert [frame.image[0, 0, 0] for frame in labels.find(labels.videos[3])] == [5, 7]


@pytest.mark.parametrize(("names", "sure"), [(["p1", "p2", "p3"], []), ([*NAMES, "left_ear"], [{"eyeL", "eyeR"}])])
def test_doubtful_sides_are_never_mirrored(names, sure, tmp_path):
    dataset = singles(tmp_path / "set", 2, names=names)
    for format in ("yolo", "coco", "sleap"):
        with pytest.warns(UserWarning, match="--pair LEFT:RIGHT"):
            synthrender.export(dataset, tmp_path / format, format)
    assert "flip_idx" not in data_yaml(tmp_path / "yolo")
    assert {name for name, swap in swaps(tmp_path / "coco").items() if swap} == set().union(*sure)
    symmetries = sleap_io.load_slp(str(tmp_path / "sleap/labels.slp")).skeleton.symmetry_names
    assert [set(each) for each in symmetries] == sure


def test_stated_pairs_are_shown_and_overrule_the_recipes(tmp_path):
    names = [*NAMES, "rig:near", "rig:far", "a", "b", "c"]
    dataset = singles(tmp_path / "set", 2, names=names, pairs=[("a", "b"), ("rig:near", "c")])
    result = run("export", dataset, "--format", "yolo", "-o", tmp_path / "yolo", "--pair", "rig:near:rig:far")
    assert "eyeL/eyeR, rig:near/rig:far, a/b" in result.stderr
    assert data_yaml(tmp_path / "yolo")["flip_idx"] == [0, 2, 1, 4, 3, 6, 5, 7]
    synthrender.export(dataset, tmp_path / "coco", pairs=[("a", "c")])
    assert [swaps(tmp_path / "coco")[name] for name in ("a", "b", "c", "eyeL")] == ["c", "", "a", "eyeR"]
    assert_refused(run("export", dataset, "-o", tmp_path / "no", "--pair", "a:ear"), "unknown landmark 'ear'")
    with pytest.raises(SynthrenderError, match="LEFT:RIGHT"):
        synthrender.export(dataset, tmp_path / "no", pairs=["a"])


@pytest.mark.filterwarnings("ignore:.*--pair")
def test_names_stay_text_in_any_locale(tmp_path):
    names = ["=1+1", "'=1+1", "@x", "-1", "🐕 museau é", "yes", "1e3", 'a: "b", #c', "{{fileDirname}}\\"]
    dataset = singles(tmp_path / "set", 2, names=names, recipe="chien 🐕")
    for format in ("coco", "yolo", "sleap"):
        synthrender.export(dataset, tmp_path / format, format)
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run("export", dataset, "--format", "deeplabcut", "-o", tmp_path / "dlc", env=ascii_only).returncode == 0

    assert annotations(tmp_path / "coco")["categories"][0]["keypoints"] == [*swaps(tmp_path / "coco")] == names
    assert "{{" not in (tmp_path / "coco/metainfo.py").read_text()
    assert (data_yaml(tmp_path / "yolo")["kpt_names"], data_yaml(tmp_path / "yolo")["names"]) == (
        {0: names},
        {0: "chien 🐕"},
    )
    assert sleap_io.load_slp(str(tmp_path / "sleap/labels.slp")).skeleton.node_names == names
    config = (tmp_path / "dlc/config.yaml").read_text("ascii")
    with (tmp_path / "dlc/labeled-data/train/CollectedData_synthrender.csv").open(encoding="utf-8") as table:
        header = list(csv.reader(table))[1][1::2]
    assert header == yaml.safe_load(config)["bodyparts"] == [f"'{name}" for name in names[:4]] + names[4:]
    assert '"1e3"' in config


def test_deeplabcut_gets_a_whole_project(tmp_path):
    synthrender.export(singles(tmp_path / "set", 2), out := tmp_path / "out", "deeplabcut")
    config = yaml.safe_load((out / "config.yaml").read_bytes())
    assert config["video_sets"] == {"videos/train.avi": {"crop": "0, 8, 0, 8"}} and (out / "videos").is_dir()
    assert (config["iteration"], config["TrainingFraction"], config["project_path"]) == (0, [0.95], str(out))
    with pytest.raises(SynthrenderError, match="misreads"):
        synthrender.export(singles(tmp_path / "odd", 1, names=["individuals", "b"]), tmp_path / "no", "deeplabcut")
