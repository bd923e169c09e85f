"""Opens a shard for HDF5 without keeping its file open."""

import os
from pathlib import Path
from typing import Any

import h5py


class Replaced(OSError):
    """The file is another than the one that HDF5 began to read."""


def open_shard(path: Path) -> h5py.File:
    return h5py.File(_Bytes(path), "r", rdcc_nbytes=0)


class _Bytes:
    """Each read opens the file anew.

    So forked processes share no offset, any number of shards fits the limit on open files, and no lock is taken
    that a network disk could refuse or that plain h5py could clash with.
    """

    def __init__(self, path: Path) -> None:
        status = path.stat()
        self._path, self._position = path, 0
        self._length, self._written = status.st_size, status.st_mtime_ns

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._length)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def readinto(self, buffer: Any) -> int:
        with open(self._path, "rb") as file:
            status = os.fstat(file.fileno())
            if (status.st_size, status.st_mtime_ns) != (self._length, self._written):
                raise Replaced(f"{self._path} has changed")
            file.seek(self._position)
            count = file.readinto(buffer)
        self._position += count
        return count

    def read(self, size: int) -> bytes:
        buffer = bytearray(size)
        return bytes(buffer[: self.readinto(buffer)])
