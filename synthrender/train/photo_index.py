"""Finds the photos that an annotation file names, and makes sure that its pixels mean theirs."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from PIL import ExifTags, Image

from synthrender.errors import SynthrenderError
from synthrender.recipe.pictures import find_pictures, folded, read_photo

_TURNS_ON_ITS_SIDE = {
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}
"""What undoes each EXIF orientation that swaps width and height."""


class Photo(NamedTuple):
    name: str
    size: tuple[int, int] | None


class Found(NamedTuple):
    path: Path
    turn: Image.Transpose | None
    """For labels that were placed on the stored pixels, not on the upright photo."""


class PhotoIndex:
    def __init__(self, annotations: Path, images: str | os.PathLike[str] | None) -> None:
        self._annotations = annotations
        home, split = annotations.absolute().parent, annotations.stem.rpartition("_")[2]
        # COCO keeps annotations/person_keypoints_val2017.json beside val2017/.
        self._top = home.parent if home.name.lower() == "annotations" else home
        self._folders = [self._top / "images" / split, self._top / split, home, self._top / "images", self._top]
        self._given = Path(images).expanduser() if images else None
        if self._given:
            if not self._given.is_dir():
                raise SynthrenderError(f"there is no folder of images at {self._given}")
            self._folders.insert(0, self._given)

    def find(self, photo: Photo) -> Found:
        path = self._path(photo.name)
        try:
            with Image.open(path) as file:
                stored = file.size
                # Pillow would decode a whole PNG to learn that it has no EXIF.
                exif = file.getexif() if file.format != "PNG" or "exif" in file.info else {}
                turn = _TURNS_ON_ITS_SIDE.get(exif.get(ExifTags.Base.Orientation, 1))
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
            raise SynthrenderError(f"cannot read the picture {path}: {error}") from None
        upright = stored if turn is None else stored[::-1]
        if photo.size not in (None, upright, stored):
            sizes = "{}x{}, but it is {}x{}".format(*photo.size or (), *upright)
            raise SynthrenderError(f"{self._annotations} labels {path} as {sizes}; its landmarks would be misplaced")
        return Found(path, None if photo.size in (None, upright) else turn)

    def _path(self, name: str) -> Path:
        for folder in self._folders:
            if (path := folder / name.replace("\\", "/")).is_file():
                return path
        # Else the file whose path ends in most of the name, as after a move from another machine.
        parts = PurePosixPath(folded(name)).parts
        matches = self._by_name.get(parts[-1], []) if parts else []
        for length in range(2, len(parts) + 1):
            matches = [
                m for m in matches if PurePosixPath(folded(str(m))).parts[-length:] == parts[-length:]
            ] or matches
        if len(matches) != 1:
            problem = f"could be {matches[0]} or {matches[1]}" if matches else f"is not in {self._given or self._top}"
            raise SynthrenderError(f"the image {name} of {self._annotations} {problem}; give its folder with --images")
        return matches[0]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        top, paths = self._given or self._top, defaultdict(list)
        for name in find_pictures(top):
            paths[folded(PurePosixPath(name).name)].append(top / name)
        return paths


def read_labelled(photos: list[Found], number: int) -> Image.Image:
    path, turn = photos[number]
    return read_photo(path) if turn is None else read_photo(path).transpose(turn)
