"""The one exception that users are meant to see."""

from collections.abc import Iterable


class SynthrenderError(Exception):
    """A failure whose one-line message names the cause."""


def unknown(kind: str, name: object, known: Iterable[str]) -> SynthrenderError:
    return SynthrenderError(f"unknown {kind} {name!r}; choose from: {', '.join(known) or '(none)'}")
