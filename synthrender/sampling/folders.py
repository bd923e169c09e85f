"""An option that names a folder of the user's pictures."""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from synthrender.errors import SynthrenderError
from synthrender.geometry.chance import pick
from synthrender.pictures.photos import SeveralFrames, listed, survey, warn_left_out
from synthrender.sampling.options import Input, Option

_MAX_FILES = 1_000_000


class Listing(Input):
    noun = "folder"
    files: list[tuple[str, str]]
    """Each picture's path within the folder, and its digest."""

    def path(self, name: str) -> Path:
        path = Path(self, name)
        if (name, _digest(path)) not in self.files:
            raise SynthrenderError(f"the picture {path} changed during the run")
        return path


@dataclass(frozen=True, kw_only=True)
class Folder(Option):
    """Draws the name of one picture. Pictures of another kind, and videos, are named and left out."""

    suffixes: tuple[str, ...]
    check: Callable[[Path], object]
    """Raises for a broken picture, so that it is named before anything is rendered."""
    recognise: Callable[[Path], bool]
    """Whether a file with none of the suffixes is such a picture all the same."""

    def _parse(self, value: Any) -> Listing:
        if isinstance(value, Listing):
            return value
        listing = Listing(Path(value).expanduser().resolve())
        if not str(value).strip() or not os.path.isdir(listing):
            raise SynthrenderError(f"option {self.name} takes a folder, and there is none at {str(value)!r}")
        names, others = survey(listing, self.suffixes, self.recognise)
        self._require_pictures(listing, len(names), others)
        with ThreadPoolExecutor(4) as threads:
            digests = dict(zip(names, threads.map(self._inspect, (Path(listing, name) for name in names))))
        listing.files = [(name, digest) for name, digest in digests.items() if digest]
        listing.digest = hashlib.sha256("".join(digest for _, digest in listing.files).encode()).hexdigest()[:16]
        others += [name for name, digest in digests.items() if not digest]
        self._require_pictures(listing, len(listing.files), others)
        warn_left_out(listing, others, f"still pictures ({' '.join(self.suffixes)})")
        return listing

    def _require_pictures(self, folder: str, count: int, others: list[str]) -> None:
        if not 0 < count <= _MAX_FILES:
            wanted = f"from 1 to {_MAX_FILES:,} still pictures ({' '.join(self.suffixes)})"
            unused = f"; it cannot use {listed(others)}" if others else ""
            raise SynthrenderError(f"{folder} must hold {wanted}, not {count}{unused}")

    def draw(self, setting: Listing, rng: np.random.Generator) -> str:
        return pick(rng, setting.files)[0]

    def show(self, setting: Listing) -> str:
        return setting

    @property
    def accepts(self) -> str:
        return "a folder of " + " ".join(self.suffixes)

    def _inspect(self, path: Path) -> str | None:
        try:
            self.check(path)
        except SeveralFrames:
            return None
        return _digest(path)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise SynthrenderError(f"cannot read the picture {path}: {error.strerror}") from None
