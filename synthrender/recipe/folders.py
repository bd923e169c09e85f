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
from synthrender.recipe.options import Option, pick
from synthrender.recipe.pictures import find_pictures

_MAX_FILES = 1_000_000


class Listing(str):
    """A folder's path, together with what it held when the job began."""

    files: list[tuple[str, str]]
    """Each picture's path within the folder, and its digest."""

    @property
    def digest(self) -> str:
        return hashlib.sha256("".join(digest for _, digest in self.files).encode()).hexdigest()[:16]

    def path(self, name: str) -> Path:
        path = Path(self, name)
        if (name, _digest(path)) not in self.files:
            raise SynthrenderError(f"the picture {path} changed during the run")
        return path


@dataclass(frozen=True, kw_only=True)
class Folder(Option):
    """Draws the name of one picture. Other kinds of file, and hidden ones, are passed over."""

    suffixes: tuple[str, ...]
    check: Callable[[Path], object]
    """Raises for a broken picture, so that it is named before anything is rendered."""

    def _parse(self, value: Any) -> Listing:
        if isinstance(value, Listing):
            return value
        listing = Listing(Path(value).expanduser().resolve())
        if not str(value).strip() or not os.path.isdir(listing):
            raise SynthrenderError(f"option {self.name} takes a folder, and there is none at {str(value)!r}")
        names = find_pictures(listing, self.suffixes)
        if not 0 < len(names) <= _MAX_FILES:
            kinds = " ".join(self.suffixes)
            raise SynthrenderError(f"{listing} must hold from 1 to {_MAX_FILES:,} pictures ({kinds}), not {len(names)}")
        with ThreadPoolExecutor(4) as threads:
            listing.files = list(zip(names, threads.map(self._inspect, (Path(listing, name) for name in names))))
        return listing

    def draw(self, setting: Listing, rng: np.random.Generator) -> str:
        return pick(rng, setting.files)[0]

    def show(self, setting: Listing) -> str:
        return setting

    @property
    def accepts(self) -> str:
        return "a folder of " + " ".join(self.suffixes)

    def _inspect(self, path: Path) -> str:
        self.check(path)
        return _digest(path)


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError as error:
        raise SynthrenderError(f"cannot read the picture {path}: {error.strerror}") from None
