"""Training batches: subjects in random windows. A batch depends on the seed and its step alone."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.train.examples import Examples, State
from synthrender.train.window import Window

_LOOSE_SHARE = 0.12
"""Windows far wider than the subject, as when it is first looked for."""


class Batch(NamedTuple):
    """Coordinates are those of the window."""

    crops: Tensor
    """B×H×W×3 uint8."""
    points: Tensor
    known: Tensor
    absent: Tensor
    """Landmarks that are certainly not in the window."""
    boxes: Tensor
    """Left, top, right, bottom."""


class Batches(torch.utils.data.Dataset[Batch | SynthrenderError]):
    def __init__(
        self, sets: list[Examples], size: int, batch_size: int, seed: int, augment: bool = True, astray: float = 0
    ) -> None:
        """`astray` is the share of windows that miss most of their subject, or all of it."""
        self.astray = astray
        self.sets, self.size, self.batch_size, self.seed, self.augment = sets, size, batch_size, seed, augment
        self.starts = np.cumsum([0, *map(len, sets)])

    def __getitem__(self, step: int) -> Batch | SynthrenderError:
        """An error is returned, since a loader's worker would wrap a raised one in its traceback."""
        try:
            rows = [self._example(step * self.batch_size + place) for place in range(self.batch_size)]
        except SynthrenderError as error:
            return error
        return Batch(*(torch.from_numpy(np.stack(column)) for column in zip(*rows)))

    def _example(self, number: int) -> tuple[Array, ...]:
        epoch, place = divmod(number, int(self.starts[-1]))
        chosen = _order(self.seed, epoch, int(self.starts[-1]))[place]
        which = int(np.searchsorted(self.starts, chosen, side="right")) - 1
        examples, row = self.sets[which], chosen - self.starts[which]
        points, states, box = examples.points[row], examples.states[row], examples.boxes[row]
        window = Window.on_box(box)
        if self.augment:
            rng = np.random.default_rng([self.seed, 1, number])
            window = self._shaken(window, points[states >= State.HIDDEN], examples.twins is not None, rng)
        if window.mirrored and (twins := examples.twins) is not None:
            points, states = points[twins], states[twins] * (twins >= 0)
        points = window.from_picture(points)
        known = (states >= State.HIDDEN) & ((points >= 0) & (points < 1)).all(axis=1)
        corners = window.from_picture(box[:2] + box[2:] * [[0, 0.5], [1, 0.5], [0.5, 0], [0.5, 1]])
        extent = np.vstack([corners, points[known]])
        edges = np.concatenate([extent.min(axis=0).clip(0, 0.45), extent.max(axis=0).clip(0.55, 1)])
        points = np.where(known[:, None], points, 0.5).astype(np.float32)
        absent = (states != State.UNLABELLED) & ~known
        return window.cut(examples.picture(row), self.size), points, known, absent, edges.astype(np.float32)

    def _shaken(self, window: Window, landmarks: Array, mirrorable: bool, rng: np.random.Generator) -> Window:
        # A tracker has no box, and frames its subject by the landmarks.
        by_landmarks = Window.on_landmarks(landmarks)
        if rng.random() < 0.35 and by_landmarks.side > 0.4 * window.side:
            window = by_landmarks
        zoom = rng.uniform(1.2, 2.4) if rng.random() < _LOOSE_SHARE else np.exp(rng.uniform(-0.2, 0.17))
        stray = max(0.07, (zoom - 1) / 2)
        if self.astray and rng.random() < self.astray:
            zoom, stray = rng.uniform(0.35, 1.3), 0.9
        return replace(
            window,
            centre=window.centre + rng.uniform(-1, 1, 2) * window.side * stray,
            side=window.side * zoom,
            degrees=rng.normal(0, 14) * (rng.random() < 0.6),
            mirrored=mirrorable and rng.random() < 0.5,
            stretch=np.exp(rng.normal(0, 0.04)),
        )


@lru_cache(maxsize=2)
def _order(seed: int, epoch: int, count: int) -> Array:
    return np.random.default_rng([seed, 0, epoch]).permutation(count)
