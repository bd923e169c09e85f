"""Custom recipes, the examples, and rendering to memory."""

import itertools
import re
import subprocess
import sys

import numpy as np
import psutil
import pytest
from helpers import ROOT, assert_refused, assert_same_samples, run

import synthrender
from synthrender import SynthrenderError, kit

EXAMPLES = ROOT / "examples"


def test_the_docs_recipe_is_the_example_and_runs_as_a_script(tmp_path):
    text = (EXAMPLES / "hello.py").read_text()
    assert text in (ROOT / "docs/recipes.md").read_text() and len(text.splitlines()) <= 20
    subprocess.run(
        [sys.executable, EXAMPLES / "hello.py", "-o", tmp_path, "-n", "2", "--size", "64", "--set", "distance=1.5"],
        check=True,
    )
    sample = synthrender.open(tmp_path)[1]
    assert sample.image.shape == (48, 64, 3)
    assert (sample.params["distance"], sample.params["subjects"][0]["breed"]) == (1.5, "beagle")


def test_the_gait_labs_views_triangulate(tmp_path):
    samples = synthrender.render(EXAMPLES / "gait_lab.py", tmp_path, 6, size=64, quality="draft", layers="joints")
    assert [(sample.frame, sample.view) for sample in samples] == list(itertools.product(range(2), range(3)))
    assert all((sample.visibility > 0).all() for sample in samples)
    for point in range(25):
        rows = [sample.intrinsics @ sample.extrinsics[:3] for sample in samples[:3]]
        rows = np.vstack([np.outer(sample.landmarks[0, point], row[2]) - row[:2] for sample, row in zip(samples, rows)])
        assert np.linalg.svd(rows)[1][-1] < 1e-3
    assert not np.allclose(samples[0].joints_3d, samples[3].joints_3d)


def test_a_lame_dog_spares_its_leg():
    recipe = kit.recipe(kit.DOG_OPTIONS, defaults={"frames": 90, "fps": 90, "pose": "trot", "fur": 0}, size=16)(
        lambda draw: None
    )
    clip = [
        kit.dog(recipe.draw(frame, recipe.settings({})), lameness=1, lame_leg="left_fore", breed="boxer")
        for frame in range(90)
    ]
    toes = np.array([dog.joints[[dog.rig.bone(f"{side}_front_toes") for side in ("left", "right")]] for dog in clip])
    sore, sound = (np.linalg.norm(np.diff(toes, axis=0), axis=2) < 0.001).mean(axis=0)
    assert sore < 0.85 * sound


def test_before_and_after_differ_in_the_breasts_alone(tmp_path):
    before, after = synthrender.render(EXAMPLES / "before_and_after.py", tmp_path, 2, size=48, quality="draft")
    assert before.subject_id == after.subject_id
    np.testing.assert_array_equal(before.extrinsics, after.extrinsics)
    moved = dict(
        zip(
            synthrender.open(tmp_path).landmark_names,
            np.linalg.norm(before.landmarks_3d - after.landmarks_3d, axis=2)[0],
        )
    )
    assert moved["left_nipple"] > 0.04 and max(moved["umbilicus"], moved["sternal_notch"], moved["nape"]) < 0.001


def test_what_a_hook_adds_hides_landmarks_and_is_gone_afterwards(tmp_path):
    samples = synthrender.render(EXAMPLES / "hook.py", tmp_path, 2, size=64, workers=1, layers="mask")
    assert all((sample.occluder == 4).any() for sample in samples)
    assert_same_samples([synthrender.sample(EXAMPLES / "hook.py", 1, size=64, layers="mask")], samples[1:])


def test_a_hook_may_not_move_the_camera_or_join_a_human():
    def scene(draw, subject):
        def hook(scene):
            scene.camera.location.z += 0.1

        return kit.Scene(
            [subject], kit.Camera.looking_at((2, 0, 1), (0, 0, 1), size=draw.size), kit.hdri("city"), hook=hook
        )

    with pytest.raises(SynthrenderError, match="would make the labels wrong"):
        synthrender.sample(kit.recipe(size=16)(lambda draw: scene(draw, kit.dog(draw))))
    with pytest.raises(SynthrenderError, match="adults only"):
        synthrender.sample(kit.recipe(size=16)(lambda draw: scene(draw, kit.human(draw, clothed=1))))
    with pytest.raises(SynthrenderError, match="from 22 to 90"):
        synthrender.sample(kit.recipe(size=16)(lambda draw: scene(draw, kit.human(draw, age=15))))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("    return 1 / 0", ["line 4", "ZeroDivisionError"]),
        ("    return kit.dog(draw, bred='pug')", ["line 4", "unknown option 'bred'", "breed"]),
        ("    return kit.Scene(kit.dog(draw), None, None)", ["line 4", "flat list"]),
        ("    return (", ["line 4", "SyntaxError"]),
        ("    pass", ["returned NoneType"]),
    ],
)
def test_an_error_points_at_the_users_line(body, words, tmp_path):
    (tmp_path / "mine.py").write_text(f"from synthrender import kit\n@kit.recipe()\ndef mine(draw):\n{body}\n")
    assert_refused(run("render", tmp_path / "mine.py", "-o", tmp_path / "set"), *words)
    assert not (tmp_path / "set").exists()


def test_one_subjects_options_are_not_taken_for_anothers():
    with pytest.raises(SynthrenderError, match="option pose that is not this subject's"):
        synthrender.sample(kit.recipe(kit.HUMAN_OPTIONS, size=16)(lambda draw: kit.dog(draw)))


def test_a_recipe_saved_on_windows_is_the_same_recipe(tmp_path):
    from synthrender.jobs.job import Job

    (tmp_path / "hello.py").write_text((EXAMPLES / "hello.py").read_text(), "utf-8-sig", newline="\r\n")
    assert Job.checked(tmp_path / "hello.py").identity() == Job.checked(EXAMPLES / "hello.py").identity()


def test_a_recipe_typed_at_a_prompt_renders_with_workers(tmp_path):
    code = re.sub(r"if __name__.*", "", (EXAMPLES / "hello.py").read_text(), flags=re.S)
    code += f"import synthrender\nprint(len(synthrender.render(hello, {str(tmp_path)!r}, 3, size=32, workers=2)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "3\n"


def test_a_stream_gives_what_render_stores_and_stops_its_workers(dogs):
    before = set(psutil.Process().children())
    stream = synthrender.stream("sydog", 1, 4, seed=3, size=48, quality="draft")
    assert_same_samples(list(itertools.islice(stream, 3)), synthrender.open(dogs)[1::4])
    assert next(stream).index == 13
    del stream
    assert set(psutil.Process().children()) == before
