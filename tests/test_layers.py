"""The layers parts, surface and vertices against the bodies themselves, and all layers on their way to the user."""

import json
import pickle
import shutil
from contextlib import closing
from dataclasses import replace

import h5py
import numpy as np
import pytest
from helpers import ROOT, assert_refused, run, scenes
from PIL import Image
from scipy import sparse
from scipy.spatial import KDTree
from test_cluster import NODE, cluster  # noqa: F401

import synthrender
from synthrender import kit, limits
from synthrender.bodies.species.dog.rig import dog_rig
from synthrender.dataset.preview import preview
from synthrender.errors import SynthrenderError
from synthrender.geometry.body_parts import body_parts, part_names
from synthrender.jobs.job import Job
from synthrender.labels.annotate import annotate

NEW = ("parts", "surface", "flow", "vertices")
CHOICES = {"seed": 2, "size": 48, "quality": "draft", "workers": 1, "layers": list(limits.LAYERS)}
CHOICES["settings"] = {"frames": 2, "dogs": "1..2", "negatives": 0.3, "pose": "trot"}
SKY = kit.hdri("city")
PLAIN = Job.checked(kit.recipe()(lambda draw: None))


def labelled(scene, layers=("mask", "depth", "parts", "surface", "vertices")):
    return annotate(scene, len(scene.subjects), len(scene.subjects[0].landmarks), 0, layers)


def scene_of(recipe, size=128, **settings):
    return next(scenes(recipe, 1, size=size, **settings))[0]


def seen(subject, azimuth, size=160):
    return kit.Scene([subject], kit.Camera.framing(subject.outline, azimuth, 8, 20, 0.95, (size, size)), SKY)


def part_at(labels, rig, pixel):
    return part_names(rig)[labels["parts"][int(pixel[1]), int(pixel[0])]]


@pytest.fixture(scope="module")
def model():
    return kit.load_model(ROOT / "tests/golden/model.glb", {"tip": "tip"}, height=1)


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    """Clips of one dog, of two and of none."""
    dataset = synthrender.render("sydog", tmp_path_factory.mktemp("layers"), 8, shard_size=3, **CHOICES)
    assert {len(sample.bodies) for sample in dataset} == {0, 1, 2}
    return dataset


def test_a_dogs_landmarks_lie_on_their_parts():
    (dog,) = scene_of("sydog", breed="malinois", pose="stand", fur=0, collar=1, puppy=0, mixed=0).subjects
    sided = {"ear_tip": "ear", "front_paw": "front_paw", "rear_paw": "rear_paw", "carpus": "front_lower_leg"}
    sided |= {"hock": "rear_lower_leg", "stifle": "rear_upper_leg", "elbow": "front_upper_leg"}
    for side, azimuth in (("left", 70), ("right", -70)):
        scene = seen(dog, azimuth, 256)
        labels, expected = labelled(scene), {f"{side}_{a}": f"{side}_{b}" for a, b in sided.items()}
        expected |= {"nose": "head", "chin": "head", "mid_back": "trunk", "tail_tip": "tail"}
        found = {name: part_at(labels, dog.rig, scene.camera.project(dog.landmark(name))) for name in expected}
        assert found == expected
        assert {"collar", "neck"} <= {part_names(dog.rig)[number] for number in np.unique(labels["parts"])}


def test_a_womans_landmarks_lie_on_their_parts():
    bare = {"clothed": 0, "view": "frontal", "pose": "arms_down", "ptosis": 0, "hairstyle": "bun", "surgery": "none"}
    scene = scene_of("synhuman", 256, **bare)
    (woman,), labels = scene.subjects, labelled(scene)
    expected = {"neck_front": "neck", "mid_sternum": "trunk", "umbilicus": "trunk"}
    for side in ("left", "right"):
        expected |= {f"{side}_nipple": f"{side}_areola", f"{side}_pole_upper": f"{side}_breast"}
    assert {
        name: part_at(labels, woman.rig, scene.camera.project(woman.landmark(name))) for name in expected
    } == expected
    whole = kit.Scene([woman], kit.Camera.looking_at((4, 0, 1), (0, 0, 0.9), 30, (200, 200)), SKY)
    labels = labelled(whole)
    for bone, part in {"left_elbow": "left_arm", "right_fingers": "right_hand", "pelvis": "garment"}.items():
        assert part_at(labels, woman.rig, whole.camera.project(woman.joints[woman.rig.bone(bone)])) == part


