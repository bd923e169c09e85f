"""The flow layer against Cycles' vector pass, against the pictures, and against motion worked out here."""

import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT
from scipy import ndimage
from scipy.spatial import KDTree

import synthrender
from synthrender import kit
from synthrender.jobs.job import Job
from synthrender.labels.annotate import annotate
from synthrender.labels.following import shifts
from synthrender.scene.parts import merge

CAMERA = kit.Camera.looking_at((3, 0, 0), (0, 0, 0), 50, (48, 32))
SKY = kit.Sky(np.ones((2, 4, 3)))
OUTDOORS = {"indoors": 0, "ground": "grass", "pose": "trot", "close_up": 0}


def frames(recipe, first, size=96, seed=0, **settings):
    job = Job.checked(recipe, settings, seed, size=size)
    return [job.recipe.scene(job.draw(index)) for index in (first, first + 1)]


def layers(now, later):
    landmarks = len(now.subjects[0].landmarks) if now.subjects else 0
    return annotate(now, len(now.subjects), landmarks, 0, ("flow", "depth", "mask"), later=later)


def still_flow(labels, camera, later):
    """What the camera's own motion explains."""
    rows, columns = np.indices(labels["depth"].shape) + 0.5
    rays = np.dstack([columns, rows, np.ones_like(rows)]) @ np.linalg.inv(camera.intrinsics).T
    points = (rays * np.minimum(labels["depth"], 1e9)[..., None] - camera.extrinsics[:3, 3]) @ camera.extrinsics[:3, :3]
    return later.project(points) - np.dstack([columns, rows])


def test_flow_equals_cycles_vector_pass(tmp_path):
    clips = {
        "sydog": {"frames": 6, "dogs": 2, "collar": 1, "lead": 1, "grass_height": 0, "clutter": 2, **OUTDOORS},
        "synhuman": {"frames": 4, "fps": 3, "clothed": 1, "garment": "blouse", "view": "handheld", "pose": "arms_down"},
    }
    pairs = [frames(recipe, 0, **settings) for recipe, settings in clips.items()]
    (job := tmp_path / "job").write_bytes(pickle.dumps(clips))
    subprocess.run([sys.executable, ROOT / "tests/blender_flow.py", job], check=True)
    for pair, (expected, depth) in zip(pairs, pickle.loads(job.read_bytes())):
        labels = layers(*pair)
        same = np.isclose(labels["depth"], depth, rtol=0, atol=0.002)
        error, own = np.linalg.norm(labels["flow"] - expected, axis=2), labels["mask"] > 0
        assert np.isfinite(labels["flow"]).all() and same[own].mean() > 0.8
        assert np.linalg.norm(expected[own], axis=1).mean() > 0.3
        assert np.percentile(error[same & own], 95) < 0.05 and np.percentile(error[same & ~own], 99.9) < 0.02


def test_grass_fence_and_scenery_stay_put_though_each_frame_takes_others():
    changed = 0
    for seed in range(3):
        now, later = frames("sydog", 150, 64, seed, frames=600, fur=0, collar=0, fence=1, clutter=7, **OUTDOORS)
        labels = layers(now, later)
        around = labels["mask"] == 0
        error = np.linalg.norm(labels["flow"] - still_flow(labels, now.camera, later.camera), axis=2)[around]
        assert np.isnan(error).mean() < 0.002 and np.nanmedian(error) < 0.002
        assert np.nanmedian(abs(labels["flow"][around]).sum(axis=1)) > 0.3
        # Far things dwindle and blades change height, so each point must land on one that is drawn then.
        drawn = KDTree(np.concatenate([points_of(part) for part in later.props]))
        for part, shift in zip(now.props, shifts(now.props, later.props)):
            known, missed = ~np.isnan(shift[:, 0]), drawn.query(points_of(part) + np.nan_to_num(shift))[0] > 1e-5
            assert abs(shift[known]).max() < 0.5
            if isinstance(part, kit.Strands):
                assert known.all() and abs(shift.reshape(part.points.shape)[:, 0]).max() < 1e-6
                assert (points_of(part) + shift)[missed, 2].max(initial=0) < 1e-6
            else:
                assert not missed[known].any()
        changed += sum(len(points_of(a)) != len(points_of(b)) for a, b in zip(now.props, later.props))
    assert changed >= 4


def points_of(part):
    return part.vertices if isinstance(part, kit.Mesh) else part.points.reshape(-1, 3)


def test_cloth_that_is_cut_anew_is_followed():
    draw = Job.checked("synhuman", size=64).draw(0)
    body = kit.human(draw, clothed=1, garment="bra", pose="arms_down", breast_volume=600).body
    women = [kit.build(body), kit.build(body.changed(breast_volume=640).moved((0, 0.03, 0)))]
    cloth = [[part for part in woman.parts if part.role == "clothes"] for woman in women]
    assert [len(points_of(part)) for part in cloth[0]] != [len(points_of(part)) for part in cloth[1]]
    for shift in shifts(*cloth):
        off = np.linalg.norm(shift - (0, 0.03, 0), axis=1)
        assert np.median(off) < 0.003 and off.max() < 0.015


