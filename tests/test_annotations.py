"""What is read from COCO keypoints, StanfordExtra and shards, and what is said of the rest."""

import json
import shutil

import numpy as np
import pytest
from toys import edited, write_coco, write_named

import synthrender
from synthrender import SynthrenderError
from synthrender.bodies.quadruped.anatomy import LANDMARKS
from synthrender.dataset.exports.skeletons import ANIMAL_POSE, AP10K
from synthrender.dataset.reader import Dataset
from synthrender.sides import Sides
from synthrender.train.examples import State
from synthrender.train.gathering import gathered, in_one_naming
from synthrender.train.overlap import marks_of, unknown_part
from synthrender.train.sources import read_examples

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
DOG = list(LANDMARKS.names)


@pytest.mark.parametrize(
    ("info", "shift"),
    [
        ({"description": "my cats"}, 0.5),
        ({"description": "synthrender sydog train"}, 0),
        ({"description": "synthrender sydog train", "synthrender": "0.3.0"}, 0.5),
    ],
)
def test_keypoints_are_pixel_indices_except_in_the_exports_of_0_2_0(tmp_path, info, shift):
    path = edited(write_named(tmp_path, ["a", "b"]), lambda content: content.update(info=info))
    examples = read_examples(path)
    assert (examples.points[0] - shift).tolist() == [[0, 0], [1, 2]]
    np.testing.assert_allclose(examples.boxes[0], json.loads(path.read_text())["annotations"][0]["bbox"], rtol=1e-6)


def flagged(entry, flag):
    entry["keypoints"][2::3] = [flag] * 4


def test_what_is_skipped_is_counted(tmp_path):
    def spoil(content):
        content["categories"].append({"id": 2, "name": "ball"})
        crowd, bare, unlabelled, hidden, flat, ball, stray, _ = content["annotations"]
        crowd["iscrowd"], bare["keypoints"], flat["bbox"][2], ball["keypoints"] = 1, [], -5, None
        ball["category_id"], stray["category_id"] = 2, 7
        flagged(unlabelled, 0), flagged(hidden, 1)

    with pytest.warns(UserWarning, match="skipped 7 of 8") as said:
        examples = read_examples(edited(write_coco(tmp_path, 8), spoil))
    assert examples.files == (str(tmp_path / "images/7.png"),)
    reasons = ["marked as a crowd", "without keypoints", "with no labelled", "with every landmark hidden"]
    for reason in (*reasons, "with no box", "of the category ball", "of the category 7"):
        assert f"1 {reason}" in str(said[0].message)


def test_a_wholly_hidden_render_is_not_an_example(dogs, monkeypatch):
    whole, column = read_examples(dogs), Dataset.column

    def behind_a_wall(dataset, name):
        values = column(dataset, name)
        if name == "visibility":
            values[3] = np.minimum(values[3], 1)
        return values

    monkeypatch.setattr(Dataset, "column", behind_a_wall)
    with pytest.warns(UserWarning, match="1 with every landmark hidden"):
        assert read_examples(dogs).pictures.tolist() == [each for each in whole.pictures if each != 3]


def test_loosely_written_files_are_read(tmp_path):
    def loosen(content):
        content["categories"][0] |= {"keypoints": [], "skeleton": [[1, 2], [3, 5], [4], ["2", 3.0]]}
        flagged(content["annotations"][0], 1)

    with pytest.warns(UserWarning, match="2 of its skeleton"):
        examples = read_examples(edited(write_coco(tmp_path, 1), loosen))
    assert examples.names == ["1", "2", "3", "4"] and examples.edges == [("1", "2"), ("2", "3")]
    assert (examples.states == State.VISIBLE).all() and examples.twins is None


def test_missing_numbers_are_counted_and_text_that_is_not_json_is_named(tmp_path):
    def spoil(content):
        content["annotations"][0]["bbox"][0] = content["annotations"][1]["keypoints"][0] = None

    with pytest.warns(UserWarning, match=r"(points' extent|as unlabelled): 1") as said:
        examples = read_examples(path := edited(write_coco(tmp_path, 2), spoil))
    assert len(said) == 2 and examples.states[1, 0] == State.UNLABELLED
    np.testing.assert_array_equal(examples.boxes[0, :2], examples.points[0].min(axis=0))
    with pytest.raises(SynthrenderError, match="UTF-8"):
        read_examples(edited(path, lambda content: content.update(info="été"), "cp1252"))