def test_fur_belongs_to_the_part_that_it_grows_from(model):
    dog = scene_of("sydog", breed="samoyed", pose="stand", collar=0).subjects[0]
    for subject in (dog, model.subject(PLAIN.draw(0), fur_length=0.1)):
        furs, names = [part for part in subject.parts if part.role == "fur"], body_parts(subject.rig)
        corners = subject.vertices[subject.faces]
        for fur in furs:
            from_root = np.linalg.norm(subject.vertices[fur.origins] - fur.points[:, 0], axis=1)
            assert from_root.max() < np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max()
        shown = np.bincount(labelled(seen(subject, 70))["parts"].ravel())[1:].argmax() + 1
        own = [fur.subset(names.numbers[fur.origins] == shown, True) for fur in furs]
        assert set(np.unique(labelled(seen(replace(subject, parts=tuple(own)), 70), ["parts"])["parts"])) == {0, shown}


def test_a_model_is_divided_by_its_bones(model):
    subject = model.subject(PLAIN.draw(0))
    labels, names = labelled(seen(subject, 40)), part_names(model.rig)
    on_skin = labels["mask"] > 0
    nearest = KDTree(model.rig.vertices).query(labels["surface"][on_skin])[1]
    bones = np.array(model.rig.bones)[model.rig.weights.toarray().argmax(axis=1)[nearest]]
    assert len(set(bones)) > 1 and (np.array(names)[labels["parts"][on_skin]] == bones).mean() > 0.9


