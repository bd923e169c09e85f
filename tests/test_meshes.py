"""Mesh files, as trimesh and Blender open them."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace

import h5py
import numpy as np
import pytest
import trimesh
from helpers import QUICK, ROOT, assert_refused, contents, run, scenes
from scipy.spatial import Delaunay, KDTree

import synthrender
from synthrender import SynthrenderError, kit
from synthrender.bodies.human.anatomy import human_rig, level
from synthrender.bodies.human.likeness import has_her_skin
from synthrender.bodies.imported.paint import Picture, Stored
from synthrender.jobs.mesh import save_sample_mesh
from synthrender.revisions import REVISIONS
from synthrender.scene.colors import to_linear, to_srgb

RECIPE = kit.recipe(size=16)(lambda draw: None)
TO_Z_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
TENTH_MM = 1e-4
pytestmark = pytest.mark.filterwarnings("ignore:the model")


def draw(index=0):
    return RECIPE.draw(index, RECIPE.settings({}))


def painted(wrap, lift):
    """A card whose texture goes on beyond its edges, with a tint above 1."""
    grid = np.stack([*np.mgrid[:6, :6] / 10, np.full((6, 6), lift)], axis=-1)
    texture = np.random.default_rng(0).integers(0, 200, (5, 7, 3), np.uint8)
    card = kit.sheet(grid, (1.3, 0.5, 0.9), kit.Material(texture=texture, wrap=wrap))
    return replace(card, uv=card.uv * 2.3 - 0.6)


@pytest.fixture(scope="module")
def subjects():
    dog = kit.dog(draw(1), collar=1, pose="sit", pattern="piebald").moved((1, 2, 0), yaw=70)
    other = kit.dog(draw(2), collar=0, pose="trot").moved((-1, 0, 0))
    clothes = {"clothed": 1, "garment": "blouse", "lower_garment": "skirt"}
    woman = kit.human(draw(), skin_tone=0, marker_lines=1, hairstyle="bob", **clothes)
    cards = replace(other, parts=(painted(("mirror", "extend"), 0), painted(("extend", "repeat"), 1)))
    return {"dogs": [dog, other], "woman": [woman], "cards": [cards]}


@pytest.fixture(scope="module")
def folder(subjects, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mes modèles")
    names = "dogs.glb dogs.gltf dogs.obj dogs.PLY woman.glb woman.obj woman.ply cards.glb cards.OBJ"
    paths = [kit.save_mesh(subjects[name.split(".")[0]], folder / name) for name in names.split()]
    subprocess.run([sys.executable, ROOT / "tests/open_meshes.py", *paths], check=True, stdout=subprocess.DEVNULL)
    return folder


def in_blender(path):
    return pickle.loads(path.with_name(f"{path.name}.seen").read_bytes())


def face_colors(faces, colors, uv=None, texture=None, wrap=("repeat", "repeat")):
    """In sRGB, at each face's centre."""
    colors = np.broadcast_to(colors[..., :3], (faces.max() + 1, 3))[faces].mean(axis=1)
    if texture is not None:
        uv = uv if uv.ndim == 3 else uv[faces]
        colors = colors * Picture("", texture, Stored("uv"), wrap, False).at(uv.mean(axis=1))
    return to_srgb(colors)


def assert_looks_alike(seen, part):
    np.testing.assert_allclose(seen["vertices"][seen["faces"]], part.vertices[part.faces], atol=TENTH_MM)
    shown = face_colors(seen["faces"], seen["colors"], seen["uv"], seen["texture"])
    drawn = face_colors(part.faces, part.colors, part.uv, part.material.texture, part.material.wrap)
    np.testing.assert_allclose(shown, drawn, atol=0.02)


