"""Writes files whole or not at all. For a folder of results, see `drafting.py`."""

import errno
import os
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from synthrender.dataset.records import Written, read_record, status_of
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


def publish_own(path: Path, content: bytes | memoryview) -> None:
    """`publish`, which replaces only what it wrote itself. A hidden record beside the file tells."""
    earlier, written = require_replaceable(path), Written(path.name, len(content), zlib.crc32(content))
    # The record vouches for both until the file is replaced, so a kill in between locks nobody out.
    publish(_record_of(path), "".join(each.line() for each in (earlier, written) if each).encode())
    publish(path, content)
    if earlier:
        publish(_record_of(path), written.line().encode())


def require_replaceable(path: Path) -> Written | None:
    """Call it before the work whose result `publish_own` is to write. Returns what is there now, if anything."""
    with writing(path):
        if not status_of(path):
            return None
        for written in read_record(_record_of(path)):
            if written._replace(name=path.name).is_intact(path.parent):
                return written
    cause = "synthrender has no record of writing it as it is now"
    raise SynthrenderError(f"{path} exists, and {cause}; move it away, or choose another name")


def _record_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.synthrender")


def _link(draft: Path, path: Path) -> bool:
    """Whether `path` now exists. FAT drives and cloud buckets have no hard links."""
    try:
        os.link(draft, path)
    except OSError as error:
        return error.errno == errno.EEXIST or path.exists()
    return True
