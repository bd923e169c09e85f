"""The torso's shapes, landmarks, clothes and poses."""

import json
from typing import get_args

import numpy as np
import pytest
from helpers import scenes
from scipy.spatial import KDTree

from synthrender import SynthrenderError, kit
from synthrender.bodies.human.anatomy import LANDMARKS, LOWER_SPOKE, SIDES, human_rig, level, patch, region
from synthrender.bodies.human.body import HairstyleName, HumanBody, LowerGarment, UpperGarment
from synthrender.bodies.human.building import build_human
from synthrender.bodies.human.chart import down_arm
from synthrender.bodies.human.figure import figure
from synthrender.bodies.human.garments import LOWER, UPPER
from synthrender.bodies.human.hairstyles import HAIRSTYLES
from synthrender.bodies.human.measures import distances
from synthrender.bodies.human.posing import Standing
from synthrender.geometry.vectors import length, vertex_normals
from synthrender.jobs.job import Job
from synthrender.labels.annotate import annotate
from synthrender.sampling.human.human import human_body
from synthrender.scene.data import plain, traits_of

PUBLISHED = {
    "left_notch_to_nipple": (20.0, 2.4),
    "right_notch_to_nipple": (20.0, 2.4),
    "left_nipple_to_fold": (6.4, 1.1),
    "left_base_width": (13.3, 1.8),
    "nipple_to_nipple": (20.3, None),
    "left_areola_diameter": (4.5, None),
    "shoulder_breadth": (36.5, 1.8),
    "chest_circumference": (94.7, 8.3),
    "notch_to_umbilicus": (35.0, 2.2),
}
EXTREMES = [
    {"breast_volume": 130, "ptosis": 0, "weight": -0.8, "height": 1.45},
    {"breast_volume": 1600, "ptosis": 3, "weight": 2, "areola": 8},
    {"breast_volume": 1600, "ptosis": 0, "breast_spacing": -0.8, "breast_width": -1.4},
    {"breast_volume": 200, "ptosis": 3, "height": 1.95, "age": 90},
    {"surgery": "mastectomy", "surgery_side": "both"},
    {"surgery": "implants", "breast_width": 1.4, "breast_height": 0.9, "asymmetry": 0.5},
]


def torsos(count, **settings):
    return scenes("synhuman", count, **{"size": 32, "surgery": "none", **settings})


def codes(scene):
    return dict(zip(LANDMARKS.names, annotate(scene, 1, 64, 0)["occluder"][0]))


def drawn_body(index=0, **settings):
    return human_body(Job.checked("synhuman", settings, size=16).draw(index))


def arrays(woman):
    found = [woman.landmarks]
    for part in woman.parts:
        holders = (*vars(part).values(), part.material.texture)
        found += [value for value in holders if isinstance(value, np.ndarray)]
    return found


def same(first, second):
    return len(first.parts) == len(second.parts) and all(map(np.array_equal, arrays(first), arrays(second)))


def test_600_characters_match_the_published_measures():
    job, rows = Job.checked("synhuman", {"pose": "arms_down"}), []
    for index in range(600):
        body = human_body(job.draw(index))
        build = figure(body)
        rows.append(distances(build.form()[0].posed(Standing(body, build.wall).pose)))
    for name, (mean, spread) in PUBLISHED.items():
        values = [row[name] for row in rows]
        assert abs(np.mean(values) - mean) <= (spread or 0.15 * mean), name
        assert np.std(values) >= (spread or 0), name


