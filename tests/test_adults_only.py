"""The human is an adult, whichever way a scene is made."""

import json
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from helpers import assert_refused, run, scenes

from synthrender import SynthrenderError, kit
from synthrender.bodies.human.adults import least_age
from synthrender.bodies.human.anatomy import human_rig
from synthrender.bodies.human.body import Ancestry, HumanBody, Shape
from synthrender.bodies.human.building import build_human
from synthrender.bodies.human.figure import shaped
from synthrender.bodies.human.garments import LOWER
from synthrender.geometry.vectors import cross, dot, length, unit, vertex_normals
from synthrender.jobs.job import Job
from synthrender.labels.layers import pixel_layers
from synthrender.labels.targets import as_target
from synthrender.sampling.human.human import human_body
from synthrender.scene.adults import HUMAN_FACES, HUMAN_VERTICES
from synthrender.scene.data import plain, traits_of, with_changes

SLIGHT = {"height": 1.45, "weight": -0.8, "breast_volume": 130, "hips": -0.2, "shoulders": -1}
LEAST_PROPORTIONS = {"heads tall": 6.8, "legs": 0.44, "arms": 0.235}
"""Legs are the hip joint's height, and arms run from shoulder to wrist, both as shares of her height."""


@pytest.fixture(scope="module")
def bare():
    return next(scenes("synhuman", 1, size=16, clothed=0))[0]


@pytest.fixture(scope="module")
def body():
    fixed = {"age": 25, "surgery": "none", "clothed": 0, "height": 1.7, "weight": 0.3, "breast_volume": 350}
    return human_body(Job.checked("synhuman", fixed | {"hips": 0.3, "shoulders": 0}, size=16).draw(0))


def proportions(shape):
    """Measured on the shaped mesh and its joints."""
    form = shaped(shape)
    rig, heights = form.rig, form.vertices[:, 2]
    stature = np.ptp(heights)
    assert stature == pytest.approx(shape.height, abs=0.006) and stature > 1.444
    face = (rig.carried_by("head") > 0.5) & (rig.vertices[:, 0] > 0.11)
    hip, *arm = (form.joints[rig.bone(f"left_{name}")] for name in ("hip", "shoulder", "elbow", "wrist"))
    return {
        "heads tall": stature / (heights.max() - heights[face].min()),
        "legs": hip[2] / stature,
        "arms": length(np.diff(arm, axis=0)).sum() / stature,
    }


def at_least_age(shape, **changes):
    shape = msgspec.structs.replace(shape, **changes)
    return msgspec.structs.replace(shape, age=max(changes.get("age", 0), least_age(plain(shape), False)))


@pytest.mark.parametrize("shares", np.eye(3).tolist())
def test_every_extreme_and_the_worst_corners_have_adult_proportions(body, shares):
    start = at_least_age(body.shape, ancestry=Ancestry(*shares))
    extremes = {
        name: {end: proportions(at_least_age(start, **{name: end})) for end in (low, high)}
        for name, (low, high, _) in traits_of(Shape).items()
    }
    found = [each for ends in extremes.values() for each in ends.values()]
    # Keys add up, so a proportion is least where each trait is at the end that lowers it.
    for measure in LEAST_PROPORTIONS:
        corner = {name: min(ends, key=lambda end: ends[end][measure]) for name, ends in extremes.items()}
        found += [proportions(at_least_age(start, **corner | {"age": age})) for age in (22, 90)]
    rng = np.random.default_rng(0)
    for _ in range(30):
        found.append(proportions(at_least_age(start, **{name: rng.choice([*ends]) for name, ends in extremes.items()})))
    for measure, least in LEAST_PROPORTIONS.items():
        assert min(each[measure] for each in found) > least, measure


def test_a_scene_knows_the_rig_by_its_size():
    assert (len(human_rig().vertices), len(human_rig().faces)) == (HUMAN_VERTICES, HUMAN_FACES)


def test_the_rig_has_no_skin_beneath_the_briefs():
    rig = human_rig()
    hip = rig.joints[rig.bone("left_hip"), 2]
    corners = rig.vertices[rig.faces[rig.carried_by("pelvis", "waist", "hip")[rig.faces].max(axis=1) > 0.5], 2]
    above, below = corners.min(axis=1) > hip + 0.02, corners.max(axis=1) < hip - 0.08
    assert above.any() and below.any() and (above | below).all()


