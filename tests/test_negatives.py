"""Pictures without a subject."""

import json

import numpy as np
import pytest
from helpers import run, scenes

import synthrender
from synthrender import kit


@pytest.mark.parametrize("recipe", ["sydog", "synhuman"])
def test_a_share_of_pictures_loses_its_subject_and_nothing_else(recipe):
    plain, mixed = (list(scenes(recipe, 10, size=16, negatives=share)) for share in (0, 0.5))
    assert 2 <= sum(not scene.subjects for scene, _ in mixed) <= 8
    for (whole, _), (scene, draw) in zip(plain, mixed):
        assert draw.params["negatives"] == (not scene.subjects)
        np.testing.assert_array_equal(scene.camera.extrinsics, whole.camera.extrinsics)


def test_no_lead_hangs_in_the_air():
    (whole, _), (empty, _) = (next(scenes("sydog", 1, size=16, collar=1, lead=1, negatives=share)) for share in (0, 1))
    assert len(empty.props) == len(whole.props) - 1


def test_negatives_are_stored_shown_and_exported_as_pictures_without_objects(tmp_path):
    dataset = synthrender.render("sydog", tmp_path / "set", 2, size=16, layers="mask", settings={"negatives": 1})
    sample = dataset[1]
    assert len(dataset.landmark_names) == 25 and sample.bodies == sample.params["subjects"] == []
    assert sample.subject_id.tolist() == [-1] and np.isnan(sample.landmarks).all() and not sample.mask.any()
    assert (
        run("info", dataset.folder).returncode
        == run("preview", dataset.folder, "-o", tmp_path / "a.png").returncode
        == 0
    )
    synthrender.export(dataset.folder, tmp_path / "coco")
    content = json.loads((tmp_path / "coco/annotations.json").read_text())
    assert (len(content["images"]), content["annotations"]) == (2, [])


@pytest.mark.parametrize(("first", "landmarks"), [(1, 25), (10**9, 0)])
def test_a_recipe_may_begin_with_empty_scenes_or_have_no_other(first, landmarks, tmp_path):
    def scene(draw):
        camera = kit.Camera.looking_at((2, 0, 1), (0, 0, 0.3), size=draw.size)
        return kit.Scene([kit.dog(draw)] if draw.index >= first else [], camera, kit.hdri("city"))

    dataset = synthrender.render(kit.recipe(size=16)(scene), tmp_path, 2, layers="joints,depth")
    assert dataset[0].landmarks.shape == (1, landmarks, 2) and dataset[0].bodies == []
    assert run("verify", tmp_path).returncode == run("info", tmp_path).returncode == 0