@pytest.mark.parametrize("settings", EXTREMES)
def test_landmarks_stay_anatomical_at_the_extremes(settings):
    ((scene, _),) = torsos(1, **settings, pose="arms_down", clothed=0, lean=0, sway=0, twist=0)
    (woman,) = scene.subjects
    at, skin = woman.landmark, woman.parts[0].vertices
    assert len(woman.landmarks) == 64
    assert KDTree(skin).query(woman.landmarks)[0].max() < 0.015
    assert (np.diff(woman.landmarks[:7, 2]) < 0).all()
    for side, sign in (("left", 1), ("right", -1)):
        assert at(f"{side}_breast_superior")[2] > at(f"{side}_pole_upper")[2] > at(f"{side}_nipple")[2]
        across = [
            sign * at(f"{side}_{name}")[1] for name in ("breast_medial", "areola_medial", "nipple", "areola_lateral")
        ]
        assert (np.diff(across) > 0).all()
        # The fold is a hollow: the point lies behind the line from the breast above it to the chest below.
        above, fold = skin[patch(side)[1][-3, LOWER_SPOKE]], at(f"{side}_inframammary")
        assert settings.get("surgery") == "mastectomy" or above[0] > fold[0]
        assert abs(at(f"{side}_breast_inferomedial")[2] - fold[2]) < 0.04


@pytest.mark.parametrize("grade", range(4))
def test_ptosis_and_volume_are_as_set_and_an_overhang_hides_the_fold(grade):
    volume = 500 if grade else 180
    fixed = {"asymmetry": 0, "pose": "arms_down", "clothed": 0, "hairstyle": "bun", "view": "frontal", "lean": 0}
    for scene, draw in torsos(3, ptosis=grade, breast_volume=volume, elevation=-10 * (not grade), **fixed):
        measures = draw.subject().params["measures"]
        assert measures["left_ptosis_grade"] == measures["right_ptosis_grade"] == grade
        assert measures["left_breast_volume"] == pytest.approx(volume, rel=0.03)
        assert codes(scene)["left_inframammary"] == (grade > 0)
        assert codes(scene)["left_nipple"] == 0


@pytest.mark.parametrize("garment", UPPER)
def test_clothes_cover_the_skin_without_being_pierced(garment):
    for scene, _ in torsos(3, clothed=1, garment=garment, hairstyle="bun", view="frontal", seed=len(garment)):
        woman, hidden = scene.subjects[0], codes(scene)
        assert all(hidden[name] for name in hidden if "nipple" in name or "areola" in name)
        cloth = [part for part in woman.parts if part.role == "clothes" and hasattr(part, "faces")]
        points = np.concatenate([part.vertices for part in cloth])
        breasts = np.concatenate([patch(side)[1][:12].ravel() for side in ("left", "right")])
        normals = np.concatenate([vertex_normals(part.vertices, part.faces) for part in cloth])
        skin = woman.parts[0].vertices[breasts]
        near = KDTree(points).query(skin)[1]
        assert ((points[near] - skin) * normals[near]).sum(axis=1).min() > -0.001
        if garment not in ("bra", "sports_bra"):
            assert all(hidden[f"{side}_{name}"] for side in ("left", "right") for name in ("waist", "costal_margin"))


def test_loose_cloth_bridges_the_cleavage_and_hangs_from_the_bust():
    ((scene, _),) = torsos(1, clothed=1, garment="gown", breast_volume=700, ptosis=0, weight=0)
    woman = scene.subjects[0]
    cloth = KDTree(
        np.concatenate([part.vertices for part in woman.parts if part.role == "clothes" and hasattr(part, "faces")])
    )
    assert cloth.query(woman.landmark("left_nipple"))[0] < 0.03
    assert cloth.query(woman.landmark("xiphoid"))[0] > 0.025
    assert cloth.query(woman.landmark("left_costal_margin"))[0] > 0.025


