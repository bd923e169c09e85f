"""Labels against Blender's own pictures, and against geometry worked out here."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, assert_same_samples, run, scenes
from scipy import ndimage

import synthrender
from synthrender import kit
from synthrender.labels.annotate import annotate


@pytest.mark.parametrize("engine", ["cycles", "eevee"])
def test_markers_land_on_their_labels(engine, tmp_path):
    samples = synthrender.render(
        ROOT / "tests/recipes/markers.py", tmp_path, 3, engine=engine, quality="high", workers=1
    )
    errors = []
    for sample in samples:
        light = ((sample.image[..., 1] / 255 + 0.055) / 1.055) ** 2.4
        blobs, _ = ndimage.label(light > 0.01)
        points = sample.landmarks[0, sample.index % 3 :: 3]
        for point in points:
            if np.sort(np.linalg.norm(points - point, axis=1))[1] > 10:
                row, column = ndimage.center_of_mass(light, blobs, blobs[int(point[1]), int(point[0])])
                errors.append(np.hypot(column + 0.5 - point[0], row + 0.5 - point[1]))
    assert len(errors) >= 15
    assert np.max(errors) < 0.25


def test_engines_give_the_same_labels_and_like_pictures(dogs, tmp_path):
    eevee = synthrender.render(
        "sydog", tmp_path, 2, seed=3, size=48, quality="draft", engine="eevee", workers=1, layers="mask,depth"
    )
    cycles = synthrender.open(dogs)[:2]
    assert_same_samples(eevee, cycles, images=False)
    for a, b in zip(eevee, cycles):
        np.testing.assert_array_equal(a.mask, b.mask)
        np.testing.assert_array_equal(a.depth, b.depth)
        assert np.corrcoef(a.image.ravel(), b.image.ravel())[0, 1] > 0.75


def test_eevee_carries_nothing_from_one_picture_to_the_next(tmp_path):
    """The hook of sample 2 makes the worker use the render operator, and then rebuild its scene."""
    recipe = ROOT / "tests/recipes/alternating.py"
    first, other, hooked, again = synthrender.render(recipe, tmp_path, 4, engine="eevee", quality="draft", workers=1)[
        :4
    ]
    alone = synthrender.sample(recipe, 1, engine="eevee", quality="draft")
    assert abs(other.image - first.image.astype(int)).mean() > 10
    for a, b in ((first, again), (first, hooked), (other, alone)):
        assert abs(a.image - b.image.astype(int)).mean() < 1.5


@pytest.fixture(
    scope="module",
    params=[
        ("sydog", {"dogs": 2, "fur": 0, "grass_height": 0}),
        ("sydog", {}),
        ("synhuman", {"clothed": 1}),
        ("synhuman", {"clothed": 0}),
    ],
    ids=["two bare dogs", "furred dog", "clothed torso", "bare torso"],
)
def with_passes(request, tmp_path_factory):
    recipe, settings = request.param
    folder = tmp_path_factory.mktemp("passes")
    choices = {"seed": 4, "size": 320, "quality": "draft", "layers": "mask,depth,normal", "settings": settings}
    sample = synthrender.render(recipe, folder / "set", 1, **choices)[0]
    assert run("blend", folder / "set", 0, "-o", folder / "scene.blend").returncode == 0
    subprocess.run(
        [sys.executable, ROOT / "tests/blender_passes.py", folder / "scene.blend", folder / "passes"], check=True
    )
    return sample, np.load(folder / "passes.npz"), settings


def test_layers_equal_blenders_own_and_are_never_blended(with_passes):
    sample, passes, settings = with_passes
    same_depth = np.isclose(sample.depth, passes["depth"], rtol=0, atol=0.004)
    assert (sample.mask == passes["mask"]).mean() > (0.997 if settings else 0.99), "strands are thinner than a pixel"
    assert same_depth.mean() > 0.97
    edge = ndimage.maximum_filter(sample.mask, 3) != ndimage.minimum_filter(sample.mask, 3)
    assert same_depth[edge].mean() > 0.85
    assert set(np.unique(sample.mask)) == set(range(settings.get("dogs", 1) + 1))
    np.testing.assert_allclose(np.linalg.norm(sample.normal[np.isfinite(sample.depth)], axis=1), 1, atol=1e-4)
    if settings:
        agreement = (sample.normal * (passes["normal"] @ sample.extrinsics[:3, :3].T)).sum(axis=2)
        assert np.percentile(agreement[sample.mask > 0], 25) > 0.98


def test_visibility_agrees_with_blenders_depth(with_passes):
    sample, passes, settings = with_passes
    # A dog's landmarks lie inside its limbs, and a torso's on its skin.
    inside_by = 0.012 if "clothed" in settings else 0.09 if settings else 0.2
    nearest, furthest = ndimage.minimum_filter(passes["depth"], 3), ndimage.maximum_filter(passes["depth"], 3)
    assert {1, 2} <= set(sample.visibility.ravel())
    for slot, point in zip(*np.nonzero(sample.visibility)):
        column, row = sample.landmarks[slot, point].astype(int)
        depth = sample.landmarks_3d[slot, point, 2]
        if sample.visibility[slot, point] == 2:
            assert furthest[row, column] > depth - inside_by
        else:
            assert nearest[row, column] < depth


def test_boxes_hold_the_masks_tightly(with_passes):
    sample, passes, _ = with_passes
    rows, columns = np.nonzero(passes["mask"] == 1)
    x, y, width, height = sample.bbox[0]
    spare = np.array([columns.min() + 1 - x, rows.min() + 1 - y, x + width - columns.max(), y + height - rows.max()])
    assert spare.min() > -0.5
    assert np.median(spare) < 4


def test_the_stored_camera_reprojects_the_points(dogs):
    for sample in synthrender.open(dogs):
        projected = sample.landmarks_3d[0] @ sample.intrinsics.T
        np.testing.assert_allclose(projected[:, :2] / projected[:, 2:], sample.landmarks[0], atol=1e-3)
        assert sample.intrinsics[0, 2] == sample.intrinsics[1, 2] == 24
        world = (sample.landmarks_3d[0] - sample.extrinsics[:3, 3]) @ sample.extrinsics[:3, :3]
        assert 0 <= world[:, 2].min() < 0.6
        in_image = ((sample.landmarks[0] >= 0) & (sample.landmarks[0] < 48)).all(axis=1)
        np.testing.assert_array_equal(sample.visibility[0] > 0, in_image)
        np.testing.assert_array_equal(sample.occluder > 0, sample.visibility == 1)


@pytest.mark.parametrize(
    ("recipe", "settings"),
    [("sydog", {"pose": "stand", "azimuth": 0, "head_turn": 0, "roll": 0}), ("synhuman", {"view": "frontal"})],
)
def test_a_subject_facing_us_has_its_left_on_our_right(recipe, settings):
    for scene, _ in scenes(recipe, 4, size=32, **settings):
        (subject,) = scene.subjects
        names, flip = subject.rig.skeleton.names, subject.rig.skeleton.flip
        labels = annotate(scene, 1, len(names), 0)
        front, back = ("nose", "tail_root") if recipe == "sydog" else ("sternal_notch", "nape")
        assert labels["landmarks_3d"][0, names.index(front), 2] < labels["landmarks_3d"][0, names.index(back), 2]
        for point, name in enumerate(names):
            assert names[flip[point]] == (
                name.replace("left", "right") if "left" in name else name.replace("right", "left")
            )
            if name.startswith("left"):
                assert labels["landmarks"][0, point, 0] > labels["landmarks"][0, flip[point], 0], name


def test_what_hides_a_landmark():
    ((scene, _),) = scenes(
        "sydog",
        1,
        pose="stand",
        breed="samoyed",
        azimuth=90,
        elevation=2,
        indoors=0,
        ground="sand",
        clutter=0,
        toys=0,
        collar=0,
        close_up=0,
    )
    names = scene.subjects[0].rig.skeleton.names
    codes = dict(zip(names, annotate(scene, 1, 25, 0)["occluder"][0]))
    assert codes["left_elbow"] == codes["left_stifle"] == 0, "its own limb and its own fur hide nothing"
    assert codes["right_stifle"] == 1
    screen = kit.box((scene.camera.position + scene.subjects[0].landmarks.mean(axis=0)) / 2, (50, 0.01, 50))
    labels = annotate(replace(scene, props=[screen]), 2, 25, 0)
    assert labels["occluder"][0, names.index("left_elbow")] == 4
    assert (labels["visibility"] == [[1], [0]]).all()
    assert np.isnan(labels["landmarks"][1]).all()
    np.testing.assert_array_equal(labels["bbox"][0], annotate(scene, 1, 25, 0)["bbox"][0])
