"""Reads COCO keypoints."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from synthrender.checks import canonical
from synthrender.errors import SynthrenderError
from synthrender.pictures.photos import folded, listed
from synthrender.sides import Sides
from synthrender.train.examples import Pair, landmark_name, spellings_of
from synthrender.train.labels import Annotation, Labels, Photo
from synthrender.train.overlap import individual

Entry = dict[str, Any]
_NUMBERED = re.compile(r"(new)?_?(p|pt|kp|kpt|(key)?_?point|landmark|joint|node|bodypart)?_?\d+")


def read_coco(path: Path, content: Entry, wanted: tuple[str, ...]) -> Labels:
    # Animal-Pose's own file maps ids to names, and gives a box by its corners.
    by_corners = isinstance(content["images"], dict)
    images = content["images"]
    images = [{"id": key, "file_name": name} for key, name in images.items()] if by_corners else images
    photos = _by_id("image", ((i["id"], Photo.of(i["file_name"], i.get("width"), i.get("height"))) for i in images))
    kinds = _by_id("category", ((kind["id"], kind) for kind in content["categories"]))
    info = content["info"] if isinstance(content.get("info"), dict) else {}
    exported = "synthrender" in info
    # COCO's keypoints are pixel indices. The exports of 0.2.0 kept the shards' coordinates.
    shift = 0 if not exported and str(info.get("description")).startswith("synthrender ") else 0.5

    labels = Labels(categories=tuple(map(_title, kinds.values())), all_in_sight=exported)
    entries = defaultdict(list)
    for entry in content["annotations"]:
        entries[_id(entry["category_id"])].append(entry)
    chosen = _chosen(path, kinds, entries, wanted)
    names = {key: _add_skeleton(path, labels, kinds[key], entries[key], exported) for key in chosen}
    if not wanted:
        _question_merging(path, {_title(kinds[key]): own for key, own in names.items()})

    for entry in content["annotations"]:
        if (key := _id(entry["category_id"])) not in names:
            if key not in kinds:
                labels.skipped[f"of the category {key}, which is unlisted"] += 1
            elif not wanted:
                labels.skipped[f"of the category {_title(kinds[key])}, which has no keypoints"] += 1
        elif str(entry.get("iscrowd") or 0).lower() not in ("0", "0.0", "false"):
            labels.skipped["marked as a crowd"] += 1
        elif not entry.get("keypoints"):
            labels.skipped["without keypoints"] += 1
        else:
            keypoints, own, box = np.array(entry["keypoints"], float), names[key], entry.get("bbox")
            if keypoints.size != 3 * len(own):
                raise ValueError(f"annotation {entry.get('id')} has {keypoints.size} numbers for {len(own)} points")
            if box and np.shape(box) != (4,):
                raise ValueError(f"the bbox of annotation {entry.get('id')} is not four numbers")
            if (photo := photos.get(_id(entry["image_id"]))) is None:
                raise ValueError(f"annotation {entry.get('id')} is of the unlisted image {entry['image_id']}")
            box = [*box[:2], box[2] - box[0], box[3] - box[1]] if box and by_corners else box
            rendered = "seed" in info and "subject_id" in entry
            who = individual(info["seed"], info.get("split", ""), entry["subject_id"]) if rendered else 0
            labels.subjects.append(Annotation(photo, own, keypoints.reshape(-1, 3) + [shift, shift, 0], box, who))
    # Some tools know no hidden points, and flag every labelled one 1.
    if exported or not shift or any((each.keypoints[:, 2] >= 2).any() for each in labels.subjects):
        labels.visible_flag = 2
    return labels


def is_called(title: str, name: str) -> bool:
    return canonical(folded(title)) == canonical(folded(name))


def _id(value: Any) -> str:
    return str(value).strip().removesuffix(".0")


def _by_id(kind: str, items: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, item in items:
        if found.setdefault(_id(key), item) != item:
            raise ValueError(f"the {kind} id {key} is used twice")
    return found


def _title(kind: Entry) -> str:
    return str(kind.get("name") or kind["id"])


def _chosen(path: Path, kinds: dict[str, Entry], entries: dict[str, list[Entry]], wanted: tuple[str, ...]) -> list[str]:
    """The ids of the categories to read."""
    used = [key for key in kinds if any(entry.get("keypoints") for entry in entries.get(key, ()))]
    picked = [key for key in used if any(is_called(_title(kinds[key]), name) for name in wanted)]
    if picked or not wanted or not used:
        return picked or used
    titles = [_title(kinds[key]) for key in used]
    if len(kinds) > 1:
        raise SynthrenderError(f"{path} has no {' or '.join(wanted)} with keypoints; choose from: {', '.join(titles)}")
    warnings.warn(f"{path} has only the category {titles[0]}, so --category does not apply to it", stacklevel=2)
    return used


def _question_merging(path: Path, names: dict[str, list[str]]) -> None:
    if len(names) > 1:
        advice = "choose with --category NAME, once for each that you want"
        if sum(any(map(_NUMBERED.fullmatch, own)) for own in names.values()) > 1:
            cause = f"the categories {listed(list(names))} number their points, which may mean other things in each"
            raise SynthrenderError(f"{path}: {cause}; {advice}")
        merged = (
            f"the categories {listed(list(names))} are taken as one kind of subject, with landmarks matched by name"
        )
        warnings.warn(f"{path}: {merged}; {advice}", stacklevel=2)


def _add_skeleton(path: Path, labels: Labels, kind: Entry, entries: list[Entry], exported: bool) -> list[str]:
    """Returns the category's names."""
    owner = f"the category {_title(kind)} of {path}"
    count = next(np.size(entry["keypoints"]) for entry in entries if entry.get("keypoints")) // 3
    spellings = spellings_of([str(name) for name in kind.get("keypoints") or range(1, count + 1)], owner)
    labels.spellings |= spellings
    labels.edges += _edges(kind.get("skeleton") or [], list(spellings), owner)
    labels.pairs += _stated_pairs(kind, spellings, owner, trusted=exported)
    return list(spellings)


