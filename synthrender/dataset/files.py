"""Writes files whole or not at all."""

import errno
import os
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