def test_the_slightest_bones_of_a_large_rig_join_their_parents():
    count, rig = 400, dog_rig()
    owners = np.argsort(np.argsort(rig.vertices[:, 0])) * count // len(rig.vertices)
    bones = {"bones": tuple(f"b{n}" for n in range(count)), "parents": (np.arange(count) - 1) // 2}
    found = body_parts(replace(rig, **bones, weights=sparse.eye_array(count, format="csr")[owners], fields={}))
    assert 250 < len(found.names) <= 256 and found.numbers.min() > 0
    for own, name in set(zip(owners.tolist(), np.array(found.names)[found.numbers])):
        assert bin(own + 1).startswith(bin(int(name[1:]) + 1)), "a bone or one of its ancestors"


def reprojected(labels, slot, rig):
    """Finds surface points on the rest skin, and takes them through `vertices` to pixels. Returns how far they miss."""
    rows, columns = (
        each[::5] for each in np.nonzero(np.isfinite(labels["surface"][..., 0]) & (labels["mask"] == slot + 1))
    )
    points, corners = labels["surface"][rows, columns].astype(float), rig.vertices[rig.faces].astype(float)
    near = KDTree(corners.mean(axis=1)).query(points, min(60, len(corners)))[1]
    offsets = points[:, None] - corners[near, 0]
    edges = corners[near, 1:] - corners[near, :1]
    shares = np.einsum("nka,nkab->nkb", offsets, np.linalg.pinv(edges))
    weights = np.dstack([1 - shares.sum(axis=2), shares])
    within = (weights.min(axis=2) > -1e-3) & (
        abs(np.einsum("nkb,nkba->nka", shares, edges) - offsets).max(axis=2) < 1e-6
    )
    clip = np.einsum("nkc,nkca->nka", weights, labels["vertices"][slot][rig.faces[near]]) @ labels["intrinsics"].T
    misses = np.linalg.norm(clip[..., :2] / clip[..., 2:] - np.dstack([columns, rows])[0, :, None] - 0.5, axis=2)
    return np.where(within, misses, np.inf).min(axis=1)


def test_surface_reprojects_onto_its_own_pixel(model):
    furred = model.subject(PLAIN.draw(0), fur_length=0.05)
    dogs, woman = scene_of("sydog", dogs=2, breed="husky"), scene_of("synhuman", clothed=1, garment="bra")
    for scene in (dogs, woman, seen(furred, 40, 96)):
        labels = labelled(scene)
        np.testing.assert_array_equal(labels["parts"] > 0, labels["mask"] > 0)
        assert np.isnan(labels["surface"][labels["mask"] == 0]).all()
        for slot, subject in enumerate(scene.subjects):
            misses = reprojected(labels, slot, subject.rig)
            assert len(misses) > 30 and misses.max() < 0.01


def test_only_a_subjects_own_fur_leaves_its_surface_bare():
    scene = scene_of("sydog", breed="samoyed", pose="stand", collar=1, indoors=0, ground="grass", grass_height=0.2)
    (dog,) = scene.subjects
    shorn = replace(dog, parts=tuple(part for part in dog.parts if part.role != "fur"))
    furred, bare = labelled(scene), labelled(replace(scene, subjects=[shorn]))
    np.testing.assert_array_equal(furred["surface"], bare["surface"])
    on_skin = (bare["parts"] > 0) & (bare["parts"] != part_names(dog.rig).index("collar"))
    np.testing.assert_array_equal(np.isfinite(bare["surface"][..., 0]), on_skin)
    other = replace(dog, parts=dog.parts[1:3]).moved((scene.camera.position - dog.landmark("withers")) * 0.1)
    hidden = labelled(replace(scene, subjects=[dog, other]), ["mask", "surface"])
    assert (on_skin & (hidden["mask"] == 2)).any() and np.isnan(hidden["surface"][hidden["mask"] == 2]).all()


def test_nothing_beneath_clothes_hair_or_briefs_is_a_surface():
    (woman,) = scene_of("synhuman", clothed=0, lower_garment="briefs").subjects
    labels = labelled(kit.Scene([woman], kit.Camera.looking_at((4, 1, 1), (0, 0, 0.9), 30, (128, 128)), SKY))
    covers = [part_names(woman.rig).index(name) for name in ("garment", "hair")]
    assert set(covers) < set(np.unique(labels["parts"]))
    assert np.isnan(labels["surface"][np.isin(labels["parts"], covers)]).all()
    low, high = (woman.rig.sites[name].centre[2] for name in ("briefs_hem", "briefs_top"))
    for points in (labels["surface"], woman.rig.vertices[labels["faces"]].mean(axis=1)):
        assert not ((points[..., 2] > low + 0.03) & (points[..., 2] < high - 0.03) & (abs(points[..., 1]) < 0.3)).any()


def test_a_replaced_skin_is_refused_and_a_recoloured_one_is_not(model):
    scene = scene_of("sydog", 32, fur=0, collar=0)
    (dog,), ball = scene.subjects, kit.ball((0, 0, 0.3), 0.3)
    (skin,) = dog.parts

    def with_parts(*parts, layers=("vertices",)):
        return labelled(replace(scene, subjects=[replace(dog, parts=parts)]), layers)

    np.testing.assert_array_equal(
        with_parts(replace(skin, colors=np.ones(3)), ball)["vertices"], labelled(scene)["vertices"]
    )
    for parts in ([ball], [skin.moved((0, 0, 0.01))], [replace(skin, faces=skin.faces[:100])]):
        with pytest.raises(SynthrenderError, match="the recipe replaced"):
            with_parts(*parts)
    own = model.subject(PLAIN.draw(0))
    with pytest.raises(SynthrenderError, match="the recipe replaced"):
        labelled(seen(replace(own, parts=tuple(part.moved((0, 0, 0.01)) for part in own.parts)), 0))
    for given, name in ((None, "other"), ("head", "head")):
        labels = with_parts(replace(ball, body_part=given), layers=("parts", "surface"))
        assert part_names(dog.rig)[labels["parts"].max()] == name and np.isnan(labels["surface"]).all()
    with pytest.raises(SynthrenderError, match="unknown body part 'wing'"):
        with_parts(replace(ball, body_part="wing"), layers=["parts"])
    for layer in ("parts", "vertices"):
        with pytest.raises(SynthrenderError, match=f"the layer {layer} needs"):
            annotate(scene, 1, 25, 0, [layer], model.rig)


def test_stored_layers_are_those_of_the_stored_bodies(stored):
    np.testing.assert_array_equal(stored.faces, dog_rig().faces)
    for sample in stored:
        assert sample.part_names == stored.part_names == list(part_names(dog_rig()))
        np.testing.assert_array_equal(sample.parts > 0, sample.mask > 0)
        np.testing.assert_array_equal(sample.faces, stored.faces)
        assert np.isnan(sample.flow).all() if sample.frame else np.isfinite(sample.flow).mean() > 0.99
        assert np.isfinite(sample.surface).any() == bool(sample.bodies)
        assert np.isnan(sample.vertices[len(sample.bodies) :]).all()
        for body, vertices in zip(sample.bodies, sample.vertices):
            expected = kit.build(body).vertices @ sample.extrinsics[:3, :3].T + sample.extrinsics[:3, 3]
            np.testing.assert_allclose(vertices, expected, atol=1e-5)
    with h5py.File(next(stored.folder.glob("*2.h5"))) as shard:
        assert list(shard.attrs["part_names"]) == stored.part_names
        assert {name: (shard[name].shape, shard[name].dtype) for name in (*NEW, "faces")} == {
            "parts": ((3, 48, 48), np.uint8),
            "surface": ((3, 48, 48, 3), np.float32),
            "flow": ((3, 48, 48, 2), np.float32),
            "vertices": ((3, 2, len(dog_rig().vertices), 3), np.float32),
            "faces": (dog_rig().faces.shape, np.int32),
        }


def assert_same_layers(a, b):
    for name in (*NEW, "faces"):
        np.testing.assert_array_equal(a[name], b[name])


def test_a_stream_in_the_other_engine_gives_the_same_layers_from_any_start(stored):
    with closing(synthrender.stream("sydog", 4, engine="eevee", **CHOICES)) as stream:
        sample = pickle.loads(pickle.dumps(next(stream)))
    assert_same_layers(sample, pickle.loads(pickle.dumps(stored[4])))
    assert sample.part_names == stored.part_names
    job = Job.checked("sydog", CHOICES["settings"], size=48, layers=CHOICES["layers"])
    assert sum(getattr(value, "nbytes", 0) for value in sample.values()) < job.sample_bytes


def test_a_resumed_dataset_is_the_same_and_edited_part_names_are_refused(stored, tmp_path):
    folder = shutil.copytree(stored.folder, tmp_path / "set")
    next(folder.glob("*6-*.h5")).unlink()
    assert_same_layers(synthrender.render("sydog", folder, 8, **CHOICES)[6], stored[6])
    assert run("verify", folder).returncode == 0
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"part_names": manifest["part_names"][::-1]}))
    assert_refused(run("verify", folder), "edited", "part_names")


