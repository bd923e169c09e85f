"""Frozen data whose fields state their limits, and that passes through JSON unchanged."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_type_hints

import msgspec
import numpy as np

from synthrender.errors import SynthrenderError, unknown

T = TypeVar("T")


class Data(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


def within(low: float, high: float, meaning: str = "") -> msgspec.Meta:
    """For `Annotated[float, ...]`."""
    return msgspec.Meta(ge=low, le=high, description=meaning)


Unit = Annotated[float, within(0, 1)]
Degrees = Annotated[float, within(-720, 720)]
LinearRGB = tuple[Unit, Unit, Unit]


class Trait(NamedTuple):
    low: float
    high: float
    meaning: str


def traits_of(kind: type[Data]) -> dict[str, Trait]:
    """Its fields that are one bounded number each."""
    hints = get_type_hints(kind, include_extras=True)
    limits = {name: hint.__metadata__[0] for name, hint in hints.items() if getattr(hint, "__origin__", None) is float}
    return {name: Trait(each.ge, each.le, each.description) for name, each in limits.items()}


def plain(value: Any) -> Any:
    """As dictionaries, tuples and Python's own numbers."""
    return msgspec.to_builtins(value, enc_hook=_from_numpy)


def parsed(content: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        cause, _, path = str(error).replace("`", "").partition(" - at $.")
        cause = cause.removeprefix("Object ")
        if cause.startswith("Invalid enum value"):
            names = get_args(reduce(lambda holder, name: get_type_hints(holder)[name], path.split("."), kind))
            cause = (
                f"there is no {cause.removeprefix('Invalid enum value ')}; choose from: {', '.join(map(str, names))}"
            )
        raise OutOfLimits(path, cause[0].lower() + cause[1:]) from None


class OutOfLimits(SynthrenderError):
    def __init__(self, path: str, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path or 'the body'}: {self.cause}"


def with_changes(content: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A field is named by its path, such as `shape.size`, or by as much of the path's end as tells it apart."""
    for name, value in changes.items():
        fields = dict(_fields(content, ""))
        found = [name] if name in fields else [path for path in fields if path.endswith(f".{name}")]
        if not found:
            raise unknown("field", name, dict.fromkeys(path.rpartition(".")[2] for path in fields))
        if len(found) > 1:
            raise SynthrenderError(f"{name} could be {' or '.join(found)}; name one, as in **{{{found[0]!r}: ...}}")
        fields[found[0]][found[0].rpartition(".")[2]] = plain(value)
    return content


def _fields(content: dict[str, Any], prefix: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each field's path, and the dictionary that holds it."""
    for name, value in content.items():
        yield prefix + name, content
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")


def _from_numpy(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        raise SynthrenderError(f"a body holds numbers, names and lists of them, not {type(value).__name__}")
    return value.tolist()
