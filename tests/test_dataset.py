"""Reading, checking, describing and exporting a dataset."""

import io
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys

import av
import h5py
import numpy as np
import psutil
import pytest
from helpers import ROOT, assert_refused, assert_same_samples, contents, run
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import synthrender
from synthrender.dataset.spans import cut, gaps
from synthrender.dataset.verify import verify


def total(dataset):
    return sum(int(sample.image.sum()) for sample in dataset)


def test_a_dataset_is_a_sequence(dogs):
    dataset = synthrender.open(dogs)
    assert [sample.index for sample in dataset] == list(range(10))
    assert dataset[-1].index == dataset[np.int64(9)].index == dataset[7:][2].index == 9
    assert (dataset[0].image.shape, dataset[0].landmarks.shape, dataset[0].visibility.shape) == (
        (48, 48, 3),
        (1, 25, 2),
        (1, 25),
    )
    with pytest.raises(IndexError):
        dataset[10]
    assert_same_samples(pickle.loads(pickle.dumps(dataset[:3])), dataset[:3])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_loader_processes_can_share_an_open_dataset(dogs, method):
    dataset = synthrender.open(dogs)
    expected = total(dataset)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(total, [dataset] * 4) == [expected] * 4


def test_forked_loaders_read_their_own_samples_from_a_folder_opened_twice(dogs):
    code = (
        "import os, random, sys, synthrender\n"
        "sets = [synthrender.open(sys.argv[1]) for _ in range(2)]\n"
        "right = [[sample.image.tobytes() for sample in each] for each in sets][0]\n"
        "child = os.fork()\n"
        "for place in random.choices(range(10), k=5000):\n"
        "    assert random.choice(sets)[place].image.tobytes() == right[place]\n"
        "sys.exit(child and os.waitstatus_to_exitcode(os.wait()[1]))"
    )
    subprocess.run([sys.executable, "-c", code, dogs], check=True)


def test_reading_keeps_no_file_open_and_lets_plain_h5py_in(dogs, tmp_path):
    folder = shutil.copytree(dogs, tmp_path / "chiens d'été 犬")
    before, dataset = psutil.Process().open_files(), synthrender.open(folder)
    assert total(dataset) and psutil.Process().open_files() == before
    with h5py.File(folder / "000000000-000000003.h5") as shard:
        np.testing.assert_array_equal(shard["images"][1], synthrender.open(folder)[1].image)


def test_a_shard_that_is_replaced_while_open_is_checked_again(copy):
    dataset, path = synthrender.open(copy), copy / "000000000-000000003.h5"
    image = dataset[1].image
    os.utime(path, (0, 0))
    np.testing.assert_array_equal(dataset[1].image, image)
    shutil.copy(copy / "000000004-000000007.h5", path)
    with pytest.raises(synthrender.SynthrenderError, match="other samples"):
        assert dataset[1].image is None


@pytest.mark.parametrize(("count", "step"), [(None, 1), (5, 1), (7, 3), (99, 9), (1, 2)])
def test_a_column_equals_its_samples(dogs, count, step):
    dataset = synthrender.open(dogs)
    assert dataset.column("index", count, step).tolist() == list(range(10))[:count:step]


def test_reading_imports_neither_blender_nor_scipy(dogs):
    code = f"import sys, synthrender as s; s.open({str(dogs)!r})[0].image; print({{'bpy', 'scipy'}} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_verify_finds_a_flipped_byte_anywhere(copy):
    path = copy / "000000008-000000009.h5"
    sound = path.read_bytes()
    for place in [0, 25, 300, 512, len(sound) - 1, *np.random.default_rng(0).integers(len(sound), size=40)]:
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 1]) + sound[place + 1 :])
        with pytest.raises(synthrender.SynthrenderError, match=path.name):
            verify(copy)


def test_verify_finds_a_shard_under_another_name(copy):
    shutil.copy(copy / "000000000-000000003.h5", copy / "000000004-000000007.h5")
    assert_refused(run("verify", copy), "other samples than its name says")


