"""The kinds of `--set` option. Each parses a setting into plain JSON data, and draws a value from it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from synthrender.checks import canonical
from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.chance import pick


class Input(str):
    """The setting of an option that names a user's file or folder: its path, and what it held when the job began."""

    noun: str
    digest: str


@dataclass(frozen=True)
class Option:
    name: str
    default: Any
    """None leaves the choice to the recipe; it shows, and can be set, as `auto`."""
    help: str = ""
    _: KW_ONLY
    individual: bool = False
    """Drawn once for each individual instead of once for each picture."""

    def parse(self, value: Any) -> Any:
        if self.default is None and (value is None or canonical(value) == "auto"):
            return None
        return self._parse(value)

    def _parse(self, value: Any) -> Any:
        raise NotImplementedError

    def draw(self, setting: Any, rng: np.random.Generator) -> Any:
        return setting

    def show(self, setting: Any) -> str:
        return f"{setting:g}"

    @property
    def accepts(self) -> str:
        raise NotImplementedError

    def _number(self, value: Any, low: float, high: float, whole: bool = False) -> float:
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = math.nan
        if not (math.isfinite(number) and low <= number <= high) or (whole and number % 1):
            raise SynthrenderError(f"option {self.name} takes {self.accepts}, not {value!r}")
        return int(number) if whole else number


@dataclass(frozen=True, kw_only=True)
class Range(Option):
    """A number drawn between LOW and HIGH; one number fixes it."""

    limits: tuple[float, float] = (-math.inf, math.inf)
    whole: bool = False
    bell: float = 1
    """Above 1, favour the middle of the range."""
    skew: float = 1
    """Above 1, favour the low end."""

    def _parse(self, value: Any) -> list[float]:
        ends = re.split(r",|:|\.\.", value.strip("[]() ")) if isinstance(value, str) else np.ravel(value).tolist()
        numbers = [self._number(end, *self.limits, self.whole) for end in ends]
        if len(numbers) not in (1, 2) or numbers[0] > numbers[-1]:
            raise SynthrenderError(f"option {self.name} takes one number or LOW,HIGH in that order, not {value!r}")
        return [numbers[0], numbers[-1]]

    def draw(self, setting: list[float], rng: np.random.Generator) -> float:
        low, high = setting
        if self.whole:
            return int(rng.integers(int(low), int(high), endpoint=True))
        return low + (high - low) * rng.beta(self.bell, self.bell) ** self.skew

    def show(self, setting: list[float]) -> str:
        return ",".join(f"{end:g}" for end in dict.fromkeys(setting))

    @property
    def accepts(self) -> str:
        kind = "whole numbers" if self.whole else "numbers"
        return kind + (f" from {self.limits[0]:g} to {self.limits[1]:g}" if np.isfinite(self.limits).any() else "")


@dataclass(frozen=True, kw_only=True)
class Fixed(Range):
    """One number for the whole dataset."""

    def _parse(self, value: Any) -> Any:
        return self._number(value, *self.limits, self.whole)

    def draw(self, setting: Any, rng: np.random.Generator) -> float:
        return setting

    def show(self, setting: Any) -> str:
        return f"{setting:g}"


@dataclass(frozen=True)
class Share(Option):
    """True in this share of the draws."""

    def _parse(self, value: Any) -> float:
        words = {"true": 1, "yes": 1, "on": 1, "false": 0, "no": 0, "off": 0}
        return self._number(words.get(canonical(value), value), 0, 1)

    def draw(self, setting: float, rng: np.random.Generator) -> bool:
        return bool(rng.random() < setting)

    @property
    def accepts(self) -> str:
        return "a share from 0 to 1"


@dataclass(frozen=True, kw_only=True)
class Choice(Option):
    """One of several names: `a,b`, or `a:3,b:1` with weights. The default is a list, or a mapping to weights."""

    names: Sequence[str] = ()
    """All that may be set, if that is more than the default has."""

    def _parse(self, value: Any) -> dict[str, float]:
        known = {canonical(name): name for name in self.names or self.default}
        if isinstance(value, str):
            value = {name: weight or 1 for name, _, weight in (item.partition(":") for item in value.split(","))}
        elif not isinstance(value, Mapping):
            value = dict.fromkeys(np.ravel(value).tolist(), 1)
        weights = {}
        for name, weight in value.items():
            if canonical(name) not in known:
                raise unknown(self.name, name, known.values())
            weights[known[canonical(name)]] = self._number(weight, 0, 1e9)
        if not any(weights.values()):
            raise SynthrenderError(f"option {self.name} needs a name with a weight above 0")
        return {name: weights[name] for name in known.values() if weights.get(name)}

    def draw(self, setting: dict[str, float], rng: np.random.Generator) -> str:
        return pick(rng, setting)

    def show(self, setting: dict[str, float]) -> str:
        if len(set(setting.values())) > 1:
            return ",".join(f"{name}:{weight:g}" for name, weight in setting.items())
        return ",".join(setting)

    @property
    def accepts(self) -> str:
        return "names, each with an optional :WEIGHT, from " + ", ".join(self.names or self.default)
