"""The file that training writes: when it may be replaced, when resumed, and what to advise after Ctrl-C."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from synthrender.dataset.files import writing
from synthrender.errors import SynthrenderError
from synthrender.train.sources import Location

if TYPE_CHECKING:
    from synthrender.train.model import Model


def require_ours(path: Path, start_from: Location | None) -> None:
    if path.is_dir() or path.suffix.lower() == ".onnx":
        raise SynthrenderError(f"{path} cannot be the model: give a file's name, such as model.pt")
    if not path.exists():
        return
    if not _is_model(path):
        cause = "is damaged, or is not a model from `synthrender train`"
        raise SynthrenderError(f"{path} {cause}, so it is not replaced; move it away, or choose another name")
    if start_from and (base := Path(start_from).expanduser()).exists() and path.samefile(base):
        raise SynthrenderError(f"{path} is the model of --from, which is kept; choose another name for the new one")


def require_writable(path: Path) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()


def resumed(path: Path, request: dict[str, Any]) -> "Model":
    from synthrender.train.model import Model

    advice = "choose another file, or add --overwrite"
    try:
        model = Model.load(path)
    except SynthrenderError as error:
        raise SynthrenderError(f"{error}; {advice}") from None
    earlier = model.training["request"]
    changed = [name for name, value in request.items() if earlier.get(name, value) != value]
    if "data" in changed and "pairs" not in earlier:
        cause = "on other labels: either the data differs, or that version read it differently"
        advice = f"to keep what it learnt, use --from {path} with another -o; to start again, add --overwrite"
        raise SynthrenderError(f"{path} was trained by synthrender 0.2.0, {cause}; {advice}")
    if changed:
        raise SynthrenderError(f"{path} was trained with another choice of {' and '.join(changed)}; {advice}")
    model.training["request"] = request
    return model


@contextmanager
def advising(path: Path, overwrite: bool) -> Iterator[None]:
    """Notes on an interruption how to go on."""
    before = _version(path)
    try:
        yield
    except SynthrenderError:
        raise
    except BaseException as error:
        if _version(path) != before:
            again = "the same command without --overwrite" if overwrite else "the same command again"
            error.add_note(f"The checkpoint is in {path}. Run {again} to finish.")
        elif not isinstance(error, Exception):
            kept = f", and {path} is as it was" if before else ""
            error.add_note(f"Nothing was saved yet{kept}. Run the same command again.")
        raise


def _version(path: Path) -> tuple[int, int] | None:
    return ((status := path.stat()).st_ino, status.st_mtime_ns) if path.exists() else None


def _is_model(path: Path) -> bool:
    """Without PyTorch, whose files are archives around one pickle."""
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            pickles = [name for name in archive.namelist() if name.endswith("/data.pkl")]
            return bool(pickles) and b"synthrender_model" in archive.open(pickles[0]).read(64)
    except (OSError, RuntimeError, zipfile.BadZipFile):
        return False