@pytest.mark.slow
def test_ray_gives_the_same_layers(stored, cluster, tmp_path):  # noqa: F811
    cluster.add_node(**NODE)
    for ours, theirs in zip(
        synthrender.render("sydog", tmp_path, 8, ray=cluster.address, **CHOICES), stored, strict=True
    ):
        assert_same_layers(ours, theirs)


def test_a_loader_collates_every_layer(stored):
    data = pytest.importorskip("torch.utils.data")
    batch = next(iter(data.DataLoader(stored, batch_size=8)))
    for name in (*NEW, "faces"):
        np.testing.assert_array_equal(batch[name].numpy(), [sample[name] for sample in stored])


def test_a_recipe_without_any_subject_takes_every_layer(tmp_path):
    def scene(draw):
        return kit.Scene([], kit.Camera.looking_at((2, 0, 1), (0, 0, 0), size=draw.size), SKY, [kit.box((0, 0, 0), 1)])

    dataset = synthrender.render(kit.recipe(size=16)(scene), tmp_path / "set", 2, layers=limits.LAYERS, workers=1)
    sample = dataset[1]
    assert (dataset.part_names, sample.vertices.shape, dataset.faces.shape) == (["none"], (1, 0, 3), (0, 3))
    assert not sample.parts.any() and np.isnan(sample.surface).all() and np.isnan(sample.flow).all()
    for layer in limits.LAYERS:
        preview(dataset, tmp_path / f"{layer}.png", 0, None, 16, None, layer)
        assert Image.open(tmp_path / f"{layer}.png").size == (32, 16)


def test_preview_shows_every_layer_and_refuses_a_missing_one(stored, tmp_path):
    start, pictures = next(sample.index for sample in stored if sample.bodies), {}
    for layer in (None, *limits.LAYERS):
        preview(stored, tmp_path / f"{layer}.png", start, 1, 48, False, layer)
        pictures[layer] = np.array(Image.open(tmp_path / f"{layer}.png"))[:48]
        preview(stored, tmp_path / f"{layer}.gif", start, None, 48, None, layer)
        assert Image.open(tmp_path / f"{layer}.gif").n_frames == 2
    assert len({picture.tobytes() for picture in pictures.values()}) == len(pictures)
    sample = stored[start]
    parts, colors = sample.parts[sample.parts > 0], pictures["parts"][sample.parts > 0]
    assert len(set(parts)) == len(np.unique(colors, axis=0)) == len(np.unique(np.column_stack([parts, colors]), axis=0))
    assert (pictures["vertices"][np.isfinite(sample.surface)] > 30).all()
    assert run("preview", stored.folder, "--layer", "Flow", "-o", tmp_path / "a.mp4").returncode == 0
    old = ROOT / "tests/data/format1"
    assert_refused(run("preview", old, "--layer", "flow", "-o", tmp_path / "b.png"), "no layer flow", "mask, depth")
    assert_refused(run("preview", old, "--layer", "albedo", "-o", tmp_path / "b.png"), "unknown layer 'albedo'")
    assert synthrender.open(old).part_names == [] and synthrender.open(old).faces is None