@pytest.mark.parametrize("changes", [{}, SLIGHT, {"weight": 2, "hips": 1.2, "belly": 0.6}, {"age": 90, "muscle": 1}])
def test_the_form_that_the_briefs_lie_on_is_smooth(body, changes):
    rig = human_rig()
    form, faces = shaped(at_least_age(body.shape, **changes)), rig.fields["briefs_faces"]
    normals = vertex_normals(form.vertices, np.vstack([rig.faces, faces]))
    x, y, z = rig.vertices[faces].mean(axis=1).T
    crotch = faces[(abs(y) < 0.025) & (z < 0.83) & (x > 0.03)]
    a, b, c = form.vertices[crotch.T]
    # Any fold or cleft would set a face at a steep angle to its neighbours.
    assert len(crotch) > 200 and dot(unit(cross(b - a, c - a))[:, None], normals[crotch]).min() > np.cos(np.radians(25))


def unchecked(holder, path, value):
    name, _, rest = path.partition(".")
    return msgspec.structs.replace(holder, **{name: unchecked(getattr(holder, name), rest, value) if rest else value})


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"shape.age": 17}, "age.*22"),
        ({"shape.age": np.nan}, "age|null"),
        ({"shape.height": 1.3}, "height.*1.45"),
        ({"shape.height": np.inf}, "height|null"),
        ({"shape.breast_volume": 0}, "breast_volume.*130"),
        ({"shape.torso_length": -5}, "torso_length"),
        ({f"shape.{name}": value for name, value in SLIGHT.items()}, "this slight needs an age of 49"),
        ({"shape.right_surgery": "mastectomy"}, "mastectomy.*35"),
        ({"shape.ancestry": Ancestry(0, 0, 0)}, "sum to 1"),
        ({"shape.ancestry": Ancestry(1, 1, 1)}, "sum to 1"),
        ({"shape.ancestry": Ancestry(3, -1, -1)}, "african"),
        ({"shape.ancestry.asian": np.nan}, "asian"),
        ({"clothes.lower_garment": "none"}, "lower_garment"),
        ({"clothes.lower_garment": None}, "lower_garment"),
        ({"pose.lean": 80}, "lean"),
        ({"pose.feet_apart": 20}, "feet_apart"),
        ({"pose.smile": 3}, "smile"),
        ({"pose.arms": "free"}, "arms"),
        ({"pose.arm_change": 4}, "arm_change"),
        ({"pose.next_arm_style": (9, 0, False, 0)}, "next_arm_style"),
        ({"detail.strands": 1e9}, "strands"),
        ({"position": (0, 0, np.nan)}, "position"),
    ],
)
def test_no_way_to_a_body_leaves_the_limits(body, changes, cause):
    forged = body
    for path, value in changes.items():
        forged = unchecked(forged, path, value)
    for way in (
        lambda: body.changed(**changes),
        lambda: build_human(forged),
        lambda: HumanBody.from_plain(json.loads(forged.to_json())),
        lambda: HumanBody.from_plain(json.loads(json.dumps(with_changes(plain(body), changes)))),
    ):
        with pytest.raises(SynthrenderError, match=f"^adults only: .*({cause})"):
            way()


@pytest.mark.parametrize(("section", "name"), [(None, "scale"), ("shape", "head_size"), ("pose", "turns")])
def test_a_body_takes_no_other_field(body, section, name):
    content = json.loads(body.to_json())
    content.get(section, content)[name] = 0.7
    for way in (lambda: HumanBody.from_plain(content), lambda: body.changed(**{name: 0.7})):
        with pytest.raises(SynthrenderError, match=f"^adults only: .*{name}"):
            way()
    del content["clothes"]
    content.get(section, content).pop(name)
    with pytest.raises(SynthrenderError, match=r"^adults only: .*clothes"):
        HumanBody.from_plain(content)


@pytest.mark.parametrize("settings", [{}, SLIGHT, {"age": 22}, {"age": 22, "height": 1.45}, {"surgery": "mastectomy"}])
def test_the_sampler_keeps_to_the_joint_limits(settings):
    job = Job.checked("synhuman", settings)
    for index in range(30):
        shape = human_body(job.draw(index)).shape
        assert shape.age >= 22 and proportions(shape)["heads tall"] > LEAST_PROPORTIONS["heads tall"]
        if shape.height < 1.5 and (shape.weight < -0.4 or shape.breast_volume < 180):
            assert shape.age > 26
        assert "mastectomy" not in shape.surgeries.values() or shape.age >= 35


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
