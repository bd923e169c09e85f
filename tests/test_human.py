"""The torso's shapes, landmarks, clothes and poses."""

import numpy as np
import pytest
from helpers import scenes
from scipy.spatial import KDTree

from synthrender.jobs.job import Job
from synthrender.labels.annotate import annotate
from synthrender.scene.vectors import vertex_normals
from synthrender.subjects.human.anatomy import LANDMARKS, patch
from synthrender.subjects.human.chart import along_arm, arm_share
from synthrender.subjects.human.figure import figure
from synthrender.subjects.human.garments import UPPER
from synthrender.subjects.human.hair import STYLES
from synthrender.subjects.human.measures import distances
from synthrender.subjects.human.posing import Stance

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


def test_600_characters_match_the_published_measures():
    job, rows = Job.checked("synhuman", {"pose": "arms_down"}), []
    for index in range(600):
        own = job.draw(index).subject()
        build = figure(own)
        rows.append(distances(build.form()[0].posed(Stance(own, build.wall).pose)))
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
        above, fold = skin[patch(side)[1][-3, 36]], at(f"{side}_inframammary")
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
        arms = skin.vertices[(arm_share() > 0.9) & (along_arm(rig.vertices)[0] > 0.16)]
        trunk = (arm_share() < 0.1) & (rig.vertices[:, 2] < 1.37)
        distance, near = KDTree(skin.vertices[trunk]).query(arms)
        height = ((arms - skin.vertices[trunk][near]) * normals[trunk][near]).sum(axis=1)
        assert height[distance < 0.06].min(initial=0) > -0.005


def test_hair_over_the_shoulders_hides_landmarks():
    assert len(STYLES) >= 8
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
