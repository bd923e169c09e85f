"""Labels never meet another set's picture of the same name."""

import json
from pathlib import Path

import pytest
from PIL import Image

from synthrender import SynthrenderError
from synthrender.train.sources import read_examples


def lay_out(top, labels, photos):
    """`labels` maps each annotation file to the names that it lists. No two files label a picture alike."""
    for shade, name in enumerate(photos):
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 8), shade).save(top / name)
    for place, (file, names) in enumerate(labels.items()):
        entry = {"category_id": 1, "bbox": [0, 0, 8, 8], "keypoints": [place, 1, 2]}
        content = {
            "images": [{"id": number, "file_name": name} for number, name in enumerate(names)],
            "annotations": [entry | {"image_id": number} for number in range(len(names))],
            "categories": [{"id": 1, "keypoints": ["nose"]}],
        }
        (top / file).parent.mkdir(parents=True, exist_ok=True)
        (top / file).write_text(json.dumps(content))
    return top / next(iter(labels))


VAL, ONE = {"annotations_val.json": ["0.png"]}, ["0.png"]


@pytest.mark.parametrize(
    ("labels", "photos", "images"),
    [
        (VAL, ["images/train/0.png"], None),
        (VAL, ["images/train/0.png"], "images"),
        (VAL, ["Training_images/0.png"], "."),
        (VAL, ["images/val/1.png", "backup/0.png"], None),
        (VAL, ["masks/0.png"], None),
        ({"annotations_val.json": ["0.png", "1.png"]}, ["images/val/0.png", "images/1.png"], None),
        ({"annotations_train2.json": ONE}, ["images/train/0.png"], None),
        ({"annotations/person_keypoints_val2017.json": ONE}, ["train2017/0.png"], None),
        ({"val/labels.json": ONE}, ["train/0.png"], "."),
        ({"annotations_cats.json": ONE, "annotations_dogs.json": ONE}, ["images/dogs/0.png"], None),
        ({"labels_day1.json": ONE}, ["day2/0.png"], None),
        (VAL | {"annotations.json": ONE}, ["images/0.png"], None),
        ({"val.json": ONE, "train.json": ONE}, ["0.png"], None),
        ({"labels.json": ["images/val/0.png"]}, ["images/train/0.png"], None),
        ({"labels.json": ["video1/0.png"]}, ["video2/0.png"], None),
        ({"labels.json": ["rex/0.png"]}, ["rex/1.png", "fido/0.png"], None),
        ({"labels.json": ["rex/0.png", "fido/0.png"]}, ["fido/0.png"], None),
    ],
)
def test_a_missing_photo_is_not_taken_from_another_set(tmp_path, labels, photos, images):
    with pytest.raises(SynthrenderError, match=r"[01]\.png.*(--images|there is only)"):
        read_examples(lay_out(tmp_path, labels, photos), images and tmp_path / images)


@pytest.mark.parametrize(
    ("labels", "photos", "images"),
    [
        (VAL, ["images/val/0.png", "images/train/0.png", "images/0.png"], None),
        (VAL, ["images/val/0.png", "images/train/0.png"], "images"),
        (VAL, ["images/val/0.png", "images/train/0.png"], "images/train"),
        (VAL, ["images/train/0.png"], "images/train"),
        (VAL, ["Images/Valid/0.PNG", "Images/Train/0.png"], None),
        (VAL | {"annotations_train.json": ["1.png"]}, ["images/0.png", "images/1.png"], None),
        (VAL | {"annotations_train.json": ONE}, ["images/0.png", "images/train/0.png"], None),
        ({"annotations_val.json": ["images/val/0.png"]}, ["images/val/0.png", "images/train/0.png"], None),
        ({"annotations_val.json": ["train/0.png"]}, ["train/0.png"], None),
        ({"annotations/person_keypoints_val2017.json": ONE}, ["val2017/0.png", "train2017/0.png"], None),
        ({"annotations/ap10k-val-split1.json": ONE}, ["data/0.png"], None),
        ({"labels.json": ["D:\\shoot\\video1\\0.png"]}, ["all/video1/0.png", "all/video2/0.png"], None),
        ({"labels_all.json": ONE, "labels_train.json": ONE}, ["images/train/0.png"], None),
        ({"labels.json": ["/0.png"]}, ["images/0.png"], None),
        ({"labels.json": ["/home/me/pictures/0.png"]}, ["images/0.png"], None),
        ({"a/labels.json": ONE}, ["photos/deep/0.png", "a/0.png"], "photos"),
        ({"a/labels.json": ONE}, ["a/0.png", "photos/1.png"], "photos"),
    ],
)
def test_usual_layouts_give_the_right_photo(tmp_path, labels, photos, images):
    examples = read_examples(lay_out(tmp_path, labels, photos), images and tmp_path / images)
    assert Path(examples.files[0]).samefile(tmp_path / photos[0])


def test_a_split_cut_from_a_whole_file_shares_its_photos(tmp_path):
    whole = lay_out(tmp_path, {"annotations.json": ["0.png", "1.png"]}, ["images/0.png", "images/1.png"])
    content = json.loads(whole.read_text())
    (tmp_path / "annotations_val.json").write_text(json.dumps(content | {"annotations": content["annotations"][1:]}))
    assert read_examples(tmp_path / "annotations_val.json").files == (str(tmp_path / "images/1.png"),)


def test_images_given_for_one_file_do_not_replace_anothers(tmp_path):
    path = lay_out(tmp_path, {"b/labels.json": ONE}, ["b/images/0.png", "photos/0.png"])
    with pytest.raises(SynthrenderError, match=r"could be .*photos.* or .*images"):
        read_examples(path, tmp_path / "photos", images_shared=True)
