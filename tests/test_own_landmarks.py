"""Landmarks that users choose: how they are tied, seen, stored, set and exported."""

import json
import warnings
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import yaml
from helpers import ROOT, scenes

import synthrender
from synthrender import SynthrenderError, kit
from synthrender.bodies.imported.library import keeping_files
from synthrender.geometry.probing import Probe
from synthrender.jobs.job import Job
from synthrender.labels.annotate import annotate
from synthrender.labels.occluders import Occluder
from synthrender.scene.marking import marking

PLAIN = kit.recipe(size=64)(lambda draw: None)
EXAMPLE = ROOT / "examples" / "gait_markers.yaml"
MODEL = ROOT / "tests" / "golden" / "model.glb"
JOINTS = kit.Landmarks(joints=True, built_in=True)


def draw(index=0):
    return PLAIN.draw(index, PLAIN.settings({}))


@pytest.fixture(scope="module")
def dog():
    return kit.dog(draw(), breed="malinois", pose="stand", fur=0, collar=0, puppy=0, head_turn=0)


@pytest.fixture(scope="module")
def woman():
    return kit.human(draw(1), garment="bra", clothed=1, pose="on_hips", hairstyle="pixie", breast_volume=900, twist=0)


@pytest.fixture(scope="module")
def load():
    """Loads the model again and again, with one Blender."""
    with keeping_files({}) as files:
        kit.load_model(MODEL, {"tip": "tip"}, height=1)

    def load(landmarks, **options):
        with keeping_files(files):
            return kit.load_model(MODEL, landmarks, height=1, **options)

    return load


def occluders(subject, azimuth, elevation=0):
    camera = kit.Camera.framing(subject.outline, azimuth, elevation, 20, 0.8, (64, 64))
    found = annotate(kit.Scene([subject], camera, kit.hdri("city")), 1, len(subject.landmarks), 0)["occluder"][0]
    return dict(zip(subject.rig.skeleton.names, found))


def skin_of(subject):
    return Probe(subject.vertices.astype(float), subject.faces)


def test_the_nearest_place_is_that_which_trimesh_finds():
    import trimesh

    ball = kit.ball((0, 0, 0), (1, 0.5, 0.3), "red")
    probe = Probe(ball.vertices.astype(float), ball.faces)
    triangles = probe.points[probe.faces]
    triangles = triangles[trimesh.triangles.area(triangles) > 1e-9]
    for point in np.random.default_rng(0).normal(0, 0.6, (20, 3)):
        nearest = trimesh.triangles.closest_point(triangles, np.tile(point, (len(triangles), 1)))
        assert probe.within(point).distances[0] == pytest.approx(np.linalg.norm(nearest - point, axis=1).min())


def test_points_keep_their_place_on_in_and_off_the_skin_of_any_dog(dog):
    rest = dog.rest_shape
    face, shares = rest.faces[(rest.faces == 1406).any(axis=1)][0], np.array([0.2, 0.3, 0.5])
    inside, outside = (0.05, 0, 0.4), (-0.11, 0, 0.57)
    points = {"left_a": 1406, "left_b": shares @ rest.vertices[face], "heart": inside, "over_back": outside}
    marks = kit.Landmarks(points | {"left_joint": "left_hip"}, mirror=True)
    ties = marking(rest, marks).ties
    np.testing.assert_allclose(ties["heart"].anchor @ rest.points, [inside], atol=1e-6)
    np.testing.assert_allclose(ties["over_back"].anchor @ rest.points, [outside], atol=1e-6)
    np.testing.assert_allclose(ties["right_a"].place, rest.vertices[1406] * [1, -1, 1], atol=1e-3)
    for index, (breed, pose) in enumerate([("pug", "sit"), ("mastiff", "trot"), ("dachshund", "bow")]):
        own = kit.dog(draw(index), breed=breed, pose=pose, fur=0).with_landmarks(marks).moved((1, 2, 0), 70)
        drawn, skin = own.parts[0].vertices, skin_of(own)
        np.testing.assert_allclose(own.landmark("left_a"), drawn[1406], atol=1e-6)
        np.testing.assert_allclose(own.landmark("left_b"), shares @ drawn[face], atol=1e-6)
        np.testing.assert_allclose(own.landmark("right_joint"), own.joints[own.rig.bone("right_hip")])
        assert skin.within(own.landmark("right_a")).distances[0] < 1e-6
        assert np.isfinite(skin.chords(own.landmark("heart")).distances).all()
        assert np.isfinite(skin.chords(own.landmark("over_back")).distances).mean() < 0.6
        for name in ("heart", "over_back"):
            growth = skin.within(own.landmark(name)).distances[0] / abs(ties[name].height)
            assert 0.6 < growth / (1 + own.body.shape.size) < 1.7