@pytest.mark.parametrize("seed", range(20))
def test_planning_covers_exactly_what_is_missing(seed):
    rng = np.random.default_rng(seed)
    stored = [range(start, start + rng.integers(1, 15)) for start in sorted(rng.integers(0, 120, 6))]
    planned = list(cut(gaps(stored, 100), 8))
    assert [index for span in planned for index in span] == sorted(set(range(100)).difference(*stored))
    assert all(span[0] // 8 == span[-1] // 8 for span in planned)


def test_info_options_and_doctor(dogs, tmp_path):
    assert all(
        words in run("info", dogs).stdout for words in ("10 of 10", "48x48", "breed", "pose", "azimuth", "visible")
    )
    assert all(
        words in run("options", "sydog").stdout for words in ("fov=18,55", "field of view", "leg_length=auto", "paper")
    )
    assert "clothed=0.5" in run("options", "synhuman").stdout
    doctor = run("doctor")
    assert doctor.returncode == 0 and all(words in doctor.stdout for words in ("blender", "eevee        works", "auto"))
    assert_refused(run("info", tmp_path), "not a synthrender dataset")
    assert_refused(run("blend", dogs, 10, "-o", tmp_path / "x.blend"), "from 0 to 9")


def test_preview_draws_landmarks_where_they_are(dogs, tmp_path):
    for name, flag in (("marked.PNG", "--labels"), ("plain.png", "--no-labels")):
        assert run("preview", dogs, "-o", tmp_path / name, "--tile", 192, flag).returncode == 0
    marked, plain = (np.asarray(Image.open(tmp_path / name)) for name in ("marked.PNG", "plain.png"))
    assert marked.shape == (3 * 192, 4 * 192, 3)
    sample = synthrender.open(dogs)[0]
    x, y = (sample.landmarks[0, sample.visibility[0] == 2] * 4).astype(int).T
    assert (marked[y, x] != plain[y, x]).any(axis=1).all()
    assert (marked != plain).any(axis=2).mean() < 0.2


def test_preview_writes_a_clip_as_an_animation(tmp_path):
    clips = synthrender.render(
        "sydog", tmp_path / "set", 5, size=32, quality="draft", settings={"frames": 4, "pose": "trot"}
    )
    assert [(sample.clip, sample.frame) for sample in clips] == [(0, 0), (0, 1), (0, 2), (0, 3), (1, 0)]
    assert run("preview", tmp_path / "set", "-o", tmp_path / "clip.gif").returncode == 0
    assert Image.open(tmp_path / "clip.gif").n_frames == 4
    assert run("preview", tmp_path / "set", "-o", tmp_path / "clip.MP4", "--no-labels", "--tile", 32).returncode == 0
    with av.open(tmp_path / "clip.MP4") as video:
        frames = list(video.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx([0, 0.04, 0.08, 0.12])
    assert abs(frames[3].to_ndarray(format="rgb24") - clips[3].image.astype(int)).mean() < 8


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pycocotools_reads_and_scores_the_export(dogs, tmp_path):
    assert run("export", dogs, "--format", "coco", "-o", tmp_path).returncode == 0
    coco, dataset = COCO(tmp_path / "annotations.json"), synthrender.open(dogs)
    assert coco.cats[1]["keypoints"] == dataset.landmark_names
    assert (np.array(coco.cats[1]["skeleton"]) - 1).tolist() == dataset.edges
    for sample, annotation in zip(dataset, coco.anns.values(), strict=True):
        np.testing.assert_array_equal(
            Image.open(tmp_path / "images" / coco.imgs[annotation["image_id"]]["file_name"]), sample.image
        )
        keypoints = np.reshape(annotation["keypoints"], (-1, 3))
        np.testing.assert_array_equal(keypoints[:, 2], sample.visibility[0])
        np.testing.assert_allclose(keypoints[:, :2], (sample.landmarks[0] - 0.5) * (keypoints[:, 2:] > 0), atol=1e-3)
        np.testing.assert_array_equal(coco.annToMask(annotation), sample.mask)
    perfect = [
        {key: a[key] for key in ("image_id", "category_id", "keypoints")} | {"score": 1} for a in coco.anns.values()
    ]
    scoring = COCOeval(coco, coco.loadRes(perfect), "keypoints")
    scoring.params.kpt_oks_sigmas = np.full(25, 0.05)
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1)


def test_an_export_overwrites_only_when_told_to(dogs, tmp_path):
    (tmp_path / "annotations.json").write_text("mine")
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    assert_refused(run("export", dogs, "-o", tmp_path), "not empty")
    assert_refused(run("export", dogs, "-o", tmp_path, "--format", "voc"), "unknown format", "coco")
    assert_refused(run("export", dogs, "-o", tmp_path, "--overwrite"), "annotations.json is in the way")
    assert contents(tmp_path) == before
    (tmp_path / "annotations.json").unlink()
    assert run("export", dogs, "-o", tmp_path, "--overwrite").returncode == 0
    assert (tmp_path / "notes.txt").read_text() == "mine" and len(COCO(tmp_path / "annotations.json").imgs) == 10


def test_a_loader_collates_samples_by_itself(dogs):
    torch = pytest.importorskip("torch")
    dataset = synthrender.open(dogs)
    first, last = torch.utils.data.DataLoader(dataset, batch_size=8, num_workers=1)
    assert first["image"].shape == (8, 48, 48, 3) and first.landmarks.shape == (8, 1, 25, 2)
    assert last.index.tolist() == [8, 9] and torch.equal(last.mask[1], torch.tensor(dataset[9].mask))
    assert last.params[1] == dataset[9].params and last.bodies[1] == dataset[9].bodies
    old = synthrender.open(ROOT / "tests/data/format1")
    assert next(iter(torch.utils.data.DataLoader(old, batch_size=3))).params[2] == old[2].params


def test_a_notebook_shows_a_sample_and_a_dataset(dogs, tmp_path):
    dataset = synthrender.open(shutil.copytree(dogs, tmp_path / "<b>"))
    assert dataset.joint_names[0] == "chest" and len(dataset.joint_names) == dataset[0].joints_3d.shape[1]
    shown = np.asarray(Image.open(io.BytesIO(pickle.loads(pickle.dumps(dataset[0]))._repr_png_())))
    assert shown.shape == (256, 256, 3) and (shown == (0xFF, 0x8C, 0x1A)).all(axis=2).any()
    page = dataset._repr_html_()
    assert "10 sydog samples" in page and "&lt;b&gt;" in page and "<b>" not in page and "data:image/jpeg" in page