@pytest.mark.parametrize("name", ["dogs.glb", "dogs.gltf", "dogs.obj", "dogs.PLY"])
def test_blender_shows_each_dog_where_it_stands_in_its_colours(folder, subjects, name):
    seen = in_blender(folder / name)
    for number, dog in enumerate(subjects["dogs"], 1):
        count = len(dog.vertices)
        mesh = seen["dogs"] if name == "dogs.PLY" else seen[f"dog_{number}_skin"]
        own = slice(count) if number == 1 else slice(-count, None)
        np.testing.assert_allclose(mesh["vertices"][own], dog.vertices, atol=TENTH_MM)
        np.testing.assert_allclose(to_srgb(mesh["colors"][own]), to_srgb(dog.parts[0].colors[:, :3]), atol=0.005)


@pytest.mark.parametrize("name", ["dogs.glb", "dogs.gltf", "dogs.obj", "dogs.PLY"])
def test_trimesh_finds_dogs_watertight_and_in_the_rigs_order(folder, subjects, name):
    dog, loaded = subjects["dogs"][0], trimesh.load(folder / name)
    count, is_gltf = len(dog.vertices), ".gl" in name
    for mesh in loaded.geometry.values() if is_gltf else [loaded]:
        assert mesh.is_volume
    mesh = loaded.geometry["dog_1_skin"] if is_gltf else loaded
    vertices = mesh.vertices[:count] @ (np.eye(3) if name == "dogs.PLY" else TO_Z_UP)
    np.testing.assert_allclose(vertices, dog.vertices, atol=TENTH_MM)
    colors = mesh.visual.vertex_attributes["color"] if is_gltf else to_linear(mesh.visual.vertex_colors / 255)
    np.testing.assert_allclose(colors[:count, :3], dog.parts[0].colors[:, :3], atol=0.005)
    lost = set(map(tuple, dog.faces.tolist())) - set(map(tuple, mesh.faces.tolist()))
    assert len(lost) < 20


def test_dogs_of_any_shape_stay_watertight_when_a_reader_merges_vertices(tmp_path):
    for number, (scene, _) in enumerate(scenes("sydog", 8, size=16, collar=1)):
        path = kit.save_mesh(scene.subjects, tmp_path / "dog.ply", fur=number < 2)
        mesh = trimesh.load(path)
        assert mesh.is_volume and (len(mesh.vertices) > 11_000) == (number < 2)


@pytest.mark.parametrize(("name", "rig"), [("dogs.glb", "dog_1"), ("dogs.gltf", "dog_2"), ("woman.glb", "woman_1")])
def test_bones_have_their_names_parents_and_places(folder, subjects, name, rig):
    bones, subject = in_blender(folder / name)[rig], subjects[name.split(".")[0]][int(rig[-1]) - 1]
    names = subject.rig.bones
    assert {name: parent for name, (_, parent) in bones.items()} == {
        name: names[parent] if parent >= 0 else None for name, parent in zip(names, subject.rig.parents)
    }
    np.testing.assert_allclose([bones[name][0][:3, 3] for name in names], subject.joints, atol=TENTH_MM)
    upper_arm = np.subtract(*subject.joints[[names.index("left_elbow"), names.index("left_shoulder")]])
    assert bones["left_shoulder"][0][:3, 1] @ upper_arm > 0.98 * np.linalg.norm(upper_arm)


def test_every_weight_is_kept_and_a_turned_neck_takes_head_and_collar_along(folder, subjects):
    seen, dog = in_blender(folder / "dogs.glb"), subjects["dogs"][0]
    skin, collar = seen["dog_1_skin"], seen["dog_1_collar"]
    np.testing.assert_allclose(skin["weights"], dog.rig.weights.toarray(), atol=1e-6)
    moved = np.linalg.norm(skin["bent"] - skin["vertices"], axis=1)
    assert moved[dog.rig.regions["nose"] > 0.5].min() > 0.05 and moved[dog.rig.regions["tail"] > 0.5].max() < 1e-5
    before, after = (KDTree(skin[state]).query(collar[state])[0] for state in ("vertices", "bent"))
    assert abs(collar["bent"] - collar["vertices"]).max() > 0.02 and (after - before).max() < 0.005


