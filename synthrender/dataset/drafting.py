"""Fills a folder with a command's results, and removes nothing there but its own earlier, unchanged ones.

The results are written into a hidden draft. Once that holds their record and the list of files to remove, the swap
can be finished from any point, so the next run completes one that was killed. Old files all go before new ones come,
so no label ever lies beside another run's picture.
"""

import os
import shutil
import stat
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from tqdm import tqdm

from synthrender.dataset.files import writing
from synthrender.dataset.records import Written, read_record, status_of
from synthrender.errors import SynthrenderError
from synthrender.stopping import uninterrupted

_LOCK, _DRAFT, _RECORD = ".synthrender.lock", ".synthrender-draft", ".synthrender-{}.jsonl"
_T = TypeVar("_T")


@contextmanager
def drafting(folder: Path, overwrite: bool, inputs: Iterable[Path] = (), names: Iterable[str] = ()) -> Iterator[Path]:
    """An empty folder to write in. What it holds moves into `folder` only if the block succeeds.

    `inputs` are the files and folders that the command reads. `names` are the files that it will write, as relative
    paths with slashes, so that a clash with a user's file is refused at once and not after the work.
    """
    with claiming(folder, overwrite, inputs, "results") as draft:
        draft.plan(names)
        yield draft.path


@contextmanager
def claiming(folder: Path, overwrite: bool, inputs: Iterable[Path], kind: str) -> Iterator["Draft"]:
    """`drafting`, for a command that looks at the folder before it plans. Each `kind` replaces only its own files."""
    with writing(folder), _locked(folder):
        draft = Draft(folder, inputs, kind)
        resumed = draft.finish_swap(thorough=True)
        if not (overwrite or resumed) and any(not name.startswith(".") for name in os.listdir(folder)):
            raise SynthrenderError(f"{folder} is not empty; choose another folder, or add --overwrite")
        state = f"Nothing in {folder} has changed."
        try:
            draft.discard()
            draft.path.mkdir(parents=True)
            yield draft
            draft.write_records()
            with uninterrupted():
                draft.commit()
                state = f"The new files are all in {folder}."
        except BaseException as error:
            if not isinstance(error, Exception):
                error.add_note(state)
            raise
        finally:
            draft.discard()


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise SynthrenderError(f"another run is writing into {folder}; wait for it, or choose another folder") from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):
                (folder / _LOCK).unlink()


