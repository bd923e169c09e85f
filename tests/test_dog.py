"""The dog's shapes, coats and motion."""

import numpy as np
import pytest
from helpers import scenes
from scipy.spatial import Delaunay, KDTree

from synthrender import kit
from synthrender.bodies.species.dog.patterns import PATTERNS
from synthrender.bodies.species.dog.rig import dog_rig
from synthrender.bodies.species.dog.species import DOG
from synthrender.labels.annotate import annotate
from synthrender.sampling.dog.breeds import BREEDS
from synthrender.sampling.dog.gaits import REPERTOIRE

RECIPE = kit.recipe(kit.DOG_OPTIONS, size=16)(lambda draw: None)
LEGS = [f"{side}_{paw}" for paw in ("front_toes", "rear_toes") for side in ("left", "right")]
NEIGHBOURS = {
    "shoulder": ("scapula", "elbow"),
    "elbow": ("shoulder", "carpus"),
    "carpus": ("elbow", "front_toes"),
    "stifle": ("hip", "hock"),
    "hock": ("stifle", "rear_toes"),
}


def dogs(count, seed=0, **settings):
    settings = RECIPE.settings({"collar": 0, **settings})
    return [kit.dog(RECIPE.draw(index, settings, seed)) for index in range(count)]


def joint(dog, name):
    return dog.joints[dog.rig.bone(name)]


def paw_gaps(dog):
    return np.array([dog.parts[0].vertices[dog_rig().carried_by(paw) > 0.5, 2].min() for paw in LEGS])


@pytest.mark.parametrize(
    ("key", "landmark", "bone"),
    [
        ("size", "withers", "head"),
        ("weight", "left_elbow", "left_elbow"),
        ("leg_length", "left_elbow", "left_elbow"),
        ("body_length", "tail_root", "pelvis"),
        ("chest_width", "left_front_paw", "left_carpus"),
        ("neck_length", "nose", "head"),
        ("head_size", "nose", "jaw"),
        ("muzzle_length", "nose", "tongue_2"),
        ("ear_length", "left_ear_tip", "left_ear_4"),
        ("tail_length", "tail_tip", "tail_7"),
    ],
)
def test_a_shape_key_moves_skeleton_and_landmarks_with_the_skin(key, landmark, bone):
    rig = dog_rig()
    before, after = (rig.shaped({key: amount}).posed(rig.rest_pose()) for amount in (0, 0.3))
    point = rig.skeleton.names.index(landmark)
    assert np.linalg.norm(after.landmarks[point] - before.landmarks[point]) > 0.002
    assert np.linalg.norm(after.joints[rig.bone(bone)] - before.joints[rig.bone(bone)]) > 0.001
    assert KDTree(after.vertices).query(after.landmarks)[0].max() < 0.05


@pytest.mark.parametrize("action", REPERTOIRE.actions)
def test_joints_stay_in_range_and_limbs_out_of_the_ground_and_the_trunk(action):
    for dog in dogs(8, pose=action, fur=0):
        for side in ("left", "right"):
            for name, ends in NEIGHBOURS.items():
                a, b = (joint(dog, f"{side}_{end}") - joint(dog, f"{side}_{name}") for end in ends)
                angle = np.degrees(np.arccos(a @ b / np.linalg.norm(a) / np.linalg.norm(b)))
                assert DOG.joint_ranges[name][0] - 1 <= angle <= DOG.joint_ranges[name][1] + 1, name
        skin = dog.parts[0].vertices
        lower_legs = np.array([joint(dog, name) for name in dog.rig.bones if name.endswith(("carpus", "toes"))])
        assert skin[:, 2].min() >= 0 and lower_legs[:, 2].min() > 0
        ribs = skin[dog_rig().carried_by("back", "loin") > 0.6]
        assert (Delaunay(ribs.mean(axis=0) + 0.8 * (ribs - ribs.mean(axis=0))).find_simplex(lower_legs) < 0).all()


@pytest.mark.parametrize("action", ["stand", "sit", "sniff", "sphinx"])
def test_all_paws_are_on_the_ground(action):
    assert max(paw_gaps(dog).max() for dog in dogs(25, pose=action, fur=0)) < 0.012


@pytest.mark.parametrize("action", ["sit", "sphinx", "on_hip", "on_side", "curled", "head_on_paws"])
def test_the_body_rests_on_the_ground(action):
    body = dog_rig().carried_by("chest", "back", "loin", "waist", "pelvis", "hip") > 0.5
    assert max(dog.parts[0].vertices[body, 2].min() for dog in dogs(15, pose=action, fur=0)) < 0.015


@pytest.mark.parametrize(
    ("gait", "phases", "duty"),
    [
        ("walk", (0.16, 0.67, 0, 0.5), 0.65),
        ("trot", (0.5, 0.01, 0, 0.49), 0.41),
        ("pace", (0.04, 0.55, 0, 0.5), 0.39),
        ("transverse_gallop", (0.37, 0.66, 0, 0.2), 0.32),
        ("rotary_gallop", (0.24, 0.45, 0, 0.82), 0.27),
    ],
)
def test_gaits_have_the_published_footfalls_and_planted_paws(gait, phases, duty):
    fps = {"walk": 60, "trot": 90, "pace": 85}.get(gait, 125)
    clip = dogs(110, pose=gait, fur=0, frames=110, fps=fps, breed="labrador", puppy=0)
    toes = np.array([[joint(dog, paw) for paw in LEGS] for dog in clip])
    down = np.linalg.norm(np.diff(toes, axis=0), axis=2) < 0.001
    landings = [np.flatnonzero(np.diff(column.astype(int)) == 1) for column in down.T]
    stride = landings[2][1] - landings[2][0]
    for leg, phase in enumerate(phases):
        assert abs(((landings[leg][0] - landings[2][0]) / stride - phase + 0.5) % 1 - 0.5) < 0.05
        assert down[:stride, leg].mean() == pytest.approx(duty, abs=0.06)
    assert np.array([paw_gaps(dog) for dog in clip[1:]])[down].max() < 0.006


