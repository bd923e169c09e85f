"""Places, rooms and cameras."""

import numpy as np
import pytest
from helpers import scenes
from PIL import Image
from scipy.spatial import KDTree

from synthrender import SynthrenderError, kit
from synthrender.jobs.job import Job
from synthrender.sampling import draw as drawing
from synthrender.sampling.quadruped.motion import Motion

RECIPE = kit.recipe(size=32)(lambda draw: None)


def test_a_frame_of_a_long_clip_holds_no_more_than_one_of_a_short_clip(monkeypatch):
    def faces(frames):
        settings = {"pose": "trot", "indoors": 0, "fence": 1, "clutter": 7, "breed": "labrador", "fur": 0}
        clip = list(scenes("sydog", 3, size=16, frames=frames, fps=5, **settings))
        return max(sum(len(getattr(prop, "faces", ())) for prop in scene.props) for scene, _ in clip)

    planned, plan = [], Motion.__init__
    monkeypatch.setattr(Motion, "__init__", lambda *arguments: planned.append(plan(*arguments)))
    assert faces(1500) < 2 * faces(300)
    assert len(planned) == 2


def test_a_frame_does_not_depend_on_those_before_it():
    *_, (warm, warm_draw) = scenes("sydog", 4, size=16, frames=60, fps=5, pose="walk,trot", dogs=2)
    drawing._PLANS.clear()
    job = Job.checked("sydog", {"frames": 60, "fps": 5, "pose": "walk,trot", "dogs": 2}, size=16)
    cold = job.recipe.scene(draw := job.draw(3))
    assert draw.params == warm_draw.params and draw.subject(1).params == warm_draw.subject(1).params
    for a, b in zip(warm.parts, cold.parts, strict=True):
        np.testing.assert_array_equal(
            *(part.vertices if isinstance(part, kit.Mesh) else part.points for part in (a, b))
        )


def test_a_travelling_dog_meets_no_prop():
    for scene, _ in scenes("sydog", 40, size=16, frames=20, fps=1, pose="trot", clutter=20, toys=9, fur=0, collar=0):
        standing = [
            prop.vertices for prop in scene.props if isinstance(prop, kit.Mesh) and np.ptp(prop.vertices[:, 2]) > 0.01
        ]
        assert KDTree(scene.subjects[0].parts[0].vertices).query(np.concatenate(standing))[0].min() > 0.01


@pytest.mark.parametrize("indoors", [0, 1])
def test_the_ground_goes_on_past_the_end_of_a_long_run(indoors):
    settings = {"frames": 60, "fps": 1, "pose": "trot", "breed": "labrador", "fur": 0, "rug": 0, "indoors": indoors}
    job = Job.checked("sydog", settings, size=16)
    scene = job.recipe.scene(job.draw(59))
    ground, nose = scene.props[0].vertices, scene.subjects[0].landmark("nose")
    assert not np.ptp(ground[:, 2]) and 50 < nose[0] < ground[:, 0].max() - 12


def test_every_part_takes_its_options_as_keywords():
    draw = RECIPE.draw(0, RECIPE.settings({}))
    woman = kit.human(draw)
    camera = kit.torso_camera(draw, woman, view="left_profile", fov=20)
    assert camera.position[1] > 10 * abs(camera.position[0]) and draw.params["fov"] == 20
    assert kit.room(draw, camera, setting="studio").props and draw.params["setting"] == "studio"
    assert kit.film(draw, jpeg=9).jpeg == 9

    draw = RECIPE.draw(0, RECIPE.settings({}))
    pack = kit.dog_pack(draw, dogs=2, breed="pug")
    camera = kit.photographer(draw, pack.outline, azimuth=90)
    kit.place(draw, camera, pack.track, indoors=0, sky="night")
    assert (draw.subject(1).params["breed"], draw.params["azimuth"], draw.params["sky"]) == ("pug", 90, "night")


def test_each_kind_of_room_has_its_own_numbers():
    lit = {
        setting: [draw.params["hdri"] for _, draw in scenes("synhuman", 5, size=16, setting=setting, clothed=0)]
        for setting in ("clinic", "studio")
    }
    assert lit["clinic"] != lit["studio"]


@pytest.mark.parametrize(
    ("recipe", "settings", "words"),
    [("synhuman", {"clothed": 0}, "clothed is 0"), ("sydog", {"grounds": None}, "either them or grounds")],
)
def test_pictures_that_would_never_show_are_refused(recipe, settings, words, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    settings = {name: tmp_path if value is None else value for name, value in settings.items()}
    with pytest.raises(SynthrenderError, match=words):
        next(scenes(recipe, 1, size=16, backdrops=tmp_path, **settings))
