"""Scores a model on labelled pictures."""

import warnings
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from tqdm import tqdm

from synthrender import limits
from synthrender.checks import between, whole
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.train.detector import Detector, load_detector, look
from synthrender.train.examples import Examples, State
from synthrender.train.metrics import PCK_THRESHOLD, relative_errors, summarise
from synthrender.train.overlap import count_known
from synthrender.train.sources import Location, categories_in, read_examples, require_categories
from synthrender.train.tracking import find_subject
from synthrender.train.window import Window

_BATCH = 16


def evaluate(
    model: Location,
    data: Location,
    *,
    auc_range: float = PCK_THRESHOLD,
    boxes: bool = True,
    images: Location | None = None,
    limit: int | None = None,
    category: str | Iterable[str] | None = None,
    device: str = "auto",
    progress: bool = True,
) -> dict[str, Any]:
    """What `synthrender evaluate --json` prints. Without `boxes`, the model has to find each subject itself."""
    auc_range = between("the AUC range", auc_range, 0.001, 1)
    limit, categories = None if limit is None else whole("limit", limit, 1, limits.MAX_COUNT), categories_in(category)
    examples = read_examples(data, images, limit, categories=categories, split="test")
    require_categories(categories, [examples])
    detector = load_detector(model, device)
    matched = scorable(examples, detector.names)
    if unknown := examples.unmatched(detector.names):
        warnings.warn(f"not scored, since the model lacks them: {', '.join(unknown)}", stacklevel=2)
    known = count_known(matched, detector.seen)
    return score(detector, matched, auc_range, boxes, progress) | {"trained_on": known if len(detector.seen) else None}


def scorable(examples: Examples, names: list[str]) -> Examples:
    matched = examples.matched(names)
    if not (matched.states >= State.CLOTHED).any():
        raise SynthrenderError(f"{examples.source} marks no landmark of the model's as visible, so none can be scored")
    return matched


def score(
    detector: Detector, examples: Examples, auc_range: float = PCK_THRESHOLD, boxes: bool = True, progress: bool = False
) -> dict[str, Any]:
    def locate(rows: range) -> Iterable[Array]:
        pictures = readers.map(examples.picture, rows)
        if boxes:
            return look(detector, list(zip(pictures, map(Window.on_box, examples.boxes[rows]))))[0]
        return (find_subject(detector, picture).points for picture in pictures)

    guesses: list[Array] = []
    with (
        ThreadPoolExecutor(4) as readers,
        tqdm(total=len(examples), unit="image", delay=2, disable=not progress) as bar,
    ):
        for start in range(0, len(examples), _BATCH):
            rows = range(start, min(start + _BATCH, len(examples)))
            guesses.extend(locate(rows))
            bar.update(len(rows))
    errors = relative_errors(np.array(guesses), examples.points, examples.boxes)
    return summarise(errors, examples.states, examples.names, auc_range)
