"""Choosing at random."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np


def pick(rng: np.random.Generator, choices: Mapping[Any, float] | Sequence[Any]) -> Any:
    """One item of a sequence, or one key of a mapping to weights."""
    if isinstance(choices, Mapping):
        bounds = np.cumsum(list(choices.values()))
        return list(choices)[np.searchsorted(bounds, rng.random() * bounds[-1], side="right")]
    return choices[int(rng.integers(len(choices)))]
