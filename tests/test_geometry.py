"""Seeded property tests of cameras, boxes and rigs."""

import numpy as np
import pytest

from synthrender import SynthrenderError, kit
from synthrender.bodies.species.dog.rig import dog_rig
from synthrender.geometry.vectors import attitude, swing, unit
from synthrender.labels.boxes import outline_box
from synthrender.labels.layers import pixel_layers
from synthrender.labels.targets import as_target
from synthrender.scene.film import develop

SEEDS = pytest.mark.parametrize("rng", [np.random.default_rng(seed) for seed in range(8)])


@SEEDS
def test_framing_fills_the_share_asked_for(rng):
    points, fill, size = rng.normal(size=(50, 3)), rng.uniform(0.3, 0.95), (int(rng.integers(50, 400)), 200)
    camera = kit.Camera.framing(
        points, rng.uniform(0, 360), rng.uniform(-80, 80), rng.uniform(15, 70), fill, size, rng.uniform(-90, 90)
    )
    pixels = camera.project(points) / size
    assert np.ptp(pixels, axis=0).max() == pytest.approx(fill)
    assert abs(pixels - 0.5).max() <= fill / 2 + 1e-9


@SEEDS
def test_depth_of_a_ball_is_as_calculated(rng):
    camera = kit.Camera.looking_at(unit(rng.normal(size=3)) * 3, rng.normal(0, 0.2, 3), 50, (40, 30))
    layers = pixel_layers([as_target(kit.ball((0, 0, 0), 1, segments=128), camera)], [1], camera, ["depth", "normal"])
    rows, columns = np.nonzero(np.isfinite(layers["depth"]))
    points = np.column_stack([columns + 0.5, rows + 0.5, np.ones(len(rows))]) @ np.linalg.inv(camera.intrinsics).T
    from_centre = points * layers["depth"][rows, columns, None] - camera.extrinsics[:3, 3]
    np.testing.assert_allclose(np.linalg.norm(from_centre, axis=1), 1, atol=0.002)
    np.testing.assert_allclose(layers["normal"][rows, columns], from_centre, atol=0.03)


@SEEDS
def test_layers_lose_no_hit_of_long_or_straddling_shapes(rng):
    camera = kit.Camera.looking_at((0, -1.5, 0), (0, 0, 0), 80, (40, 30))
    points = rng.normal(size=(12, 3, 3)).astype(np.float32)
    mesh = kit.Mesh(points.reshape(-1, 3), np.arange(36).reshape(12, 3))
    radii = rng.uniform(0.005, 0.1, (12, 3)).astype(np.float32)
    strands = kit.Strands(0.3 * points, radii, abs(points), points[:, 0])
    centres = np.mgrid[:40, :30].T.reshape(-1, 2) + 0.5
    for part, count in ((mesh, 12), (strands, 24)):
        target = as_target(part, camera)
        every_ray = np.min([target.depths(np.full(len(centres), n), centres) for n in range(count)], axis=0)
        assert np.isfinite(every_ray).any()
        depth = pixel_layers([target], [1], camera, ["depth"])["depth"]
        np.testing.assert_array_equal(depth.ravel(), every_ray.astype(np.float32))


@SEEDS
def test_a_box_is_tight_even_when_the_frame_cuts_its_subject(rng):
    camera = kit.Camera.looking_at((1.2, 0, 0), (0, 0, 0), 60, (200, 150))
    plank = kit.box((0, 0, 0), (0.2, 6, 0.2)).moved(rng.normal(0, 0.1, 3), attitude(*rng.uniform(0, 180, 3)))
    target = as_target(plank, camera)
    rows, columns = np.nonzero(pixel_layers([target], [1], camera, ["mask"])["mask"])
    x, y, width, height = outline_box([target], camera.size)
    np.testing.assert_allclose(
        [x, y, x + width, y + height], [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1], atol=2
    )


@SEEDS
def test_turning_the_root_moves_a_rig_rigidly(rng):
    rig = dog_rig()
    form, pose = rig.shaped(dict(zip(rig.key_names, rng.normal(0, 0.1, len(rig.key_names))))), rig.rest_pose()
    rest = form.posed(pose)
    pose.turns[0] = rotation = swing(rng.normal(size=3), rng.normal(size=3))
    body = form.posed(pose)
    for name in ("vertices", "joints", "landmarks"):
        np.testing.assert_allclose(
            getattr(body, name), (getattr(rest, name) - form.joints[0]) @ rotation.T + form.joints[0], atol=1e-5
        )


@SEEDS
def test_film_moves_no_feature(rng):
    light = np.zeros((65, 65, 3), np.float32)
    light[29:36, 29:36] = 0.5
    picture = develop(light, kit.Film(0, blur=rng.uniform(-1, 6), shake=rng.uniform(0, 20), contrast=0.5), rng)[..., 0]
    np.testing.assert_allclose(picture, picture[::-1, ::-1], atol=1)


def test_an_opencv_calibration_shifts_by_half_a_pixel():
    camera = kit.Camera.from_opencv([[500, 0, 319.5], [0, 500, 239.5], [0, 0, 1]], [0, 0, 0], [0, 0, 2], (640, 480))
    np.testing.assert_allclose(camera.project(np.array([0.4, 0, 0])), [420, 240])
    np.testing.assert_allclose(camera.resized((64, 48)).project(np.array([0.4, 0, 0])), [42, 24])
    with pytest.raises(SynthrenderError, match="640x480"):
        camera.resized((64, 64))
