"""The render command and function: determinism, resuming and bad input."""

import json
import os
import re
import subprocess
import sys

import h5py
import pytest
from conftest import DOGS
from helpers import assert_refused, assert_same_samples, contents, run

import synthrender
from synthrender.jobs.job import Job


def test_a_shard_is_as_documented_and_plain_h5py_reads_it(dogs):
    assert sorted(contents(dogs)) == [
        "000000000-000000003.h5",
        "000000004-000000007.h5",
        "000000008-000000009.h5",
        "manifest.json",
    ]
    with h5py.File(dogs / "000000004-000000007.h5") as shard:
        assert {
            name: (data.shape[1:], data.dtype.name) for name, data in shard.items() if name not in ("params", "bodies")
        } == {
            **dict.fromkeys(["index", "clip", "frame", "view"], ((), "int64")),
            "images": ((48, 48, 3), "uint8"),
            "landmarks": ((1, 25, 2), "float32"),
            "landmarks_3d": ((1, 25, 3), "float32"),
            "visibility": ((1, 25), "uint8"),
            "occluder": ((1, 25), "uint8"),
            "bbox": ((1, 4), "float32"),
            "intrinsics": ((3, 3), "float64"),
            "extrinsics": ((4, 4), "float64"),
            "subject_id": ((1,), "int64"),
            "joints_3d": ((1, len(shard.attrs["joint_names"]), 3), "float32"),
            "mask": ((48, 48), "uint8"),
            "depth": ((48, 48), "float32"),
            "normal": ((48, 48, 3), "float32"),
        }
        assert all(data.fletcher32 and len(data) == 4 for data in shard.values())
        assert shard["images"].chunks == (1, 48, 48, 3)
        assert list(shard["index"]) == [4, 5, 6, 7]
        assert "breed" in json.loads(shard["params"][0])["subjects"][0]
        assert [shard.attrs[name] for name in ("format_version", "recipe", "seed", "split")] == [1, "sydog", 3, "train"]
        assert list(shard.attrs["landmark_names"][[0, 23, 24]]) == ["left_front_paw", "throat", "mid_back"]
        assert "blender" in json.loads(shard.attrs["versions"])


def test_samples_do_not_depend_on_workers_parts_or_what_came_before(dogs, tmp_path):
    choices = {"seed": 3, "size": 48, "quality": "draft", "shard_size": 3}
    synthrender.render("sydog", tmp_path, 10, workers=1, part="1/2", **choices)
    with pytest.warns(UserWarning, match="incomplete: 6 of 10"):
        assert [sample.index for sample in synthrender.open(tmp_path)] == [3, 4, 5, 9]
    assert_same_samples(synthrender.render("sydog", tmp_path, 10, workers=3, **choices), synthrender.open(dogs))
    assert len({sample.image.tobytes() for sample in synthrender.open(dogs)}) == 10


def test_seeds_and_splits_differ_and_share_no_individual():
    ids, numbers = [], []
    for seed, split, count in ((0, "train", 24_000), (0, "val", 4000), (0, "test", 4000), (1, "train", 24_000)):
        job = Job.checked("sydog", seed=seed, split=split)
        assert job.recipe.splits[split].count == count
        ids.append({job.draw(index).subject_id for index in range(300)})
        numbers += [job.draw(index).random() for index in range(50)]
    assert len(set.union(*ids[:3])) == 900 and len(set(numbers)) == 200
    assert job.draw(24_000).subject_id not in {job.draw(index).subject_id for index in range(0, 24_000, 7)} | ids[0]