def test_a_turned_arm_takes_its_sleeve_and_leaves_the_skirt(folder):
    seen = in_blender(folder / "woman.glb")
    moved = {name[8:]: abs(each["bent"] - each["vertices"]).max() for name, each in seen.items() if "bent" in each}
    assert moved["clothes_3"] > 0.05 and moved["seams_3"] > 0.05
    assert max(moved[name] for name in ("clothes_1", "clothes_2", "seams_2", "eyes", "hair_2")) < 1e-3
    skin, blouse = seen["woman_1_skin"], seen["woman_1_clothes_3"]
    before, after = (KDTree(skin[state]).query(blouse[state])[0] for state in ("vertices", "bent"))
    assert (after - before).max() < 0.03


def test_a_woman_keeps_her_marks_fabrics_and_hair(folder, subjects):
    (woman,), gltf, obj = subjects["woman"], in_blender(folder / "woman.glb"), in_blender(folder / "woman.obj")
    skin, used = woman.parts[0], np.unique(woman.faces)
    assert skin.colors[:, :3].max() > 1
    assert_looks_alike(gltf["woman_1_skin"], skin)
    clothes = [part for part in woman.parts if part.role == "clothes" and isinstance(part, kit.Mesh)]
    for seen in (gltf, obj):
        for number in range(3):
            assert_looks_alike(seen[f"woman_1_clothes_{number + 1}"], clothes[number])
        assert KDTree(seen["woman_1_hair_2"]["vertices"]).query(woman.parts[3].points)[0].max() < 0.005
    drawn, ply = face_colors(skin.faces, skin.colors, skin.uv, skin.material.texture), in_blender(folder / "woman.ply")
    for seen in (gltf["woman_1_skin"], obj["woman_1_skin"], ply["woman"]):
        np.testing.assert_allclose(seen["vertices"][: len(used)], woman.vertices[used], atol=TENTH_MM)
        if "texture" not in seen:
            shown = face_colors(seen["faces"][: len(drawn)], seen["colors"][: len(used)])
            assert abs(shown - drawn).mean() < 0.01 and abs((shown - drawn).mean()) < 0.002


@pytest.mark.parametrize("name", ["cards.glb", "cards.OBJ"])
def test_textures_wrap_as_they_are_drawn(folder, subjects, name):
    for number, card in enumerate(subjects["cards"][0].parts, 1):
        if name == "cards.OBJ":
            assert_looks_alike(in_blender(folder / name)[f"animal_1_body_{number}"], card)
            continue
        mesh = trimesh.load(folder / name).geometry[f"animal_1_body_{number}"]
        texture, tint = np.asarray(mesh.visual.material.baseColorTexture), mesh.visual.vertex_attributes["color"]
        shown = face_colors(mesh.faces, tint, mesh.visual.uv, texture, card.material.wrap)
        drawn = face_colors(card.faces, card.colors, card.uv, card.material.texture, card.material.wrap)
        assert tint.max() <= 1 and abs(shown - drawn).max() < 0.02
    wraps = [(each["wrapS"], each["wrapT"]) for each in gltf_json(folder / "cards.glb")["samplers"]]
    assert wraps == [(33648, 33071), (33071, 10497)]


def gltf_json(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])


@pytest.mark.parametrize("suffix", ["glb", "obj", "ply"])
def test_a_woman_has_opaque_briefs_and_no_skin_beneath_them(folder, subjects, suffix):
    (woman,), path = subjects["woman"], folder / f"woman.{suffix}"
    everything = trimesh.load_scene(path, process=False).to_mesh()
    tree = KDTree(everything.vertices @ (np.eye(3) if suffix == "ply" else TO_Z_UP))
    beneath = np.setdiff1d(np.arange(len(woman.vertices)), woman.faces)
    gaps = tree.query(woman.vertices[beneath])[0]
    assert len(beneath) > 1000 and TENTH_MM < gaps.min() < gaps.max() < 0.01
    assert not any("alphaMode" in material for material in gltf_json(folder / "woman.glb")["materials"])