def test_an_export_that_names_its_individuals_and_pairs_is_known_by_them(dogs, tmp_path):
    def as_exported(content):
        content["info"] = {"synthrender": "0.3.0", "seed": 3, "split": "train"}
        content["annotations"][0]["subject_id"] = int(Dataset(dogs)[0].subject_id[0])

    path = write_named(tmp_path, ["eyeL", "eyeR", "L5"], keypoint_flip_map=[["L5", "L5"]])
    examples = read_examples(edited(path, as_exported))
    assert examples.twins.tolist() == [1, 0, 2] and examples.individuals[0] == read_examples(dogs).individuals[0]


def two_kinds(folder, names):
    def split(content):
        content["categories"].append(content["categories"][0] | {"id": 2, "name": "Râteau"})
        content["annotations"][1]["category_id"] = 2

    return edited(write_coco(folder, 3, names), split)


def test_categories_are_not_merged_unsaid_and_can_be_chosen(tmp_path):
    numbered, named = two_kinds(tmp_path / "a", list("1234")), two_kinds(tmp_path / "b", list("wxyz"))
    with pytest.raises(SynthrenderError, match=r"toy, Râteau number their points.*--category"):
        read_examples(numbered)
    with pytest.warns(UserWarning, match="toy, Râteau are taken as one"):
        assert len(read_examples(named)) == 3
    assert read_examples(numbered, categories=("râteau",)).files == (str(tmp_path / "a/images/1.png"),)
    assert len(read_examples(numbered, categories=("toy", "Râteau"))) == 3
    with pytest.raises(SynthrenderError, match="no cat with keypoints; choose from: toy, Râteau"):
        read_examples(named, categories=("cat",))
    with pytest.raises(SynthrenderError, match="unknown category 'cat'"):
        gathered([named], None, None, None, None, None, ("toy", "cat"))


@pytest.mark.parametrize(
    "stated", [{"flip_idx": [2, 1, 0]}, {"flip_pairs": [[0, 2]]}, {"keypoint_flip_map": [["P", "r"], ["q", "q"]]}]
)
def test_a_file_states_its_pairs(tmp_path, stated):
    assert read_examples(write_named(tmp_path, "pqr", **stated)).twins.tolist() == [2, 1, 0]


def test_empty_or_wrong_pairs_in_a_file_do_not_overrule_its_names(tmp_path):
    names = ["nose", "eyeL", "eyeR", "tail"]
    assert read_examples(write_named(tmp_path / "a", names, flip_idx=[0, 1, 2, 3])).twins.tolist() == [0, 2, 1, 3]
    with pytest.warns(UserWarning, match="do not fit"):
        assert read_examples(write_named(tmp_path / "b", names, flip_pairs=[[2, 3]])).twins.tolist() == [0, 2, 1, 3]


def test_twins_follow_their_landmarks_into_a_models_order(tmp_path):
    examples = read_examples(write_named(tmp_path / "a", ["LF_paw", "RF_paw", "leftear", "rightear", "nose"]))
    assert examples.matched(["rf_paw", "leftear", "chin", "nose", "lf_paw"]).twins.tolist() == [4, -1, -1, 3, 0]
    assert read_examples(write_named(tmp_path / "b", ["eyeL", "eyeR", "LWing"])).twins is None


def test_a_renders_stated_pairs_hold(dogs, monkeypatch):
    dataset = Dataset(dogs)
    dataset.sides = Sides.of(DOG, [("Nose", "chin")])
    monkeypatch.setattr("synthrender.train.sources.open_dataset", lambda _: dataset)
    assert read_examples(dogs).twins[DOG.index("nose")] == DOG.index("chin")


@pytest.mark.parametrize(
    ("skeleton", "table"), [("ap10k", AP10K), ("animalpose", ANIMAL_POSE), ("stanfordextra", dict(enumerate(DOG[:24])))]
)
def test_other_skeletons_are_matched_by_meaning_both_ways(dogs, tmp_path, skeleton, table):
    synthrender.export(dogs, tmp_path, skeleton=skeleton)
    shards, theirs = read_examples(dogs), read_examples(tmp_path)
    back = theirs.matched(DOG)
    labelled = back.states >= State.HIDDEN
    assert set(back.labelled_names) == set(table.values()) - {""}
    np.testing.assert_allclose(back.points[labelled], shards.points[labelled], atol=1e-3)
    # A model has only the names that were labelled.
    own, ours = theirs.matched(theirs.labelled_names), shards.matched(theirs.labelled_names)
    np.testing.assert_allclose(ours.points[own.states > 0], own.points[own.states > 0], atol=1e-3)
    np.testing.assert_array_equal(ours.twins, own.twins)
    assert set(in_one_naming([theirs, shards])[0].labelled_names) <= set(DOG)
    assert in_one_naming([theirs, theirs])[0].names == theirs.names


