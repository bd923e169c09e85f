"""Claims an output folder for a job."""

import os
import re
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from synthrender.dataset.files import writing
from synthrender.dataset.manifest import MANIFEST, Manifest
from synthrender.errors import SynthrenderError

_ABANDONED_SECONDS = 3600
_DRAFT_NAME = re.compile(r"\.\d{9}-\d{9}\.[0-9a-f]{32}\.tmp")


def existing(folder: Path) -> Manifest | None:
    """The folder's manifest, or None if it is free."""
    with writing(folder):
        names = os.listdir(folder) if folder.exists() else []
    if MANIFEST in names:
        return Manifest.read(folder)
    if any(name.lower().endswith(".h5") for name in names):
        raise SynthrenderError(f"{folder} holds .h5 files but no {MANIFEST}; choose another folder")
    return None


def require_writable(folder: Path) -> None:
    with writing(folder):
        tempfile.TemporaryFile(dir=next(path for path in (folder, *folder.parents) if path.exists())).close()


def claim(folder: Path, wanted: Manifest) -> Manifest:
    """Write the manifest or, if another job got there first, adopt that job's."""
    wanted.write(folder, replace=False)
    return Manifest.read(folder)


def replan(folder: Path, manifest: Manifest, count: int) -> Manifest:
    if count != manifest.count:
        manifest = replace(manifest, count=count)
        manifest.write(folder, replace=True)
    return manifest


def remove_abandoned_drafts(folder: Path) -> None:
    for name in filter(_DRAFT_NAME.fullmatch, os.listdir(folder)):
        with suppress(OSError):
            if time.time() - (folder / name).stat().st_mtime > _ABANDONED_SECONDS:
                (folder / name).unlink()
