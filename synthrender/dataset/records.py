"""Records of the files that synthrender wrote, by which it tells them from a user's."""

import json
import os
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self


class Written(NamedTuple):
    """One line of a record. The name is relative to the record's folder; an empty folder's ends in a slash."""

    name: str
    size: int
    checksum: int
    modified: int = 0

    @classmethod
    def of(cls, folder: Path, name: str) -> Self:
        if name.endswith("/"):
            return cls(name, 0, 0)
        status = os.stat(path := os.path.join(folder, name))
        return cls(name, status.st_size, _checksum(path), status.st_mtime_ns)

    def line(self) -> str:
        return json.dumps(self) + "\n"

    def is_intact(self, folder: Path, thorough: bool = True) -> bool:
        """The quick check trusts a file whose time is as recorded. A copied folder has other times."""
        status = status_of(path := os.path.join(folder, self.name))
        if not status or not stat.S_ISREG(status.st_mode) or status.st_size != self.size:
            return False
        return (not thorough and status.st_mtime_ns == self.modified) or _checksum(path) == self.checksum


def read_record(path: Path) -> Iterator[Written]:
    """A line that is damaged, or points out of the folder, vouches for nothing."""
    if not path.is_file():
        return
    with path.open("rb") as lines:
        for line in lines:
            with suppress(ValueError, TypeError, AttributeError):
                written = Written(*json.loads(line))
                parts = written.name.replace(os.sep, "/").removesuffix("/").split("/")
                if not {"", ".", ".."} & {*parts} and not os.path.splitdrive(written.name)[0]:
                    yield written


def status_of(path: str | Path) -> os.stat_result | None:
    """Of a link itself, and None where nothing is."""
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def _checksum(path: str) -> int:
    checksum = 0
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 18):
            checksum = zlib.crc32(block, checksum)
    return checksum