def test_the_ready_set_is_the_joints_after_the_built_in_landmarks(dog):
    both = dog.with_landmarks(JOINTS)
    skeleton = both.rig.skeleton
    np.testing.assert_array_equal(both.landmarks[:25], dog.landmarks)
    bones = [dog.rig.bone(name.removesuffix("_joint")) for name in skeleton.names[25:]]
    np.testing.assert_array_equal(both.landmarks[25:], dog.joints[bones])
    assert (skeleton.kind, skeleton.sides.mirrorable, len(bones)) == ("quadruped", True, 35)
    assert ("left_hip_joint", "right_hip_joint") in skeleton.sides.pairs
    edges = {(skeleton.names[a], skeleton.names[b]) for a, b in skeleton.edges}
    assert {("left_hip_joint", "left_stifle_joint"), ("nose", "chin")} <= edges
    assert len(edges) == len(dog.rig.skeleton.edges) + 34


def test_a_joint_is_seen_through_its_own_limb_alone(dog):
    points = {"left_flank": 1406, "left_under": (-0.171, 0.05, 0.443), "left_in_leg": (0.15, 0.06, 0.2)}
    own = dog.with_landmarks(kit.Landmarks(points, mirror=True, joints=True))
    for azimuth, near, far in ((90, "left", "right"), (-90, "right", "left")):
        found = occluders(own, azimuth)
        for name in ("shoulder_joint", "hip_joint", "scapula_joint", "flank", "under"):
            assert (found[f"{near}_{name}"], found[f"{far}_{name}"]) == (Occluder.NOTHING, Occluder.BODY)
        assert not any(found[name] for name in found if not name.startswith(far))
    assert occluders(own, 0, 10)["left_hip_joint"] == occluders(own, 180, 10)["left_shoulder_joint"] == Occluder.BODY
    assert not occluders(own, 180, 10)["left_hip_joint"] and not occluders(own, 0, 10)["left_shoulder_joint"]


def test_a_womans_points_are_hidden_by_her_body_before_her_clothes(woman):
    rig = woman.rig
    nipple = int(rig.anchors[[rig.skeleton.names.index("left_nipple")]].argmax())
    points = {"left_tip": nipple, "left_elbow": "left_elbow", "left_eye": "left_eye", "spine": (-0.04, 0, 1.25)}
    own = woman.with_landmarks(kit.Landmarks(points, mirror=True))
    np.testing.assert_allclose(own.landmark("left_tip"), woman.landmark("left_nipple"), atol=1e-6)
    np.testing.assert_allclose(own.landmark("right_tip"), woman.landmark("right_nipple"), atol=1e-3)
    front, back = occluders(own, 0), occluders(own, 180)
    assert [front[name] for name in points] == [Occluder.CLOTHES, 0, 0, Occluder.BODY]
    assert [back[name] for name in points] == [Occluder.BODY, 0, Occluder.BODY, 0]
    assert own.rig.skeleton.kind == "human" and own.clothed and own.measures == woman.measures