@pytest.mark.parametrize("pose", ["arms_down", "on_hips", "behind_back", "raised", "overhead"])
@pytest.mark.parametrize("weight", [-0.8, 0.5, 2])
def test_arms_stay_out_of_the_body(pose, weight):
    for scene, _ in torsos(2, pose=pose, weight=weight, clothed=0):
        skin, rig = scene.subjects[0].parts[0], scene.subjects[0].rig
        normals = vertex_normals(skin.vertices, np.vstack([rig.faces, rig.fields["briefs_faces"]]))
        arms = skin.vertices[(region("arm") > 0.9) & (down_arm() > 0.16)]
        trunk = (region("arm") < 0.1) & (rig.vertices[:, 2] < level("neck_base") + 0.02)
        distance, near = KDTree(skin.vertices[trunk]).query(arms)
        height = ((arms - skin.vertices[trunk][near]) * normals[trunk][near]).sum(axis=1)
        assert height[distance < 0.06].min(initial=0) > -0.005


def test_hair_over_the_shoulders_hides_landmarks():
    assert len(HAIRSTYLES) >= 8
    hidden = [
        code
        for scene, _ in torsos(4, size=256, hairstyle="over_shoulders", clothed=0, view="frontal")
        for code in codes(scene).values()
    ]
    assert hidden.count(3) >= 4


def test_val_shares_no_character_design_room_or_viewpoint_with_train():
    seen = {}
    for split in ("train", "val"):
        drawn = list(scenes("synhuman", 25, split=split, size=16, clothed=1, hairstyle="afro"))
        seen[split] = {
            fact
            for scene, draw in drawn
            for fact in (
                ("id", scene.subjects[0].id),
                *(draw.subject().params[name] for name in ("garment_design", "lower_garment_design")),
                *(draw.params[name] for name in ("environment", "hdri")),
                ("elevation", int(np.floor(draw.params["elevation"]))),
            )
        }
    assert not seen["train"] & seen["val"]


def test_a_clip_moves_smoothly_from_pose_to_pose():
    job = Job.checked(
        "synhuman",
        {"frames": 40, "fps": 7, "pose": "arms_down,overhead,on_hips", "clothed": 0, "hairstyle": "afro"},
        seed=1,
        size=16,
    )
    draws = [job.draw(index) for index in range(40)]
    joints = np.array([job.recipe.scene(draw).subjects[0].joints for draw in draws])
    assert len({draw.subject().params["pose"] for draw in draws}) == 2
    assert np.linalg.norm(np.diff(joints, 2, axis=0), axis=2).max() < 0.08


@pytest.mark.parametrize("index", [0, 17, 21, 39])
def test_json_rebuilds_a_moved_woman(index):
    job = Job.checked("synhuman", {"frames": 40, "fps": 7, "pose": "raised,on_hips"}, seed=1, size=16)
    woman = kit.human(job.draw(index)).moved((1, -2, 0.1), yaw=70).moved((0.3, 0, 0), yaw=-200)
    body = HumanBody.from_plain(json.loads(woman.body.to_json()))
    assert body == woman.body and hash(body) == hash(woman.body)
    assert (0 < body.pose.arm_change < 1) == (index in (17, 21))
    again = build_human(body)
    assert again.body == body and again.measures == woman.measures and again.clothed == woman.clothed
    for name in ("landmarks", "vertices", "joints", "turns"):
        np.testing.assert_allclose(getattr(again, name), getattr(woman, name), rtol=0, atol=1e-4)


def test_building_is_pure():
    body = drawn_body(clothed=1)
    first = build_human(body)
    assert not same(first, build_human(drawn_body(1)))
    assert same(first, build_human(body))


