"""A trained model as evaluating and tracking see it, whether PyTorch or ONNX Runtime runs it."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from loky import cpu_count
from PIL import Image

from synthrender import limits
from synthrender.checks import one_of
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.train.window import Window

METADATA = "synthrender"


class Detector(Protocol):
    names: list[str]
    edges: Sequence[Sequence[int]]
    seen: Array

    @property
    def pairs(self) -> Sequence[Sequence[str]]:
        """The left and right landmarks that were stated in training."""

    @property
    def size(self) -> int: ...

    def detect(self, crops: Array) -> tuple[Array, Array]:
        """From B×size×size×3 bytes to landmarks in the crops' pixels, and confidences."""


def load_detector(place: str | os.PathLike[str], device: str = "auto") -> Detector:
    path, device = Path(place).expanduser(), one_of("device", device, limits.DEVICES)
    if not path.is_file():
        raise SynthrenderError(f"there is no model file at {path}")
    if path.suffix.lower() == ".onnx":
        if device == "gpu":
            raise SynthrenderError("an ONNX model runs on the CPU here; give the trained model to use a GPU")
        return OnnxDetector(path)
    from synthrender.train.model import Model, choose_device

    return Model.load(path).to(choose_device(device))


def look(detector: Detector, views: Sequence[tuple[Image.Image, Window]]) -> tuple[Array, Array]:
    """The landmarks in each window, in its picture's pixels, and their confidences."""
    points, confidence = detector.detect(np.stack([window.cut(picture, detector.size) for picture, window in views]))
    return np.stack([window.to_picture(own / detector.size) for (_, window), own in zip(views, points)]), confidence


class OnnxDetector:
    def __init__(self, path: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = min(cpu_count(), 8)
        # Spinning between frames would take a core from decoding and drawing them.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
            facts = json.loads(self._session.get_modelmeta().custom_metadata_map[METADATA])
        except Exception:  # ONNX Runtime's errors share no other base.
            raise SynthrenderError(f"{path} is damaged, or was not exported by synthrender") from None
        self.names: list[str] = facts["landmark_names"]
        self.edges: Sequence[Sequence[int]] = facts["edges"]
        self.size: int = facts["size"]
        self.pairs: Sequence[Sequence[str]] = facts.get("pairs", [])
        # A file that is handed out says nothing of its training photos.
        self.seen: Array = np.zeros(0, np.int64)

    def detect(self, crops: Array) -> tuple[Array, Array]:
        points, confidence = zip(*(self._session.run(None, {"image": crop[None]}) for crop in crops))
        return np.concatenate(points), np.concatenate(confidence)