class Draft:
    def __init__(self, folder: Path, inputs: Iterable[Path], kind: str) -> None:
        self.folder, self._record, self._home = folder, folder / _RECORD.format(kind), folder / _DRAFT
        self.path, self._removals, self._unready = (self._home / name for name in ("files", "removals", "record"))
        self._inputs = {_identity(path.stat()): path for path in inputs if path.exists()}
        self._kept: tuple[str, ...] = ()
        self._replaceable: set[str] = set()
        self._way = cache(self._way_to)

    def plan(self, names: Iterable[str], keep: Iterable[str] = ()) -> None:
        """Refuse now what could not be swapped in. Earlier files whose names start with one of `keep` stay."""
        self._kept = tuple(keep)
        self._replaceable = {
            written.name
            for written in _counted(read_record(self._record), "checking")
            if not written.name.startswith(self._kept) and self._is_removable(written, thorough=False)
        }
        for name in names:
            self._require_room(name)

    def write_records(self) -> None:
        """Checks everything again, as the work may have taken hours."""
        self._way.cache_clear()
        self._replaceable.clear()
        changed = []
        with self._unready.open("w") as record, self._removals.open("w") as removals:
            for written in _counted(read_record(self._record), "checking"):
                if written.name.startswith(self._kept):
                    record.write(written.line())
                elif written.name.endswith("/") or self._is_removable(written, thorough=True):
                    removals.write(written.line())
                    self._replaceable.add(written.name)
                elif status_of(self.folder / written.name):
                    changed.append(written.name)
            for name in _counted(_names(self.path), "recording"):
                self._require_room(name)
                record.write(Written.of(self.path, name).line())
        if changed:
            more = f" (and {len(changed) - 1} more)" if len(changed) > 1 else ""
            problem = "was changed after synthrender wrote it, so it stays, but it is no part of the new files"
            warnings.warn(f"{self.folder / changed[0]}{more} {problem}", stacklevel=2)

    def commit(self) -> None:
        self._unready.replace(self._home / self._record.name)
        self.finish_swap(thorough=False)

    def finish_swap(self, thorough: bool) -> bool:
        """Returns whether one of this kind was under way."""
        if not (record := self._ready_record()):
            return False
        with uninterrupted():
            folders: set[Path] = set()
            for written in _counted(read_record(self._removals), "removing"):
                if self._is_removable(written, thorough):
                    os.unlink(os.path.join(self.folder, written.name))
                folders.add(Path(written.name.rpartition("/")[0]))
            for name in sorted({each for last in folders for each in (last, *last.parents) if each.parts})[::-1]:
                with suppress(OSError):
                    if self._way(name.as_posix()) == name.as_posix():
                        (self.folder / name).rmdir()
            self._removals.unlink(missing_ok=True)
            self._way.cache_clear()
            _merge(self.path, self.folder)
            record.replace(self.folder / record.name)
        return record.name == self._record.name

    def discard(self) -> None:
        if self._home.exists() and not self._ready_record():
            shutil.rmtree(self._home)

    def _ready_record(self) -> Path | None:
        return next(self._home.glob(_RECORD.format("*")), None)

    def _is_removable(self, written: Written, thorough: bool) -> bool:
        parent = written.name.rpartition("/")[0]
        if self._way(parent) != parent or not written.is_intact(self.folder, thorough):
            return False
        if self._inputs:
            self._require_no_input(os.path.join(self.folder, written.name))
            self._require_outside_inputs(parent)
        return True

    def _require_no_input(self, path: str | Path) -> None:
        if source := self._inputs.get(_identity(os.stat(path))):
            raise SynthrenderError(
                f"writing into {self.folder} would replace the input {source}; choose another folder"
            )

    def _require_outside_inputs(self, name: str) -> None:
        while name:
            self._require_no_input(os.path.join(self.folder, name))
            name = name.rpartition("/")[0]

    def _way_to(self, name: str) -> str:
        """The longest start of a relative path that is a real folder. What lies behind a link is never ours."""
        parent = name.rpartition("/")[0]
        if not name or self._way(parent) != parent:
            return name and self._way(parent)
        status = status_of(self.folder / name)
        return name if status and stat.S_ISDIR(status.st_mode) else parent

    def _require_room(self, name: str) -> None:
        way = self._way(name.rpartition("/")[0])
        step = name[len(way) :].lstrip("/").partition("/")[0]
        end = f"{way}/{step}" if way else step
        if step and end not in self._replaceable and status_of(os.path.join(self.folder, end)):
            raise _in_the_way(self.folder / end)


def _in_the_way(path: Path) -> SynthrenderError:
    cause = "it is a link" if path.is_symlink() else "synthrender has no record of writing it as it is now"
    return SynthrenderError(f"{path} is in the way, and {cause}; move it away, or choose another folder")


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _counted(items: Iterable[_T], title: str) -> Iterable[_T]:
    return tqdm(items, title, unit="file", delay=2, mininterval=1, leave=False)


def _names(folder: str | Path, prefix: str = "") -> Iterator[str]:
    """Every file and empty folder. Files come before the folders beside them, as lists of the pictures go first."""
    folders, empty = [], True
    with os.scandir(folder) as entries:
        for entry in entries:
            empty = False
            if entry.is_dir():
                folders.append(entry)
            else:
                yield prefix + entry.name
    if empty and prefix:
        yield prefix
    for entry in folders:
        yield from _names(entry.path, f"{prefix}{entry.name}/")


def _merge(source: Path, target: Path) -> None:
    """Whole folders move in one step where they can, and before the files that list them."""
    for entry in sorted(os.scandir(source), key=lambda entry: not entry.is_dir()):
        status = status_of(goal := os.path.join(target, entry.name))
        if not status:
            shutil.move(entry.path, goal)
        elif entry.is_dir() and stat.S_ISDIR(status.st_mode):
            _merge(Path(entry.path), Path(goal))
        else:
            raise _in_the_way(Path(goal))