def _edges(skeleton: list[Any], names: list[str], owner: str) -> list[Pair]:
    lines = [[_id(end) for end in line] if isinstance(line, list) else [] for line in skeleton]
    # COCO counts from 1, and some tools from 0.
    first = 0 if any("0" in line for line in lines) else 1
    numbered = {str(number): name for number, name in enumerate(names, first)}
    ends = [[numbered.get(end) or landmark_name(end) for end in line] for line in lines]
    edges = [(line[0], line[1]) for line in ends if len(line) == 2 and set(line) <= set(names)]
    if len(edges) < len(lines):
        warnings.warn(f"{owner}: {len(lines) - len(edges)} of its skeleton's lines join no two keypoints", stacklevel=2)
    return edges


def _stated_pairs(kind: Entry, spellings: dict[str, str], owner: str, trusted: bool) -> list[Pair]:
    """By YOLO's, MMPose's or Detectron2's key. Numbers count from 0, as theirs do."""
    names, written = list(spellings), list(spellings.values())
    spelt = Sides.of(written)
    try:
        stated = [pair for key in ("flip_pairs", "keypoint_flip_map") for pair in kind.get(key) or ()]
        stated += [(own, twin) for own, twin in enumerate(kind.get("flip_idx") or ()) if own != twin]
        places = [[names.index(landmark_name(end)) if isinstance(end, str) else end for end in pair] for pair in stated]
        sides = Sides.of(written, [(written[left], written[right]) for left, right in places])
    except (SynthrenderError, IndexError, TypeError, ValueError):
        sides = None
    if sides and trusted:
        return [(names[left], names[right]) for left, right in places]
    # A list without a single pair is how people satisfy a tool that insists on one.
    if sides and all(left == right for left, right in places):
        return []
    if not sides or any(twin not in (own, sides.flip[own]) for own, twin in enumerate(spelt.flip)):
        warnings.warn(f"{owner}: its left/right pairs do not fit its keypoints' names, and are not used", stacklevel=2)
        return []
    return [(names[left], names[right]) for left, right in places if spelt.flip[left] == left]
