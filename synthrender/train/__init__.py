"""Landmark detectors: the `train` extra. Names load on first use, so an ONNX model runs without PyTorch."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synthrender.train.evaluation import evaluate as evaluate
    from synthrender.train.onnx_export import export_onnx as export_onnx
    from synthrender.train.prediction import predict as predict
    from synthrender.train.tracking import Tracker as Tracker
    from synthrender.train.training import train as train

_HOMES = {
    "train": "training",
    "evaluate": "evaluation",
    "predict": "prediction",
    "Tracker": "tracking",
    "export_onnx": "onnx_export",
}
__all__ = ["Tracker", "evaluate", "export_onnx", "predict", "train"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"synthrender.train has no {name!r}; it has: {', '.join(_HOMES)}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
