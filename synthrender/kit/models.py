"""Loads a user's model for a recipe."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from synthrender.bodies.imported.library import shelve
from synthrender.errors import SynthrenderError
from synthrender.jobs.models import open_model
from synthrender.sampling.models import ModelSampler
from synthrender.scene.landmarks import Landmarks


def load_model(
    path: str | os.PathLike[str],
    landmarks: Mapping[str, Any] | Landmarks,
    edges: Sequence[Sequence[str]] = (),
    height: float | None = None,
    forward: str = "-y",
    up: str = "z",
    pairs: Sequence[Sequence[str]] = (),
) -> ModelSampler:
    """Read a .blend, .glb, .gltf or .fbx file. Each of `edges` is a chain of landmark names.

    `forward` and `up` are the model's axes as Blender shows it. `height`, in metres, overrides the file's units.
    `pairs` are (left, right) landmarks whose names do not tell. One warning names all that is guessed or not kept.
    """
    if not isinstance(landmarks, Landmarks):
        # As a list, the points leave their doubts to the model's one warning.
        landmarks = Landmarks([*landmarks.items()] if isinstance(landmarks, Mapping) else landmarks, edges, pairs)
    elif edges or pairs:
        raise SynthrenderError("give edges and pairs to Landmarks(...), not beside it")
    if landmarks.built_in:
        raise SynthrenderError("a model has no built-in landmarks until it is loaded with some; leave out built_in")
    shelve(model := open_model(path, landmarks, height, forward, up))
    return model