@pytest.mark.parametrize(
    ("actions", "seed"), [("sit,walk", 0), ("stand,sphinx", 1), ("on_hip,sit", 2), ("walk,trot", 3)]
)
def test_a_clip_changes_between_actions_smoothly(actions, seed):
    settings = RECIPE.settings({"pose": actions, "frames": 400, "fps": 80, "fur": 0, "collar": 0, "breed": "labrador"})
    for clip in range(20):
        draws = [RECIPE.draw(400 * clip + frame, settings, seed) for frame in range(150, 250)]
        ends = [kit.dog(draw) and draw.subject().params["pose"] for draw in (draws[0], draws[-1])]
        if ends[0] != ends[1]:
            break
    assert ends[0] != ends[1]
    landmarks = np.array([kit.dog(draw).landmarks for draw in draws])
    # A paw that lifts off changes speed by a few centimetres a frame; a leg that snaps round does so by 15 or more.
    assert np.linalg.norm(np.diff(landmarks, 2, axis=0), axis=2).max() < 0.06


def test_the_camera_follows_a_clip_through_a_still_world():
    frames = list(
        scenes("sydog", 12, size=32, pose="trot", frames=12, fps=10, indoors=0, ground="sand", collar=0, close_up=0)
    )
    (first, _), (last, draw) = frames[0], frames[-1]
    assert (draw.clip, draw.frame) == (0, 11)
    assert np.linalg.norm(last.camera.position - first.camera.position) > 0.5
    assert all((annotate(scene, 1, 25, 0)["visibility"] > 0).mean() > 0.8 for scene, _ in frames)
    for a, b in zip(first.props, last.props, strict=True):
        np.testing.assert_array_equal(a.vertices, b.vertices)


def test_breeds_differ_as_owners_would_expect():
    def build(breed):
        (dog,) = dogs(1, breed=breed, pose="stand", puppy=0, fur=0)
        gap = lambda a, b: np.linalg.norm(dog.landmark(a) - dog.landmark(b))  # noqa: E731
        return (
            dog.landmark("withers")[2],
            gap("withers", "tail_root"),
            gap("nose", "left_eye") / gap("left_eye", "right_eye"),
        )

    assert len(BREEDS) >= 30
    assert build("great_dane")[0] > 3 * build("chihuahua")[0]
    assert build("dachshund")[1] / build("dachshund")[0] > 1.4 * build("greyhound")[1] / build("greyhound")[0]
    assert build("pug")[2] < 0.6 * build("greyhound")[2]


def test_patterns_differ_and_an_individual_keeps_its_coat():
    coats = [dogs(1, pattern=pattern, color="red", fur=0)[0].parts[0].colors for pattern in PATTERNS]
    assert len(coats) >= 12
    assert min(abs(a - b).mean() for place, a in enumerate(coats) for b in coats[:place]) > 0.002
    two = kit.recipe(kit.DOG_OPTIONS, size=16, splits={"train": kit.Split(10, 2)})(lambda draw: None)
    first, other, again = (kit.dog(two.draw(index, two.settings({}))) for index in range(3))
    assert first.id == again.id != other.id
    np.testing.assert_array_equal(first.parts[0].colors, again.parts[0].colors)
    assert not np.allclose(first.landmarks, again.landmarks)


def test_fur_grows_from_the_posed_skin():
    for dog in dogs(6, seed=1):
        assert KDTree(dog.parts[0].vertices).query(dog.parts[1].points[:, 0])[0].max() < 0.04


def test_several_dogs_hide_but_do_not_enter_one_another():
    hidden = 0
    for scene, _ in scenes("sydog", 6, size=64, dogs=3, clutter=0, toys=0, grass_height=0, collar=0):
        a, b, c = (dog.parts[0].vertices for dog in scene.subjects)
        assert min(KDTree(p).query(q[::5])[0].min() for p, q in ((a, b), (a, c), (b, c))) > 0.005
        assert len({dog.id for dog in scene.subjects}) == 3
        hidden += (annotate(scene, 3, 25, 0)["occluder"] == 4).sum()
    assert hidden > 10


def test_the_paper_preset():
    shapes = {}
    for split, count in (("train", 40), ("val", 3), ("test", 3)):
        drawn = list(scenes("sydog", count, split=split, quality="draft", preset="paper", fur=0))
        shapes[split] = {draw.subject().params["shape"] for _, draw in drawn}
        assert all(50 <= draw.params["fov"] <= 100 and -20 <= draw.params["brightness"] <= 35 for _, draw in drawn)
    assert [len(names) for names in shapes.values()] == [6, 1, 1] and len(set.union(*shapes.values())) == 8
    labels = annotate(drawn[0][0], 1, 25, 0)
    low, high = (
        (labels["landmarks"][0].min(axis=0) - 10).clip(0),
        (labels["landmarks"][0].max(axis=0) + 10).clip(0, 256),
    )
    np.testing.assert_allclose(labels["bbox"][0], [*low, *(high - low)], atol=1e-3)
