"""The models that this process has loaded, and the files that it has read for them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from synthrender.bodies.imported.asset import Asset
from synthrender.bodies.imported.body import ModelBody
from synthrender.bodies.imported.model import ImportedModel
from synthrender.errors import SynthrenderError


class ModelFile(NamedTuple):
    name: str
    digest: str
    asset: Asset


_MODELS: dict[str, ImportedModel] = {}
_FILES: ContextVar[dict[str, ModelFile]] = ContextVar("model files")


def shelve(model: ImportedModel) -> None:
    _MODELS[model.identity] = model


def shelved() -> list[ImportedModel]:
    return list(_MODELS.values())


def model_of(body: ModelBody) -> ImportedModel:
    if body.identity not in _MODELS:
        raise SynthrenderError(
            f"this body is of the model {body.model}; first call kit.load_model as its recipe did, on the same file"
        )
    return _MODELS[body.identity]


@contextmanager
def keeping_files(known: dict[str, ModelFile]) -> Iterator[dict[str, ModelFile]]:
    """Within the block, these files and any others are read only once."""
    token = _FILES.set(kept := dict(known))
    try:
        yield kept
    finally:
        _FILES.reset(token)


def model_file(path: str, read: Callable[[], ModelFile]) -> ModelFile:
    kept = _FILES.get({})
    if path not in kept:
        kept[path] = read()
    return kept[path]
