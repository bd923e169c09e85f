"""Reads COCO keypoints and StanfordExtra JSON."""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from synthrender.errors import SynthrenderError
from synthrender.scene.vectors import Array
from synthrender.train.examples import Examples, State, landmark_name
from synthrender.train.photo_index import Photo, PhotoIndex, read_labelled

_STANFORD_EXTRA_POINTS = 24


class _Subject(NamedTuple):
    photo: Photo
    names: list[str]
    keypoints: Array
    """K×3, with COCO's flags."""
    box: Any


def read_annotations(path: Path, images: str | os.PathLike[str] | None, limit: int | None) -> Examples:
    try:
        content = json.loads(path.read_bytes())
        is_coco = isinstance(content, dict)
        edges, subjects = (_coco if is_coco else _stanford_extra)(content)
        return _gathered(path, edges, [each for each in subjects if _labelled(each).any()][:limit], images)
    except KeyError as error:
        cause = f"an entry lacks {error}"
    except (AttributeError, IndexError, TypeError, ValueError, RecursionError) as error:
        cause = str(error)
    raise SynthrenderError(f"{path} is neither COCO keypoints nor StanfordExtra JSON: {cause}")


def _coco(content: dict[str, Any]) -> tuple[list[tuple[str, str]], Iterator[_Subject]]:
    kinds = [kind for kind in content["categories"] if kind.get("keypoints")]
    if not kinds:
        raise ValueError("no category names its keypoints")
    names = {str(kind["id"]): [landmark_name(name) for name in kind["keypoints"]] for kind in kinds}
    photos = {str(i["id"]): Photo(i["file_name"], _size(i, "width", "height")) for i in content["images"]}
    edges = []
    for kind in kinds:
        own, pairs = names[str(kind["id"])], np.array(kind.get("skeleton") or [], int).reshape(-1, 2)
        if len(set(own)) < len(own):
            raise ValueError(f"category {kind['id']} names a keypoint twice")
        # COCO counts from 1, and some tools from 0.
        edges += [(own[a], own[b]) for a, b in pairs - (0 not in pairs)]

    def subjects() -> Iterator[_Subject]:
        for entry in content["annotations"]:
            own = names.get(str(entry["category_id"]))
            if own and entry.get("keypoints") and not int(entry.get("iscrowd") or 0):
                keypoints = np.array(entry["keypoints"], float)
                if keypoints.size != 3 * len(own):
                    raise ValueError(f"annotation {entry.get('id')} has {keypoints.size} numbers for {len(own)} points")
                if str(entry["image_id"]) not in photos:
                    raise ValueError(f"annotation {entry.get('id')} is of the unlisted image {entry['image_id']}")
                yield _Subject(photos[str(entry["image_id"])], own, keypoints.reshape(-1, 3), entry.get("bbox"))

    return edges, subjects()


def _stanford_extra(content: list[dict[str, Any]]) -> tuple[list[tuple[str, str]], Iterator[_Subject]]:
    from synthrender.subjects.dog.anatomy import LANDMARKS

    names = list(LANDMARKS.names[:_STANFORD_EXTRA_POINTS])

    def subjects() -> Iterator[_Subject]:
        for entry in content:
            joints = np.array(entry["joints"], float).reshape(-1, 3)[: len(names)]
            photo = Photo(entry["img_path"], _size(entry, "img_width", "img_height"))
            # Its flag is 1 where COCO's is 2.
            yield _Subject(photo, names[: len(joints)], joints * [1, 1, 2], entry.get("img_bbox"))

    return [(LANDMARKS.names[a], LANDMARKS.names[b]) for a, b in LANDMARKS.edges], subjects()


def _size(entry: dict[str, Any], width: str, height: str) -> tuple[int, int] | None:
    return (round(float(entry[width])), round(float(entry[height]))) if entry.get(width) and entry.get(height) else None


def _labelled(subject: _Subject) -> Array:
    return np.isfinite(subject.keypoints).all(axis=1) & (subject.keypoints[:, 2] > 0)


def _gathered(
    path: Path, edges: list[tuple[str, str]], subjects: list[_Subject], images: str | os.PathLike[str] | None
) -> Examples:
    columns = {name: place for place, name in enumerate(dict.fromkeys(n for each in subjects for n in each.names))}
    points = np.zeros((len(subjects), len(columns), 2), np.float32)
    states, boxes = np.zeros(points.shape[:2], np.uint8), np.zeros((len(subjects), 4), np.float32)
    for row, subject in enumerate(subjects):
        keypoints = subject.keypoints[labelled := _labelled(subject)]
        own = np.array([columns[name] for name in subject.names])[labelled]
        points[row, own] = keypoints[:, :2]
        states[row, own] = np.where(keypoints[:, 2] >= 2, State.VISIBLE, State.HIDDEN)
        boxes[row] = subject.box or np.nan
        if not (np.isfinite(boxes[row]).all() and boxes[row, 2:].all()):
            boxes[row] = *keypoints[:, :2].min(axis=0), *np.ptp(keypoints[:, :2], axis=0)
    index = PhotoIndex(path, images)
    read = partial(read_labelled, [index.find(subject.photo) for subject in subjects])
    return Examples(str(path), list(columns), edges, points, states, boxes, np.arange(len(subjects)), read)
