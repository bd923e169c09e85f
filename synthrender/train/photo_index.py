"""Finds the photos that an annotation file names, and makes sure that its pixels mean theirs.

Sets often number their pictures alike, so a file of the right name may be another set's. All of one file's photos are
therefore taken from one folder, and never from one that is named for another set.
"""

import filecmp
import json
import os
import re
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from PIL import Image

from synthrender.errors import SynthrenderError
from synthrender.pictures.photos import find_pictures, folded, read_photo, stored_layout
from synthrender.train.labels import Photo
from synthrender.train.splits import split_named, without_split

_TURNS_ON_ITS_SIDE = {
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
"""What undoes each EXIF orientation that swaps width and height."""
_NOT_PHOTOS = re.compile(r"(mask|overlay|depth|normal|segmentation)s?")
_WHOLE_SETS = ("all", "combined", "full", "merged", "trainval")
_ADVICE = "give its folder with --images"


class Found(NamedTuple):
    path: Path
    turn: Image.Transpose | None
    """For labels that were placed on the stored pixels, not on the upright photo."""


class PhotoIndex:
    def __init__(self, annotations: Path, images: str | os.PathLike[str] | None, shared: bool = False) -> None:
        """`shared` says that `images` was given for other annotation files too."""
        self._annotations, self._shared = annotations, shared
        self._home = annotations.absolute().parent
        # COCO keeps annotations/person_keypoints_val2017.json beside val2017/.
        self._top = self._home.parent if self._home.name.lower() == "annotations" else self._home
        in_split_folder = not without_split(self._home.name)
        self._split = split_named(annotations.stem) or (split_named(self._home.name) if in_split_folder else None)
        self._given = Path(images).expanduser().absolute() if images else None
        if self._given and not self._given.is_dir():
            raise SynthrenderError(f"there is no folder of images at {self._given}")
        self._by_name = cache(_by_name)

    def find(self, photos: list[Photo]) -> list[Found]:
        names = list(dict.fromkeys(photo.name for photo in photos))
        folder = self._folder(names)
        paths = self._paths(folder, names)
        if not self._given or self._shared:
            self._refuse_rivals(folder)
        return [self._checked(photo, paths[photo.name]) for photo in photos]

    def _folder(self, names: list[str]) -> Path:
        """The one that holds the photos, or below which they are to be looked for."""
        own = self._own_folders(self._top)
        near = _first_holding([*own, self._home, self._top / "images", self._top], names)
        if not self._given:
            return near or next(iter(own), self._top)
        if near in own and near and self._is_another_sets(self._given.name):
            return near
        within = self._own_folders(self._given)
        given = _first_holding([*within, self._given], names) or next(iter(within), self._given)
        if not near:
            return given
        name = next(name for name in names if _first_holding([near], [name]))
        if not (others := self._matches(given, name)):
            return near
        if self._shared and not filecmp.cmp(others[0], _within(near, name), shallow=False):
            problem = f"could be {others[0]} or {_within(near, name)}"
            advice = "--images serves every annotation file, so put each set's photos beside its own instead"
            raise SynthrenderError(f"the image {name} of {self._annotations} {problem}; {advice}")
        return given

    def _own_folders(self, top: Path, annotations: Path | None = None) -> list[Path]:
        """Those that are named for the annotation file."""
        split = split_named(annotations.stem) if annotations else self._split
        tagged, alike = [], []
        for base in filter(Path.is_dir, (top / "images", top)):
            for entry in filter(os.DirEntry.is_dir, os.scandir(base)):
                if folded(entry.name) == _tag(annotations or self._annotations) != "annotations":
                    tagged.append(Path(entry))
                elif split and (named := split_named(entry.name)) and split.agrees(named):
                    alike.append(Path(entry))
        return tagged + sorted(alike)

    def _paths(self, folder: Path, names: list[str]) -> dict[str, Path]:
        paths: dict[str, Path] = {}
        owners: dict[Path, str] = {}
        for name in names:
            matches = self._matches(folder, name)
            if len(matches) != 1:
                problem = f"could be {matches[0]} or {matches[1]}" if matches else f"is not in {folder}"
                if not matches and (namesakes := self._namesakes(folder, name)):
                    problem += f" ({namesakes[0]} seems to be another set's)"
                raise SynthrenderError(f"the image {name} of {self._annotations} {problem}; {_ADVICE}")
            paths[name] = matches[0]
            if _parts(other := owners.setdefault(matches[0], name)) != _parts(name):
                raise SynthrenderError(f"{self._annotations} names {other} and {name}, but there is only {matches[0]}")
        return paths

    def _matches(self, folder: Path, name: str) -> list[Path]:
        if (path := _within(folder, name)).is_file():
            return [path]
        # Else the file whose path ends in most of the name, as after a move from another machine.
        parts = _parts(name)
        matches = [path for path in self._namesakes(folder, name) if self._may_be(path, folder, parts)]
        for length in range(2, len(parts) + 1):
            matches = [path for path in matches if _parts(str(path))[-length:] == parts[-length:]] or matches
        return matches

    def _namesakes(self, folder: Path, name: str) -> list[Path]:
        return self._by_name(folder).get(PurePosixPath(folded(name)).name, [])

    def _may_be(self, path: Path, folder: Path, parts: tuple[str, ...]) -> bool:
        unnamed = [each for each in _parts(str(path.parent.relative_to(folder))) if each not in parts]
        if any(map(self._is_another_sets, unnamed)):
            return False
        stated = parts[-2].strip("/.") if len(parts) > 1 else ""
        if not stated or stated in _parts(str(path.parent))[-len(unnamed) - 1 :]:
            return True
        # The folder that the name states is another than this, or is there too and lacks the photo.
        return not (_are_siblings(stated, folded(path.parent.name)) or (path.parent.parent / stated).is_dir())

    def _is_another_sets(self, folder: str) -> bool:
        folder, tag = folded(folder), _tag(self._annotations)
        if folder == tag:
            return False
        if self._split and (split := split_named(folder)):
            return not self._split.agrees(split)
        return bool(_NOT_PHOTOS.fullmatch(folder)) or _are_siblings(folder, tag) or folder in self._other_tags

    @cached_property
    def _siblings(self) -> list[Path]:
        files = (path for path in self._home.iterdir() if path.suffix.lower() == ".json")
        return sorted(path for path in files if path.name != self._annotations.name)

    @cached_property
    def _other_tags(self) -> set[str]:
        """Such as "cats", when annotations_cats.json lies beside annotations_dogs.json."""
        family = _tag(self._annotations) not in _WHOLE_SETS and self._annotations.stem.rpartition("_")[0]
        return {_tag(path) for path in self._siblings if family and path.stem.rpartition("_")[0] == family}

    def _refuse_rivals(self, folder: Path) -> None:
        """Another split's file may label other pictures of the same names, and look for them in the same folder."""
        if not split_named(self._annotations.stem) or folder in self._own_folders(self._given or self._top):
            return
        for rival in self._siblings:
            if without_split(rival.stem) != without_split(self._annotations.stem):
                continue
            if (elsewhere := self._own_folders(self._top, rival)) and folder not in elsewhere:
                continue
            if theirs := _labels_by_name(rival):
                ours = _labels_by_name(self._annotations)
                clashes = [name for name in ours if name in theirs and ours[name].isdisjoint(theirs[name])]
                if 2 * len(clashes) > min(len(ours), len(theirs)):
                    problem = f"label pictures such as {clashes[0]} differently, so {folder} may hold the other's"
                    raise SynthrenderError(f"{self._annotations} and {rival.name} {problem}; {_ADVICE}")

    def _checked(self, photo: Photo, path: Path) -> Found:
        stored, orientation = stored_layout(path)
        turn = _TURNS_ON_ITS_SIDE.get(orientation)
        upright = stored if turn is None else stored[::-1]
        if photo.size not in (None, upright, stored):
            sizes = "{}x{}, but it is {}x{}".format(*photo.size or (), *upright)
            raise SynthrenderError(f"{self._annotations} labels {path} as {sizes}; its landmarks would be misplaced")
        return Found(path, None if photo.size in (None, upright) else turn)


def read_labelled(photos: list[Found], number: int) -> Image.Image:
    path, turn = photos[number]
    return read_photo(path) if turn is None else read_photo(path).transpose(turn)


def _tag(annotations: Path) -> str:
    return folded(annotations.stem.rpartition("_")[2])


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(folded(name)).parts


def _within(folder: Path, name: str) -> Path:
    return folder / name.replace("\\", "/")


def _first_holding(folders: list[Path], names: list[str]) -> Path | None:
    relative = [name for name in names if not os.path.isabs(name)]
    return next((each for each in folders if any(_within(each, name).is_file() for name in relative)), None)


def _are_siblings(one: str, other: str) -> bool:
    """As train and val are, or video1 and video2."""
    if (split := split_named(one)) and (other_split := split_named(other)):
        return not split.agrees(other_split)
    return one != other and re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other)


def _by_name(folder: Path) -> dict[str, list[Path]]:
    paths = defaultdict(list)
    for name in find_pictures(folder):
        paths[folded(PurePosixPath(name).name)].append(folder / name)
    return paths


def _labels_by_name(annotations: Path) -> dict[str, set[tuple[int, ...]]]:
    """Empty for a file that is not COCO keypoints."""
    labels = defaultdict(set)
    try:
        content = json.loads(annotations.read_bytes())
        names = {image["id"]: image["file_name"] for image in content["images"]}
        for entry in content["annotations"]:
            if entry.get("keypoints"):
                labels[names[entry["image_id"]]].add(tuple(round(float(each)) for each in entry["keypoints"]))
    except (OSError, LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return {}
    return labels