def test_props_are_followed_as_they_come_go_merge_and_change_colour():
    def flow(now, later):
        found = layers(kit.Scene([], CAMERA, SKY, now), kit.Scene([], CAMERA, SKY, later))["flow"]
        return [found[16, column, 0].item() for column in (10, 24, 38)]

    def ball(y, color="red"):
        return kit.ball((0, y, 0), 0.2, color)

    step = pytest.approx(0.1 * CAMERA.intrinsics[0, 0] / 2.82, abs=0.03)
    left, middle, right = ball(-0.8), ball(0, "green"), ball(0.8, "blue")
    assert flow([left, middle], [right, ball(0.1, "green"), left]) == [0, step, 0]
    assert flow([left, ball(0)], [ball(0.1), left]) == [0, step, 0]
    assert flow([left, middle], [left, ball(0.1, "yellow")]) == [0, step, 0]
    assert flow([merge([left, middle])], [merge([ball(0.1, "green"), right]), left]) == [0, step, 0]
    np.testing.assert_array_equal(flow([left, middle, right], [left, right]), [0, np.nan, 0])
    np.testing.assert_array_equal(flow([left, middle], []), [np.nan, np.nan, 0])
    assert np.isnan(flow([middle], [middle.moved((4, 0, 0))])[1]), "it has passed behind the camera"


def test_subjects_are_followed_by_their_ids():
    now, later = frames("sydog", 0, 48, frames=3, dogs=2, fur=0, pose="trot")
    plain, swapped = layers(now, later), layers(now, replace(later, subjects=later.subjects[::-1]))
    np.testing.assert_array_equal(plain["flow"], swapped["flow"])
    alone = layers(now, replace(later, subjects=later.subjects[1:]))
    np.testing.assert_array_equal(np.isnan(alone["flow"][..., 0]), plain["mask"] == 1)


def test_a_backdrop_stays_where_it_is_in_the_picture():
    photo = np.zeros((32, 48, 3), np.uint8)
    now = kit.Scene([], CAMERA, SKY, backdrop=kit.Backdrop(photo, kit.box((0, 0, -1), (9, 9, 1))))
    later = replace(now, camera=kit.Camera.looking_at((3, 1, 0), (0, 0, 0), 50, CAMERA.size))
    assert not layers(now, later)["flow"].any()
    assert np.isnan(layers(now, replace(later, backdrop=replace(now.backdrop, photo=photo + 1)))["flow"]).all()


def test_flow_carries_each_view_onto_its_next_picture_with_a_turning_sky_and_a_hook(tmp_path):
    def scene(draw):
        def add_cube(_):
            import bpy

            bpy.ops.mesh.primitive_cube_add(size=0.5, location=(0, 0, 0.1 * draw.frame))

        panorama = ndimage.zoom(np.random.default_rng(0).random((24, 48, 3)), (8, 8, 1), order=1)
        camera = kit.Camera.looking_at((3 - 6 * draw.view, 0, 0), (0, 0.08 * draw.frame, 0), 50, draw.size)
        return kit.Scene([], camera, kit.Sky(panorama, 4 * draw.frame), film=kit.Film(metering=0), hook=add_cube)

    recipe, choices = kit.recipe(size=48, views=2)(scene), {"quality": "draft", "settings": {"frames": 2}}
    samples = synthrender.render(recipe, tmp_path, 4, layers="flow,depth", engine="cycles", workers=1, **choices)
    for now, later in zip(samples[:2], samples[2:]):
        assert np.isnan(later.flow).all()
        cube, places = np.isfinite(now.depth), np.indices((48, 48)) + now.flow.transpose(2, 0, 1)[::-1]
        np.testing.assert_allclose(now.flow[cube][:, 1], -0.1 * now.intrinsics[1, 1] / 2.75, atol=0.02)
        clear = ~ndimage.binary_dilation(cube, iterations=8) & ((places >= 0) & (places <= 47)).all(axis=0)
        first, second = (sample.image[..., 1].astype(float) for sample in (now, later))
        carried = ndimage.map_coordinates(second, places, order=1)
        assert abs(carried - first)[clear].mean() < 0.15 * abs(second - first)[clear].mean()


def test_a_scene_that_was_made_for_flow_is_not_made_again(tmp_path):
    log = tmp_path / "made"

    def scene(draw):
        with log.open("a") as file:
            file.write(f"{draw.index}\n")
        camera = kit.Camera.looking_at((3, draw.view, 0), (0, 0.1 * draw.frame, 0), 50, draw.size)
        return kit.Scene([], camera, kit.hdri("park"))

    recipe = kit.recipe(size=16, views=2, defaults={"frames": 8})(scene)
    samples = synthrender.render(recipe, tmp_path / "set", 16, layers="flow", engine="cycles", workers=1)
    made = log.read_text().split()
    # Every clip's first frame is also searched for a subject.
    assert [made.count(str(index)) for index in range(1, 16)] == [1] * 15
    for index, sample in enumerate(samples):
        camera = recipe.scene(recipe.draw(index, recipe.settings({}))).camera
        assert sample.index == index and np.allclose(sample.extrinsics, camera.extrinsics)