def test_ap10ks_elbow_is_the_carpus_however_it_is_spelt_but_a_persons_is_not(tmp_path):
    short = [
        name.replace("left", "L").replace("right", "R").replace("front", "F").replace("back", "B") for name in AP10K
    ]
    for folder, names in (("a", list(AP10K)), ("b", short)):
        examples = read_examples(write_named(tmp_path / folder, names))
        assert examples.matched(DOG).points[0, DOG.index("left_carpus"), 0] == list(AP10K).index("left_elbow") + 0.5
        assert examples.unmatched(DOG) == ["neck"]
    joints = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
    person = ["nose", *(f"{side}_{joint}" for joint in joints for side in ("left", "right"))]
    assert read_examples(write_named(tmp_path / "c", person)).in_our_names().names == person


def test_animal_poses_own_file_has_corners_for_boxes(tmp_path):
    legs = [f"{end}_{joint}" for joint in ("elbow", "knee", "paw") for end in ("front", "back")]
    names = [f"{side}_{part}" for part in ("eye", "ear", *legs) for side in ("left", "right")]
    names += ["nose", "throat", "withers", "tailbase"]

    def as_published(content):
        content["images"] = {"0": "0.png"}
        content["annotations"][0] |= {"bbox": [10, 20, 40, 70], "keypoints": [[k, k, 1] for k in range(20)]}

    examples = read_examples(edited(write_named(tmp_path, names), as_published)).matched(DOG)
    assert examples.boxes.tolist() == [[10, 20, 30, 50]] and (examples.states == State.VISIBLE).sum() == 20
    assert examples.points[0, DOG.index("right_hock"), 0] == names.index("right_back_knee") + 0.5


def test_stanford_extra_is_read_by_its_splits(tmp_path):
    write_coco(tmp_path, 6).unlink()
    dogs = [{"img_path": f"{row}.png", "img_bbox": [0, 0, 9, 9], "joints": [[row, 1, 1]] * 24} for row in range(6)]
    (path := tmp_path / "StanfordExtra_v12.json").write_text(json.dumps(dogs))

    def rows(place, **choice):
        return read_examples(place, **choice).points[:, 0, 0].tolist()

    with pytest.warns(UserWarning, match="dogs of every split"):
        assert len(rows(path)) == 6
    splits = {"train": [4, 0, 2], "val": [5], "test": [1, 3]}
    for split, own in splits.items():
        np.save(file := tmp_path / f"{split}_stanford_StanfordExtra_v12.npy", own)
        assert rows(file) == own
        with pytest.warns(UserWarning, match=f"{len(own)} of its 6 dogs that {split}_"):
            assert rows(path, split=split) == own
    with pytest.warns(UserWarning):
        (trained,), val = gathered([path], None, None, path, None, None, ())
    assert (len(trained), len(val)) == (3, 1)
    assert len(rows(shutil.copy(path, tmp_path / "mine.json"))) == 6

    np.save(file, [6])
    with pytest.raises(SynthrenderError, match="not a list of row numbers"):
        rows(file)
    file.unlink()
    with pytest.raises(SynthrenderError, match="no single test split"):
        rows(path, split="test")


def test_photos_are_known_by_content_and_individuals_by_seed_split_and_id(dogs, copy, tmp_path):
    trained, val = write_coco(tmp_path / "a", 3), write_coco(tmp_path / "b", 3, seed=1)
    shutil.copy(tmp_path / "a/images/0.png", tmp_path / "b/images/1.png")
    with pytest.warns(UserWarning, match="1 of the 3 subjects .* left out"):
        assert unknown_part(read_examples(val), marks_of([read_examples(trained)])).pictures.tolist() == [0, 2]

    marks = marks_of([read_examples(dogs)])
    with pytest.raises(SynthrenderError, match="only training data"):
        unknown_part(read_examples(copy), marks)
    others = synthrender.render("sydog", tmp_path / "others", 1, seed=4, size=32, quality="draft")
    assert others[0].subject_id == Dataset(dogs)[0].subject_id
    assert len(unknown_part(read_examples(others.folder), marks)) == 1