def test_her_skin_is_open_at_the_briefs_alone(folder, subjects):
    (woman,), meshes = subjects["woman"], trimesh.load(folder / "woman.glb").geometry
    (skin := meshes["woman_1_skin"]).merge_vertices(merge_tex=True, merge_norm=True)
    assert len(skin.faces) == len(woman.faces) and meshes["woman_1_eyes"].is_volume
    rim = skin.vertices[skin.edges[trimesh.grouping.group_rows(skin.edges_sorted, require_count=1), 0]]
    heights = woman.rig.vertices[KDTree(woman.vertices).query(rim @ TO_Z_UP)[1], 2]
    assert level("briefs_hem") <= heights.min() < heights.max() <= level("briefs_top")


def test_a_woman_is_saved_only_as_she_was_built(subjects, tmp_path):
    (woman,), dog = subjects["woman"], subjects["dogs"][0]
    for altered in (replace(woman, parts=woman.parts[:4]), replace(dog, parts=woman.parts[:1])):
        with pytest.raises(SynthrenderError, match="adults only"):
            kit.save_mesh([dog, altered], tmp_path / "a.glb")
    assert not contents(tmp_path)
    changed = kit.build(woman.body.changed(height=1.8)).moved((1, 0, 0))
    assert trimesh.load(kit.save_mesh(changed, tmp_path / "a.ply"), process=False).bounds[1, 2] > 1.78


@pytest.mark.parametrize(
    "name",
    [
        *("woman.glb", "decimated.blend", "merged.blend"),
        *(pytest.param(name, marks=pytest.mark.slow) for name in ("woman.gltf", "again.fbx", "split.glb")),
    ],
)
def test_a_saved_woman_does_not_come_back_as_a_model(folder, subjects, name):
    if name == "woman.gltf":
        kit.save_mesh(subjects["woman"], folder / name)
    with pytest.raises(SynthrenderError, match="adults only"):
        kit.load_model(folder / name, {"any": 0})


def test_a_saved_woman_does_not_come_back_as_a_prop(folder):
    saved = trimesh.load(folder / "woman.ply", process=False)
    prop = kit.Mesh(saved.vertices * 0.6, saved.faces)
    camera = kit.Camera.looking_at((2, 0, 1), (0, 0, 1), fov=40, size=(16, 16))
    recipe = kit.recipe(size=16)(lambda draw: kit.Scene([], camera, kit.hdri("park"), props=[prop]))
    with pytest.raises(SynthrenderError, match="adults only"):
        recipe.scene(draw())


def test_other_meshes_are_not_taken_for_her():
    faces, rng = human_rig().faces, np.random.default_rng(0)
    assert has_her_skin(rng.permutation(faces.max() + 1)[rng.permutation(faces)])
    assert not has_her_skin(faces[human_rig().regions["near_breasts"][faces].max(axis=1) < 0.5])
    grid = np.mgrid[:200, :200].reshape(2, -1).T
    assert not has_her_skin(Delaunay(grid + rng.normal(0, 0.01, grid.shape)).simplices)


def test_a_saved_dog_is_a_model_whose_dataset_needs_its_recipe(subjects, tmp_path):
    dog = subjects["dogs"][0]
    kit.save_mesh(dog, tmp_path / "dog.glb")
    (recipe := tmp_path / "mine.py").write_text(
        "from synthrender import kit\n"
        f"DOG = kit.load_model({str(tmp_path / 'dog.glb')!r}, {{'poll': 'head', 'rump': 'pelvis'}})\n"
        "@kit.recipe(DOG.options)\n"
        "def mine(draw):\n"
        "    dog = DOG.subject(draw, scale=1.5, jitter=0)\n"
        "    return kit.Scene([dog], kit.photographer(draw, dog.outline), kit.hdri('forest'))\n"
    )
    assert run("render", recipe, "-o", tmp_path / "set", "-n", 1, "--workers", 1, *QUICK).returncode == 0
    arguments = (tmp_path / "set", 0, tmp_path / "again.glb")
    with pytest.raises(SynthrenderError, match=r"model dog\.glb; .*recipe mine with --recipe"):
        save_sample_mesh(*arguments)
    with pytest.raises(SynthrenderError, match="sydog does not load that file"):
        save_sample_mesh(*arguments, "sydog")
    again = trimesh.load_scene(save_sample_mesh(*arguments, str(recipe)))
    first = trimesh.load_scene(tmp_path / "dog.glb")
    assert again.volume == pytest.approx(1.5**3 * first.volume, rel=1e-3)
    assert set(dog.rig.bones) < set(again.graph.nodes)


