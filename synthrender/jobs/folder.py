"""Claims an output folder for a job, or says why it holds something else."""

import json
import os
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from synthrender.dataset.files import writing
from synthrender.dataset.manifest import MANIFEST, Manifest
from synthrender.errors import SynthrenderError

_ABANDONED_SECONDS = 3600


def existing(folder: Path, identity: dict[str, Any], engine: str) -> Manifest | None:
    """The folder's manifest if it holds this very dataset, or None if it is free."""
    with writing(folder):
        names = os.listdir(folder) if folder.exists() else []
    if MANIFEST in names:
        manifest = Manifest.read(folder)
        require_same(folder, manifest, identity if engine == "auto" else {**identity, "engine": engine})
        return manifest
    if any(name.lower().endswith(".h5") for name in names):
        raise SynthrenderError(f"{folder} holds .h5 files but no {MANIFEST}; choose another folder")
    return None


def require_writable(folder: Path) -> None:
    with writing(folder):
        tempfile.TemporaryFile(dir=next(path for path in (folder, *folder.parents) if path.exists())).close()


def require_same(folder: Path, manifest: Manifest, identity: dict[str, Any]) -> None:
    differences = []
    for field, asked in identity.items():
        stored = getattr(manifest, field)
        if field == "sources":
            differences += [f"{name} has changed" for name in stored | asked if stored.get(name) != asked.get(name)]
            continue
        stored, asked = (stored, asked) if field == "settings" else ({field: stored}, {field: asked})
        for name in stored | asked:
            if stored.get(name) != asked.get(name):
                differences.append(f"{name} is {_brief(stored.get(name))} there, not {_brief(asked.get(name))}")
    if differences:
        more = f"; and {len(differences) - 3} more" if len(differences) > 3 else ""
        raise SynthrenderError(f"{folder} holds a different dataset: {'; '.join(differences[:3])}{more}")


def claim(folder: Path, wanted: Manifest, identity: dict[str, Any]) -> Manifest:
    """Write the manifest or, if another job got there first, adopt that job's. The planned count only grows."""
    if not (folder / MANIFEST).exists():
        wanted.write(folder, replace=False)
    manifest = Manifest.read(folder)
    require_same(folder, manifest, identity)
    if manifest.count < wanted.count:
        manifest = replace(manifest, count=wanted.count)
        manifest.write(folder, replace=True)
    for draft in folder.glob(".[0-9]*-[0-9]*.*.tmp"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
    return manifest


def _brief(value: Any) -> str:
    text = "auto" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 90 else text[:87] + "..."
