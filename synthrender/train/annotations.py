"""Gathers the subjects of an annotation file, and their photos, into examples."""

import json
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

from synthrender.errors import SynthrenderError
from synthrender.train.coco import read_coco
from synthrender.train.examples import Examples, State, usable_rows
from synthrender.train.labels import Labels, Selection
from synthrender.train.photo_index import PhotoIndex, read_labelled
from synthrender.train.stanford_extra import labels_of_split, read_stanford_extra


def read_annotations(given: Path, selection: Selection) -> Examples:
    """`given` is the JSON, or one of StanfordExtra's split files."""
    split_file = given if given.suffix.lower() == ".npy" else None
    path = labels_of_split(given) if split_file else given
    try:
        content = json.loads(path.read_bytes())
    except UnicodeDecodeError as error:
        raise SynthrenderError(f"{path} is not JSON in UTF-8 (see byte {error.start:,}); save it as that") from None
    except (ValueError, RecursionError) as error:
        raise SynthrenderError(f"{path} is not JSON: {error}") from None
    try:
        if isinstance(content, dict) and not split_file:
            labels = read_coco(path, content, selection.categories)
        else:
            labels = read_stanford_extra(path, content, split_file or selection.split)
        return _gathered(path, labels, selection)
    except KeyError as error:
        cause = f"an entry lacks {error}"
    except (AttributeError, IndexError, TypeError, ValueError, OverflowError) as error:
        cause = str(error)
    raise SynthrenderError(f"{path} is neither COCO keypoints nor StanfordExtra JSON: {cause}")


def _gathered(path: Path, labels: Labels, selection: Selection) -> Examples:
    subjects, columns = labels.subjects, {name: place for place, name in enumerate(labels.spellings)}
    points = np.zeros((len(subjects), len(columns), 2), np.float32)
    states, boxes = np.zeros(points.shape[:2], np.uint8), np.zeros((len(subjects), 4), np.float32)
    faults = Counter[str]()
    for row, subject in enumerate(subjects):
        flagged = subject.keypoints[:, 2] > 0
        labelled = np.isfinite(subject.keypoints).all(axis=1) & flagged
        faults["flagged points without coordinates, which count as unlabelled"] += int((flagged & ~labelled).sum())
        if labelled.any():
            keypoints, own = subject.keypoints[labelled], np.array([columns[name] for name in subject.names])[labelled]
            points[row, own] = keypoints[:, :2]
            states[row, own] = np.where(keypoints[:, 2] >= labels.visible_flag, State.VISIBLE, State.HIDDEN)
            boxes[row] = subject.box or np.nan
            if not (np.isfinite(boxes[row]).all() and boxes[row, 2:].all()):
                faults["boxes that are empty or not numbers, and give way to the points' extent"] += bool(subject.box)
                boxes[row] = *keypoints[:, :2].min(axis=0), *np.ptp(keypoints[:, :2], axis=0)
    for fault, count in (+faults).items():
        warnings.warn(f"{path}: {fault}: {count:,}", stacklevel=2)
    rows = usable_rows(str(path), states, boxes, labels.skipped, labels.all_in_sight)[: selection.limit]
    photos = {photo: number for number, photo in enumerate(dict.fromkeys(subjects[row].photo for row in rows))}
    found = PhotoIndex(path, selection.images, selection.images_shared).find(list(photos))
    return Examples(
        str(path),
        list(columns),
        labels.edges,
        points[rows],
        states[rows],
        boxes[rows],
        np.array([photos[subjects[row].photo] for row in rows]),
        partial(read_labelled, found),
        individuals=np.array([subjects[row].individual for row in rows], np.int64),
        spellings=labels.spellings,
        pairs=labels.pairs,
        categories=labels.categories,
        files=tuple(str(each.path) for each in found),
    )