def test_running_again_finishes_and_extends_without_touching_what_is_stored(dogs, copy):
    (copy / "000000004-000000007.h5").unlink()
    assert_refused(run("verify", copy), "incomplete", "4-7")
    kept = {name: content for name, content in contents(copy).items() if name.endswith(".h5")}
    result = run(*DOGS, "-n", 13, "-o", copy)
    assert result.stdout == f"{copy}: 13 of 13 samples, by cycles\n"
    assert "Rendering with Cycles on the CPU" in result.stderr
    assert re.search(r"7/7 \[[\d:]+<[\d:]+, +[\d.]+(image/s|s/image)", result.stderr)
    assert all("image" in line or "Rendering" in line for line in result.stderr.splitlines() if line), "no chatter"
    assert kept.items() <= contents(copy).items()
    assert_same_samples(synthrender.open(copy)[:10], synthrender.open(dogs))
    assert run("verify", copy).returncode == 0
    before = contents(copy)
    assert run(*DOGS, "-n", 13, "-o", copy).returncode == 0
    assert contents(copy) == before


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sycat"], ["unknown recipe", "sydog", "synhuman"]),
        (["sydog", "--set", "colour=red"], ["unknown option", "color", "breed"]),
        (["sydog", "--set", "breed=cat"], ["unknown breed", "beagle"]),
        (["sydog", "--set", "fov=80,20"], ["fov", "LOW,HIGH"]),
        (["sydog", "--set", "fov=inf"], ["fov", "from 5 to 140"]),
        (["sydog", "--set", "fov"], ["NAME=VALUE"]),
        (["sydog", "-n", "0"], ["count", "100,000,000"]),
        (["sydog", "-n", "1000000000000"], ["count", "100,000,000"]),
        (["sydog", "-n", "many"], ["many"]),
        (["sydog", "--size", "100000"], ["size", "4,096"]),
        (["sydog", "--seed", "-1"], ["seed"]),
        (["sydog", "--workers", "0"], ["workers"]),
        (["sydog", "--shard-size", "99999999"], ["shard size"]),
        (["sydog", "--layers", "mask,albedo"], ["unknown layer", "normal"]),
        (["sydog", "--engine", "unity"], ["unknown engine", "eevee"]),
        (["sydog", "--timeout", "nan"], ["timeout", "not nan"]),
        (["sydog", "--part", "2/2"], ["part", "0 to 1"]),
    ],
)
def test_bad_input_is_refused_in_one_line(arguments, words, tmp_path):
    result = run("render", *arguments, "-o", tmp_path / "set")
    assert_refused(result, *words)
    assert len(result.stderr.splitlines()) == 1
    assert not (tmp_path / "set").exists()


def test_settings_are_read_as_people_type_them():
    clean = Job.checked("sydog", {"breed": "german_shepherd,pug", "fov": "30,40", "collar": 1})
    typed = Job.checked("SyDog", {"Breed": " Pug, German Shepherd", "FOV": "30 .. 40", "collar": "Yes"})
    assert typed.identity() == clean.identity()


def test_an_unwritable_folder(tmp_path):
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file", tmp_path / "file" / "set", "/proc/synthrender"):
        assert_refused(run(*DOGS, "-n", 1, "-o", folder), "cannot write", str(folder))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (["--seed", "4"], "seed is 3 there, not 4"),
        (["--set", "fov=30"], "fov is"),
        (["--engine", "eevee"], "engine is cycles there, not eevee"),
        (["--split", "val"], "split is train"),
        (["--size", "64"], "size is"),
        (["--layers", "mask"], "layers is"),
    ],
)
def test_a_folder_with_a_different_dataset_is_left_alone(copy, change, words):
    before = contents(copy)
    assert_refused(run(*DOGS, "-n", 20, "-o", copy, *change), "different dataset", words)
    assert contents(copy) == before


def test_a_folder_of_other_shards_is_left_alone(copy):
    (copy / "manifest.json").unlink()
    assert_refused(run(*DOGS, "-n", 1, "-o", copy), "no manifest.json")


def test_a_cut_off_shard_is_refused_everywhere_until_repaired(dogs, copy, tmp_path):
    os.truncate(copy / "000000004-000000007.h5", 30_000)
    before = contents(copy)
    for arguments in (
        (*DOGS, "-n", 12, "-o", copy),
        ("verify", copy),
        ("info", copy),
        ("preview", copy, "-o", tmp_path / "sheet.png"),
        ("export", copy, "-o", tmp_path / "coco"),
    ):
        assert_refused(run(*arguments), "000000004-000000007.h5 is cut off")
    assert contents(copy) == before
    assert run(*DOGS, "-n", 10, "-o", copy, "--repair").returncode == 0
    assert_same_samples(synthrender.open(copy), synthrender.open(dogs))


def test_a_script_needs_no_main_guard_and_a_process_pool_may_render(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import multiprocessing, sys, synthrender\n"
        "def make(seed):\n"
        "    return len(synthrender.render('sydog', f'sét {seed}', count=1, seed=seed, size=16, progress=False))\n"
        "print(make(0), multiprocessing.get_context('fork').Pool(2).map(make, [1, 2]), 'bpy' in sys.modules)\n"
    )
    result = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("1 [1, 1] False\n", "")