@pytest.mark.parametrize("spot", ["left_hip", "pelvis", (0.1, 0, 0.8), (-0.1, 0.05, 0.82), "a hidden vertex"])
def test_no_way_puts_a_landmark_beneath_the_briefs(woman, spot):
    if spot == "a hidden vertex":
        spot = int(np.setdiff1d(woman.rig.fields["briefs_faces"], woman.faces)[0])
    marks = kit.Landmarks({"low": spot})
    content = json.loads(woman.body.to_json()) | {"landmarks": {"points": [["low", spot]]}}
    for attempt in (
        lambda: woman.with_landmarks(marks),
        lambda: woman.body.changed(landmarks=marks),
        lambda: kit.build(woman.body.with_landmarks(marks)),
        lambda: kit.body_from_json(content),
        lambda: Job.checked("synhuman", {"landmarks": marks}, size=16),
    ):
        with pytest.raises(SynthrenderError, match="adults only: the landmark low lies beneath the briefs"):
            attempt()


def test_a_woman_with_own_landmarks_keeps_every_limit(woman):
    own, sky = (
        woman.with_landmarks(kit.Landmarks({"mid_sternum": "left_knee"}, pairs=[["mid_sternum"] * 2])),
        kit.hdri("city"),
    )
    kit.Scene([own.moved(yaw=10)], kit.torso_camera(draw(), own), sky)
    with pytest.raises(SynthrenderError, match="framing is clinical"):
        kit.Scene([own], kit.Camera.looking_at((1, 0, 0.45), own.landmark("mid_sternum"), 30), sky)
    with pytest.raises(SynthrenderError, match="cannot be altered"):
        replace(woman, parts=woman.parts[:1]).with_landmarks(own.body.landmarks)
    with pytest.raises(ValueError, match="read-only"):
        own.built_in[:] = 0


def test_a_body_keeps_its_landmarks_and_ties_them_once(dog):
    marks = kit.read_landmarks(EXAMPLE)
    own = dog.with_landmarks(marks).moved((3, 1, 0), 40)
    assert kit.body_from_json(own.body.to_json()) == own.body
    rebuilt = kit.build(kit.body_from_json(own.body.to_json()))
    np.testing.assert_allclose(rebuilt.landmarks, own.landmarks, atol=1e-5)
    np.testing.assert_allclose(own.landmark("withers"), dog.moved((3, 1, 0), 40).landmark("withers"))
    assert kit.build(own.body.changed(weight=1.2)).rig is rebuilt.rig is own.rig
    assert kit.build(own.body.changed(landmarks=None)).rig is dog.rig
    without = {name: value for name, value in json.loads(dog.body.to_json()).items() if name != "landmarks"}
    assert kit.body_from_json(without) == dog.body
    assert own.with_landmarks(JOINTS).rig is dog.with_landmarks(JOINTS).rig


@pytest.mark.parametrize(
    ("points", "pairs", "twin"),
    [
        ("Left Hip", [], "Right Hip"),
        ("hip.L", [], "hip.R"),
        ("hipLeft", [], "hipRight"),
        ("l_leftover", [["l_leftover", "other"]], "other"),
        ("linke Hüfte", ["linke Hüfte:rechte Hüfte"], "rechte Hüfte"),
    ],
)
def test_a_mirrored_twin_is_named_and_paired(dog, points, pairs, twin):
    marks = kit.Landmarks({points: "left_hip", "rump": "pelvis"}, [["rump", points]], pairs, mirror=True)
    skeleton = dog.with_landmarks(marks).rig.skeleton
    assert (skeleton.names, skeleton.flip, skeleton.edges) == ((points, twin, "rump"), [1, 0, 2], ((2, 0), (2, 1)))


