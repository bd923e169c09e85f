"""Labelled training images, rendered with Blender.

Names load on first use, so reading a dataset or asking for help stays quick.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.3.0"

if TYPE_CHECKING:
    from synthrender.dataset.export import export as export
    from synthrender.dataset.reader import open_dataset as open  # noqa: F401
    from synthrender.errors import SynthrenderError as SynthrenderError
    from synthrender.jobs.render import render as render
    from synthrender.jobs.streaming import sample as sample
    from synthrender.jobs.streaming import stream as stream

_HOMES = {
    "render": "jobs.render:render",
    "open": "dataset.reader:open_dataset",
    "export": "dataset.export:export",
    "sample": "jobs.streaming:sample",
    "stream": "jobs.streaming:stream",
    "SynthrenderError": "errors:SynthrenderError",
}
__all__ = ["SynthrenderError", "export", "render", "sample", "stream"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"synthrender has no {name!r}; the parts for recipes are in synthrender.kit")
    module, attribute = _HOMES[name].split(":")
    return getattr(importlib.import_module(f"synthrender.{module}"), attribute)