def test_every_field_changes_her_and_has_a_name_of_its_own():
    style = (0.5, 0.5, True, 0)
    body = drawn_body(age=60, clothed=1, garment="bra", lower_garment="briefs", hairstyle="afro", surgery="none")
    body = body.changed(arms="raised", next_arms="overhead", arm_change=0.5, arm_style=style, next_arm_style=style)
    sections = (body.shape, body.skin, body.hair, body.clothes, body.pose)
    values = {name: value for section in sections for name, value in plain(section).items()}
    changes = {name: not value for name, value in values.items() if isinstance(value, bool)}
    for name, (low, high, _) in (trait for section in sections for trait in traits_of(type(section)).items()):
        changes[name] = low if values[name] > (low + high) / 2 else high
    changes |= {"ancestry": {"african": 0, "asian": 1, "caucasian": 0}, "moles": 500, "hair_color": (0.5, 0.1, 0)}
    changes |= {"left_surgery": "implants", "right_surgery": "reduction", "hairstyle": "bob", "garment": "none"}
    changes |= {"lower_garment": "jeans", "garment_design": 900, "lower_garment_design": 900, "arms": "on_hips"}
    changes |= {"next_arms": "on_hips", "arm_style": (1, 0, False, 0), "next_arm_style": (0.5, 0.5, True, 1)}
    assert changes.keys() == values.keys() and len(values) == sum(len(plain(section)) for section in sections)
    woman = build_human(body)
    assert [name for name, value in changes.items() if same(woman, build_human(body.changed(**{name: value})))] == []


def test_changes_do_what_they_say():
    body = drawn_body(age=40, weight=0, height=1.7, clothed=0, lower_garment="jeans", pose="on_hips", surgery="none")
    woman, heavier = build_human(body), build_human(body.changed(weight=1.8))
    assert heavier.measures["chest_circumference"] > woman.measures["chest_circumference"] + 3
    wrist = woman.rig.bone("left_wrist")
    for each in (woman, heavier):
        assert length(each.joints[wrist] - each.landmark("left_iliac_crest")) < 0.13
    lifted = build_human(body.changed(next_arms="arms_down", arm_change=0.9).changed(arms="overhead"))
    assert lifted.joints[wrist, 2] > lifted.landmark("nape")[2]
    assert not woman.clothed and build_human(body.changed(garment="bra")).clothed
    assert body.changed(garment="dress").clothes.lower_garment == "briefs"
    with pytest.raises(SynthrenderError, match="worn with briefs"):
        body.changed(garment="dress", lower_garment="jeans")
    dark, grey = (build_human(body.changed(age=age, greying=True, hair_color=(0.02,) * 3)) for age in (40, 80))
    assert grey.parts[3].colors.mean() > 5 * dark.parts[3].colors.mean()


def test_a_body_can_name_every_garment_and_hairstyle():
    assert get_args(UpperGarment) == ("none", *UPPER) and get_args(LowerGarment) == tuple(LOWER)
    assert get_args(HairstyleName) == tuple(HAIRSTYLES)


def test_camera_and_room_follow_the_body_and_not_the_log():
    job = Job.checked("synhuman", {"view": "left_oblique", "fov": 25, "setting": "clinic", "flash": 0}, size=16)
    body, views = human_body(job.draw(0), height=1.5), []
    for height in (1.5, 1.8):
        draw = job.draw(0)
        camera = kit.torso_camera(draw, build_human(body.changed(height=height, age=60)))
        draw.note(azimuth=-100 * height)
        views.append((camera.focus, kit.room(draw, camera).props[0].vertices))
    assert views[1][0] / views[0][0] == pytest.approx(1.2)
    np.testing.assert_allclose(views[0][1], views[1][1], atol=1e-5)
    with pytest.raises(SynthrenderError, match="frames a woman"):
        kit.torso_camera(job.draw(0), next(scenes("sydog", 1, size=16, fur=0))[0].subjects[0])


def test_the_breast_and_areola_regions_end_at_their_landmarks():
    rig = human_rig()
    vertex = dict(zip(LANDMARKS.names, rig.anchors.argmax(axis=1)))
    breast, areola = region("breast"), region("areola")
    assert breast.dtype == areola.dtype == bool and breast[areola].all()
    for side in SIDES:
        assert areola[vertex[f"{side}_nipple"]] and not areola[vertex[f"{side}_pole_lower"]]
        for flags, edge in ((areola, "areola_lateral"), (breast, "inframammary")):
            around = rig.faces[(rig.faces == vertex[f"{side}_{edge}"]).any(axis=1)]
            assert flags[vertex[f"{side}_{edge}"]] and not flags[around].all()
