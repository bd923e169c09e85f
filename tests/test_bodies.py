"""A body is data: it is stored, passes through JSON, changes and builds again."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import QUICK, ROOT, assert_refused, run, scenes

import synthrender
from synthrender import SynthrenderError, kit
from synthrender.bodies.quadruped.building import build_quadruped
from synthrender.bodies.species.dog.species import DOG
from synthrender.train.sources import read_examples

RECIPE = kit.recipe(size=16)(lambda draw: None)


def a_dog(index=0, **fixed):
    return kit.dog(RECIPE.draw(index, RECIPE.settings({})), **fixed)


def in_camera(sample, points):
    return points @ sample.extrinsics[:3, :3].T + sample.extrinsics[:3, 3]


def test_stored_bodies_rebuild_the_stored_landmarks_and_joints(dogs):
    for sample in synthrender.open(dogs):
        (body,) = sample.bodies
        assert kit.body_from_json(body.to_json()) == body and body.id == sample.subject_id[0]
        subject = kit.build(body)
        np.testing.assert_allclose(in_camera(sample, subject.landmarks), sample.landmarks_3d[0], atol=1e-5)
        np.testing.assert_allclose(in_camera(sample, subject.joints), sample.joints_3d[0], atol=1e-5)


@pytest.mark.parametrize(
    "settings", [{"dogs": 3}, {"dogs": 2, "frames": 9, "fps": 1, "lameness": 0.8}, {"preset": "paper"}]
)
def test_a_body_follows_its_subject_through_packs_and_clips(settings):
    for scene, _ in scenes("sydog", 9, size=16, **settings):
        for subject in scene.subjects:
            again = kit.build(kit.body_from_json(subject.body.to_json()))
            for name in ("landmarks", "vertices", "turns"):
                np.testing.assert_allclose(getattr(again, name), getattr(subject, name), atol=1e-5)


def test_the_joints_turns_and_the_skin_agree():
    dog = a_dog(pose="sit").moved((1, 2, 0), yaw=70)
    elbow, carpus = (dog.rig.bone(f"left_{name}") for name in ("elbow", "carpus"))
    at_rest, posed = (each[carpus] - each[elbow] for each in (dog.rig.joints, dog.joints))
    assert dog.turns[elbow] @ at_rest @ posed > 0.99 * np.linalg.norm(at_rest) * np.linalg.norm(posed)
    assert dog.vertices.shape == dog.rig.vertices.shape and dog.faces is dog.rig.faces


@pytest.mark.parametrize("pose", ["stand", "sit", "sphinx"])
@pytest.mark.parametrize(
    "changes", [{"size": 0.5}, {"size": -0.6}, {"leg_length": -0.6}, {"weight": 1.2, "body_length": 0.2}]
)
def test_a_changed_shape_keeps_its_paws_on_the_ground(pose, changes):
    before = a_dog(1, breed="labrador", puppy=0, pose=pose)
    after = kit.build(before.body.changed(**changes))
    assert abs(after.landmarks - before.landmarks).max() > 0.02 and before.body != after.body
    for paw in ("left_front_toes", "right_rear_toes"):
        assert after.vertices[after.rig.carried_by(paw) > 0.5, 2].min() < 0.015


def test_a_change_touches_what_it_names_alone():
    before = a_dog(pose="stand", color="black", pattern="solid")
    red, turned = (kit.build(before.body.changed(**changes)) for changes in ({"color": "red"}, {"head_turn": 80}))
    np.testing.assert_array_equal(red.landmarks, before.landmarks)
    assert red.parts[0].colors[:, 0].mean() > 3 * before.parts[0].colors[:, 0].mean()
    moved = np.linalg.norm(turned.landmarks - before.landmarks, axis=1)
    assert moved[16] > 0.03 and moved[:14].max() < 0.005
    assert before.body.changed(**{"left_fore.limp": np.float32(1)}).pose.left_fore.limp == 1


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"wieght": 1}, "unknown field 'wieght'.* weight"),
        ({"weight": 9}, "shape.weight: expected float <= 1.6"),
        ({"weight": float("nan")}, "shape.weight"),
        ({"weight": "fat"}, "shape.weight: expected float, got str"),
        ({"limp": 1}, "could be pose.left_fore.limp or"),
        ({"color": "green"}, "unknown color"),
        ({"species": "cat"}, "unknown species"),
        ({"strands": 1e9}, "detail.strands"),
    ],
)
def test_a_wrong_change_is_named(changes, words):
    with pytest.raises(SynthrenderError, match=words):
        kit.build(a_dog().body.changed(**changes))


def test_a_body_is_frozen_and_an_altered_subject_has_none():
    dog = a_dog()
    with pytest.raises(AttributeError):
        dog.body.shape.weight = 1
    assert replace(dog, landmarks=dog.landmarks * 2).body is None


def test_the_quadruped_keeps_to_the_ranges_of_the_species_that_it_is_given():
    def stifle(subject):
        hip, knee, hock = subject.joints[[subject.rig.bone(f"left_{name}") for name in ("hip", "stifle", "hock")]]
        return np.degrees(
            np.arccos((hip - knee) @ (hock - knee) / np.linalg.norm(hip - knee) / np.linalg.norm(hock - knee))
        )

    dog, stiff = a_dog(pose="sit"), replace(DOG, joint_ranges={**DOG.joint_ranges, "stifle": (100, 162)})
    assert stifle(dog) < 80 < 99 < stifle(build_quadruped(stiff, dog.body))


def test_building_needs_no_blender_and_no_sampler(dogs):
    code = "import sys, synthrender\nfrom synthrender.bodies.building import build\n"
    code += "build(synthrender.open(sys.argv[1])[0].bodies[0])\n"
    code += (
        "print([name for name in sys.modules if name.startswith(('bpy', 'synthrender.sampling', 'synthrender.jobs'))])"
    )
    assert subprocess.run([sys.executable, "-c", code, dogs], capture_output=True, text=True).stdout == "[]\n"


def test_a_file_of_bodies_is_rendered_again_in_new_places_and_views(dogs, tmp_path):
    file = tmp_path / "mes chiens.json"
    assert run("bodies", dogs, 2, 7, "-o", file).stdout == f"{file}: 2 bodies\n"
    file.write_text(json.dumps(json.loads(file.read_text()), indent=2), "utf-16")
    arguments = ("render", "sydog", "-o", tmp_path / "set", *QUICK, "--set", f"bodies={file}", "--workers", 1)
    assert run(*arguments, "-n", 3).returncode == 0
    stored, again = synthrender.open(dogs), synthrender.open(tmp_path / "set")
    for old, new in zip((stored[2], stored[7], stored[2]), again, strict=True):
        assert new.bodies == [old.bodies[0].changed(position=(0, 0, 0))]
        assert abs(new.extrinsics - old.extrinsics).max() > 0.05
    leak = synthrender.render("sydog", tmp_path / "val", 1, seed=9, split="val", size=16, settings={"bodies": file})
    assert read_examples(leak.folder).individuals[0] == read_examples(dogs).individuals[2]
    file.write_text(stored[0].bodies[0].to_json())
    assert_refused(run(*arguments, "-n", 4), "the bodies file has changed")


@pytest.mark.parametrize(
    ("recipe", "text", "settings", "words"),
    [
        ("sydog", "[]", {}, "holds no body"),
        ("sydog", "[BODY,", {}, "not JSON"),
        ("sydog", '[BODY, {"kind": "quadruped"}]', {}, "body 1: .*missing required field"),
        ("sydog", "BODY", {"breed": "pug"}, "breed cannot be set"),
        ("sydog", "BODY", {"frames": 5}, "cannot make clips"),
        ("synhuman", "BODY", {}, "takes a human, not a quadruped"),
    ],
)
def test_a_file_of_bodies_that_cannot_be_shown_is_refused(recipe, text, settings, words, tmp_path):
    (tmp_path / "bodies.json").write_text(text.replace("BODY", a_dog().body.to_json()))
    with pytest.raises(SynthrenderError, match=words):
        next(scenes(recipe, 1, size=16, bodies=tmp_path / "bodies.json", **settings))


def test_samples_that_store_no_bodies_say_so(tmp_path):
    assert_refused(run("bodies", ROOT / "tests/data/format1", "-o", tmp_path / "a.json"), "stores no bodies")
