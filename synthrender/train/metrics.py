"""PCK, MPJPE and the area under the PCK curve. An error is a share of its subject's box diagonal."""

from typing import Any

import numpy as np

from synthrender.geometry.vectors import Array, length
from synthrender.train.examples import State

PCK_THRESHOLD = 0.1
_CURVE_POINTS = 51


def relative_errors(guesses: Array, points: Array, boxes: Array) -> Array:
    return length(guesses - points) / length(boxes[:, 2:])[:, None]


def scores(errors: Array, auc_range: float) -> dict[str, Any]:
    return {
        "pck": 100 * float(np.mean(errors <= PCK_THRESHOLD)),
        "mpjpe": 100 * float(np.mean(errors)),
        # Each point adds to the curve from its error onwards, so the area needs no sampling.
        "auc": float(np.mean(np.maximum(1 - errors / auc_range, 0))),
        "points": errors.size,
    }


def summarise(errors: Array, states: Array, names: list[str], auc_range: float) -> dict[str, Any]:
    """Over visible and clothed landmarks: together, apart, and for each landmark."""
    scored, thresholds = states >= State.CLOTHED, np.linspace(0, auc_range, _CURVE_POINTS)
    groups = {"visible": states == State.VISIBLE, "clothed": states == State.CLOTHED}
    reached = np.searchsorted(np.sort(errors[scored]), thresholds, side="right")
    return {
        **scores(errors[scored], auc_range),
        "subjects": len(errors),
        "pck_threshold": PCK_THRESHOLD,
        "auc_range": [0, auc_range],
        **{name: scores(errors[chosen], auc_range) for name, chosen in groups.items() if chosen.any()},
        "landmarks": {
            name: scores(own[chosen], auc_range) for name, own, chosen in zip(names, errors.T, scored.T) if chosen.any()
        },
        "curve": {"thresholds": thresholds.round(6).tolist(), "pck": (100 * reached / scored.sum()).tolist()},
    }