def test_the_command_needs_no_blender_and_gives_the_stored_dog(dogs, tmp_path):
    code = "import sys; sys.modules['bpy'] = None\nfrom synthrender.cli import main\nmain()"
    path, sample = tmp_path / "new folder" / "Médor 1.GLB", synthrender.open(dogs)[5]
    result = subprocess.run([sys.executable, "-c", code, "mesh", dogs, "5", "-o", path], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == (f"{path}\n", "")
    graph = trimesh.load(path).graph
    joints = np.array([graph[name][0][:3, 3] for name in synthrender.open(dogs).joint_names]) @ TO_Z_UP
    in_camera = joints @ sample.extrinsics[:3, :3].T + sample.extrinsics[:3, 3]
    np.testing.assert_allclose(in_camera, sample.joints_3d[0], atol=TENTH_MM)
    assert_refused(run("mesh", dogs, 10, "-o", path), "no sample 10")


def test_what_would_give_no_mesh_or_another_is_refused(dogs, copy, tmp_path, monkeypatch):
    def refused(words, index=0, folder=dogs, name="a.glb"):
        with pytest.raises(SynthrenderError, match=words):
            save_sample_mesh(folder, index, tmp_path / "out" / name)

    refused(r"must end in one of \.glb, \.gltf, \.obj, \.ply", name="a.stl")
    refused("stores no bodies", folder=ROOT / "tests/data/format1")
    longer = synthrender.open(dogs)[3].bodies[0]
    longer = longer.changed(leg_length=longer.shape.leg_length + 0.01)
    with h5py.File(min(copy.glob("*.h5")), "r+") as shard:
        texts = ["[]", "[null]", "", f"[{longer.to_json()}]"]
        del shard["bodies"]
        shard["bodies"] = np.array(texts, h5py.string_dtype())
    refused("shows no subject", 0, copy)
    refused("recipe altered", 1, copy)
    refused("other landmarks than its bodies build", 3, copy)
    monkeypatch.setitem(REVISIONS, "places", 99)
    assert save_sample_mesh(dogs, 0, tmp_path / "a.glb").exists()
    monkeypatch.setitem(REVISIONS, "dogs", 99)
    monkeypatch.setattr("synthrender.jobs.mesh.__version__", "9.0")
    refused(f"9.0 makes other dogs .* install synthrender {synthrender.__version__}")
    assert not (tmp_path / "out").exists()


def test_only_its_own_files_are_replaced(subjects, tmp_path):
    cards = subjects["cards"]
    for name in ("a.obj", "a.obj", "é b.obj", "è b.obj"):
        meshes = trimesh.load(kit.save_mesh(cards, tmp_path / name)).geometry.values()
        assert [mesh.visual.material.image.mode for mesh in meshes] == ["RGB", "RGB"]
    assert len(list(tmp_path.glob("*.mtl"))) == 3
    for mine, name in (("b.mtl", "b.obj"), ("a.obj", "a.obj"), ("c.glb", "c.glb")):
        (tmp_path / mine).write_text("mine")
        before = contents(tmp_path)
        with pytest.raises(SynthrenderError, match=f"{mine} exists"):
            kit.save_mesh(cards, tmp_path / name)
        assert contents(tmp_path) == before


def test_save_mesh_takes_subjects_alone(subjects, tmp_path):
    dog = subjects["dogs"][0]
    for given, words in (([], "at least one"), (dog.body, r"kit\.build"), (replace(dog, parts=()), "no faces")):
        with pytest.raises(SynthrenderError, match=words):
            kit.save_mesh(given, tmp_path / "a.glb")
