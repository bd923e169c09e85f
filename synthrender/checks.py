"""Checks on the names and numbers that users give."""

import operator
import re
from collections.abc import Iterable
from numbers import Real
from typing import Any

from synthrender.errors import SynthrenderError, unknown


def canonical(name: object) -> str:
    """Names match whatever their case, spaces and hyphens."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().lower())


def whole(name: str, value: Any, low: int, high: int) -> int:
    if not hasattr(value, "__index__") or not low <= operator.index(value) <= high:
        raise SynthrenderError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return operator.index(value)


def one_of(kind: str, name: str, known: Iterable[str]) -> str:
    if canonical(name) not in known:
        raise unknown(kind, name, known)
    return canonical(name)


def between(name: str, value: Any, low: float, high: float) -> float:
    if not isinstance(value, Real) or not low <= float(value) <= high:
        raise SynthrenderError(f"{name} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)
