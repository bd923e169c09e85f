"""The human is an adult, whichever way a scene is made."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import assert_refused, run, scenes

from synthrender import SynthrenderError, kit
from synthrender.jobs.job import Job
from synthrender.labels.layers import pixel_layers
from synthrender.labels.targets import as_target
from synthrender.subjects.human.anatomy import BRIEFS, human_rig
from synthrender.subjects.human.figure import figure
from synthrender.subjects.human.garments import LOWER

SLIGHT = {"height": 1.45, "weight": -0.8, "breast_volume": 130, "hips": -0.2, "shoulders": -1}


@pytest.fixture(scope="module")
def bare():
    return next(scenes("synhuman", 1, size=16, clothed=0))[0]


def test_the_baked_rig_holds_only_adult_data():
    rig = human_rig()
    assert rig.fields["old_share"] >= 0.35
    assert len(rig.fields["sources"]) > 40
    assert not [
        name
        for name in rig.fields["sources"]
        if any(word in name for word in ("baby", "child", "genital", "head-age-decr"))
    ]
    assert np.ptp(rig.vertices[:, 2]) > 1.55
    _, y, z = rig.vertices[np.unique(rig.faces)].T
    assert not ((z > BRIEFS[0] + 0.03) & (z < BRIEFS[1] - 0.03) & (abs(y) < 0.25)).any(), "no skin beneath the briefs"


@pytest.mark.parametrize("settings", [{}, SLIGHT, {"age": 22}, {"age": 22, "height": 1.45}, {"surgery": "mastectomy"}])
def test_the_sampler_keeps_to_the_joint_limits(settings):
    job = Job.checked("synhuman", settings)
    for index in range(30):
        own = job.draw(index).subject()
        vertices, drawn = figure(own).wall.vertices, own.params
        stature = vertices[:, 2].max()
        head = np.ptp(vertices[human_rig().vertices[:, 2] > 1.385, 2])
        assert drawn["age"] >= 22 and stature >= 1.45 - 1e-5 and stature / head > 6.8
        if drawn["height"] < 1.5 and (drawn["weight"] < -0.4 or drawn["breast_volume"] < 180):
            assert drawn["age"] > 26
        assert drawn["surgery"] != "mastectomy" or drawn["age"] >= 35


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"age": 17}, "from 22 to 90"),
        ({"age": "10,30"}, "from 22 to 90"),
        ({"age": "nan"}, "from 22 to 90"),
        ({"height": 1.3}, "from 1.45"),
        ({"breast_volume": 0}, "from 130"),
        ({"age": 22, **SLIGHT}, "adults only"),
        ({"age": 25, "surgery": "mastectomy"}, "adults only"),
        ({"lower_garment": "none"}, "unknown lower_garment"),
        ({"puppy": 1}, "unknown option"),
        ({"size": -0.5}, "unknown option"),
        ({"elevation": -60}, "from -12"),
    ],
)
def test_set_cannot_leave_the_limits(settings, cause, tmp_path):
    result = run(
        "render", "synhuman", "-o", tmp_path / "set", "-n", 1, *(f"--set={k}={v}" for k, v in settings.items())
    )
    assert_refused(result, cause)
    assert not (tmp_path / "set").exists()


def test_a_recipe_cannot_loosen_the_options():
    loose = kit.recipe(kit.HUMAN_OPTIONS, [kit.Range("age", 12)], size=16)(lambda draw: None)
    with pytest.raises(SynthrenderError, match="from 22 to 90"):
        kit.human(loose.draw(0, loose.settings({})))
    plain = kit.recipe(kit.HUMAN_OPTIONS, size=16)(lambda draw: None)
    draw = plain.draw(0, plain.settings({}))
    draw.subject().note(age=12, height=1.2, head_size=1)
    assert kit.human(draw).parts[0].vertices[:, 2].max() > 1.44
    assert draw.subject().params["age"] >= 22


def test_a_scene_refuses_an_altered_human(bare):
    (woman,) = bare.subjects
    shrunk = replace(woman.parts[0], vertices=woman.parts[0].vertices * 0.7)
    dog = next(scenes("sydog", 1, size=16))[0].subjects[0]
    for changes in (
        {"subjects": [replace(woman, parts=(shrunk, *woman.parts[1:]))]},
        {"subjects": [replace(woman, parts=woman.parts[:4])]},
        {"subjects": [kit.Subject(0, woman.rig, woman.parts, woman.landmarks, woman.joints)]},
        {"subjects": [replace(dog, parts=(shrunk,))]},
        {"subjects": [dog], "props": [shrunk]},
        {"camera": kit.Camera.looking_at((0.6, 0, 0.3), (0, 0, 0.9))},
        {"camera": kit.Camera.looking_at((1, 0, 1), (0, 0, 0.75), fov=20)},
        {"sky": kit.Sky(np.ones((4, 8, 3)))},
        {"props": [kit.box((-1, 0, 1), 1, material=kit.Material(texture=np.zeros((4, 4, 3), np.uint8)))]},
    ):
        with pytest.raises(SynthrenderError, match="adults only"):
            replace(bare, **changes)
    with pytest.raises(ValueError, match="read-only"):
        woman.parts[0].vertices[:] *= 0.7
    assert replace(bare, subjects=[woman.moved((0, 0.02, 0), yaw=30)]).subjects[0].id == woman.id


@pytest.mark.parametrize("garment", LOWER)
def test_the_lower_body_is_dressed_from_every_side(garment):
    (woman,) = next(scenes("synhuman", 1, size=16, clothed=0, lower_garment=garment, pose="raised", seed=len(garment)))[
        0
    ].subjects
    rig, skin = woman.rig, woman.parts[0]
    # Skin put back where the rig has none would be hidden all round.
    restored = replace(skin, faces=rig.fields["briefs_faces"])
    cloth = [part for part in woman.parts if part.role == "clothes"]
    for azimuth in range(0, 360, 60):
        camera = kit.Camera.framing(skin.vertices[np.unique(restored.faces)], azimuth, 0, size=(96, 96))
        shown = pixel_layers(
            [as_target(part, camera) for part in (restored, *cloth)], [1] + [2] * len(cloth), camera, ["mask"]
        )["mask"]
        assert (shown == 2).sum() > 1500 and not (shown == 1).any()