def test_unsure_sides_are_told(dog):
    with pytest.warns(UserWarning, match="no sure twin for: left_hip"):
        kit.Landmarks({"left_hip": "left_hip"})
    with pytest.warns(UserWarning, match="no side to mirror"):
        kit.Landmarks({"hip": "left_hip"}, mirror=True)
    with pytest.warns(UserWarning, match="lie to one side.*: scar"):
        Job.checked("sydog", {"landmarks": {"scar": 1406}}, size=16)
    with warnings.catch_warnings(action="error"):
        dog.with_landmarks(kit.Landmarks({"scar": 1406}, pairs=[("scar", "scar")]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("far: [0, 0, 2]", "the landmark far: it is 1.2. m off the rest shape"),
        ("a: 9982", "the landmark a: the skin has vertices 0 to 9981"),
        ("a: left_knee", "the landmark a: unknown bone 'left_knee'; choose from: chest"),
        ("a: [0, 0]", "the landmark a: a point is"),
        ("a: [0, nan, 0]", "the landmark a: a point is"),
        ("a: 1\na: 2", "a is given twice"),
        ("points: {a: 1}\nedge: [[a, a]]", "unknown key 'edge'"),
        ("a: 1\nedges: [[a, b]]", "unknown landmark 'b'"),
        ("a: 1\nb: 2\nedges: [a, b]", "edges are lists of names"),
        ("a: 1\npairs: [[a]]", "a pair is two"),
        ("Nose: 1\nbuilt_in: true", "already a landmark Nose"),
        ("a: 1\nbuilt_in: [snout]", "unknown built-in landmark 'snout'"),
        ("right_a: 1406\nmirror: true", "right_a lies on the subject's own left"),
        ("left_a: pelvis\nmirror: true", "right_a: the joint pelvis has no twin"),
        ("left_a: 3814\nmirror: true", "right_a: its twin lies on the midline"),
        ("a: 1\nmirror: maybe", "mirror is true or false"),
        ("=1+1: 1", "name takes letters"),
        ("a: [1", "not YAML"),
        ("- a", "must map names to points"),
        ("edges: []", "at least one name"),
    ],
)
def test_a_wrong_file_is_explained(dog, tmp_path, content, cause):
    (tmp_path / "a.yaml").write_text(content)
    with pytest.raises(SynthrenderError, match=cause):
        dog.with_landmarks(kit.read_landmarks(tmp_path / "a.yaml"))


def test_a_file_reads_alike_however_it_is_saved(tmp_path):
    wanted = kit.Landmarks({"no": 10, "7": (0.001, 0, 0.4), "épaule": "chest"}, [["no", "7", "épaule"]], built_in=True)
    flat = (
        "no: 010\r\n7: [1e-3, 0, .4]\r\ne\u0301paule: chest\r\nEdges: [[no, 7, épaule]]\r\nbuilt-in: Yes\r\npairs:\r\n"
    )
    nested = json.dumps({"landmarks": dict(wanted.points), "edges": wanted.edges, "built_in": True}, indent="\t")
    for name, text in (("a, b.yml", flat), ("a.JSON", nested)):
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            (tmp_path / name).write_bytes(text.encode(encoding))
            assert PLAIN.settings({"landmarks": str(tmp_path / name)})["landmarks"].landmarks == wanted


def test_the_option_changes_only_the_landmarks():
    (usual, first), (own, second) = (
        next(scenes("sydog", 1, size=16, dogs=2, **s)) for s in ({}, {"landmarks": "joints"})
    )
    assert [len(subject.landmarks) for subject in own.subjects] == [35, 35]
    np.testing.assert_array_equal(own.camera.extrinsics, usual.camera.extrinsics)
    assert first.record([0]) == second.record([0]) and "landmarks" not in second.params
    with pytest.raises(SynthrenderError, match="only quadrupeds"):
        next(scenes("synhuman", 1, size=16, landmarks="joints"))
    with pytest.raises(SynthrenderError, match="there is no file 'joint'"):
        Job.checked("sydog", {"landmarks": "built_in,joint"})


def test_a_recipe_may_fix_the_option_or_have_its_own(dog):
    def scene(subject):
        return kit.Scene([subject], kit.Camera.looking_at((2, 0, 1), (0, 0, 0)), kit.hdri("city"))

    fixed = kit.recipe()(lambda draw: scene(kit.dog(draw, fur=0, landmarks="built_in,joints")))
    assert len(next(scenes(fixed, 1))[0].subjects[0].landmarks) == 60
    own = kit.recipe([kit.Fixed("landmarks", 3)])(lambda draw: scene(dog.moved((draw["landmarks"], 0, 0))))
    (subject,) = next(scenes(own, 1, landmarks=5))[0].subjects
    assert subject.rig is dog.rig and subject.body.position[0] == 5


