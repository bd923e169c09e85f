"""Writes files whole or not at all."""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from synthrender.errors import SynthrenderError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SynthrenderError(f"cannot write {path}: {error.strerror or error}") from None


@contextmanager
def drafting(folder: Path, overwrite: bool) -> Iterator[Path]:
    """An empty folder to write in. What it holds moves into `folder` only if the block succeeds."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not overwrite and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise SynthrenderError(f"{folder} is not empty; choose another folder, or add --overwrite")
        with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
            yield Path(draft)
            for path in Path(draft).iterdir():
                if (folder / path.name).is_dir():
                    shutil.rmtree(folder / path.name)
                path.replace(folder / path.name)


def publish(path: Path, content: bytes | memoryview, replace: bool = True) -> None:
    """Without `replace`, whoever writes first wins, which lets jobs agree without locks."""
    draft = path.with_name(f".{path.stem}.{uuid.uuid4().hex}.tmp")
    with writing(path):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if replace or not _link(draft, path):
                draft.replace(path)
        finally:
            if draft.exists():
                draft.unlink()


def _link(draft: Path, path: Path) -> bool:
    """Whether `path` now exists. FAT drives and cloud buckets have no hard links."""
    try:
        os.link(draft, path)
    except OSError as error:
        return error.errno == errno.EEXIST or path.exists()
    return True