def test_a_model_takes_points_when_loaded_and_later(load):
    rest = load({"tip": "tip"}).rest_shape
    vertex = int(rest.vertices[:, 1].argmax())
    points = {"on": rest.vertices[vertex], "counted": f"v{vertex}", "inside": (0, 0, 0.7), "off": (0, 0, 1.03)}
    model = load(points)
    still = model.subject(draw(), clip="rest", jitter=0, scale=1, shape_fat_belly=0)
    np.testing.assert_allclose(still.landmarks, [points["on"], points["on"], (0, 0, 0.7), (0, 0, 1.03)], atol=1e-5)
    bowed = model.subject(draw(), clip_start=0.5, jitter=0, scale=1, shape_fat_belly=1)
    np.testing.assert_allclose(bowed.landmarks[:2], bowed.vertices[[vertex, vertex]], atol=1e-5)
    assert np.linalg.norm(bowed.landmark("inside") - (0, 0, 0.7)) > 0.1
    assert np.isfinite(skin_of(bowed).chords(bowed.landmark("inside")).distances).all()
    assert skin_of(bowed).within(bowed.landmark("off")).distances[0] == pytest.approx(0.03, abs=1e-3)
    assert not occluders(still, 0)["inside"] and occluders(still, -90)["on"] == Occluder.BODY

    later = bowed.with_landmarks(kit.Landmarks({"waist": "upper", "hat": ("hat", 0)}, built_in=["off"]))
    assert later.rig.skeleton.names == ("off", "waist", "hat") and later.rig.skeleton.kind == "model"
    np.testing.assert_allclose(kit.build(kit.body_from_json(later.body.to_json())).landmarks, later.landmarks)
    assert load({**points, "inside": (0, 0, 0.6)}).identity != model.identity
    with pytest.raises(SynthrenderError, match="the landmark far: it is"):
        load({"far": (1, 1, 1)})


def test_a_rendered_set_rebuilds_resumes_and_exports(tmp_path):
    (file := tmp_path / "own.yaml").write_text("left_flank: 1406\nmirror: true\nedges: [[withers, left_flank]]")
    settings = {"landmarks": f"built_in,joints,{file}", "fur": 0}
    options = {"size": 32, "quality": "draft", "layers": "joints", "workers": 1, "progress": False}
    dataset = synthrender.render("sydog", tmp_path / "set", 2, settings=settings, **options)
    names, sample = dataset.landmark_names, dataset[1]
    assert names[-2:] == ["left_flank", "right_flank"] and dataset.manifest.flip[-2:] == [61, 60]
    joints = [dataset.joint_names.index(name.removesuffix("_joint")) for name in names[25:60]]
    np.testing.assert_array_equal(sample.landmarks_3d[0, 25:60], sample.joints_3d[0, joints])
    rebuilt = kit.build(sample.bodies[0]).landmarks @ sample.extrinsics[:3, :3].T + sample.extrinsics[:3, 3]
    np.testing.assert_allclose(rebuilt, sample.landmarks_3d[0], atol=1e-4)

    (tmp_path / "bodies.json").write_text(sample.bodies[0].to_json())
    for more, count in (({}, 62), ({"landmarks": "built_in"}, 25)):
        again = next(scenes("sydog", 1, size=16, bodies=tmp_path / "bodies.json", **more))[0]
        assert len(again.subjects[0].landmarks) == count

    synthrender.export(tmp_path / "set", tmp_path / "yolo", format="yolo")
    described = yaml.safe_load(next((tmp_path / "yolo").glob("*.yaml")).read_text())
    assert (described["kpt_shape"], described["flip_idx"]) == ([62, 3], dataset.manifest.flip)
    synthrender.export(tmp_path / "set", tmp_path / "ap10k", skeleton="ap10k")
    coco = json.loads(next((tmp_path / "ap10k").rglob("*.json")).read_text())
    assert len(coco["annotations"][0]["keypoints"]) == 17 * 3

    for text, outcome in (
        (file.read_text() + "\n# A comment.", nullcontext()),
        (
            file.read_text().replace("1406", "left_hip"),
            pytest.raises(SynthrenderError, match="landmarks list has changed"),
        ),
    ):
        file.write_text(text)
        with outcome:
            synthrender.render("sydog", tmp_path / "set", 2, settings=settings, **options)
