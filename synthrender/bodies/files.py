"""Bodies from JSON."""

import json
import os
from pathlib import Path
from typing import Any

from synthrender.bodies.human.body import HumanBody
from synthrender.bodies.imported.body import ModelBody
from synthrender.bodies.quadruped.body import QuadrupedBody
from synthrender.errors import SynthrenderError, unknown
from synthrender.scene.body import Body

_KINDS: dict[str, type[Body]] = {kind.kind(): kind for kind in (QuadrupedBody, HumanBody, ModelBody)}
_LARGEST_FILE = 2**30


def body_from_json(text: str | bytes | dict[str, Any]) -> Body:
    """What `body.to_json()` gives, or that text already decoded."""
    return _body(_decoded(text) if isinstance(text, str | bytes) else text)


def bodies_from_json(text: str) -> list[Body | None]:
    return [entry and _body(entry) for entry in _decoded(text)]


def read_bodies(path: str | os.PathLike[str]) -> list[Body]:
    """A file that holds a list of bodies, or one."""
    path = Path(path).expanduser()
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise SynthrenderError(f"it is over {_LARGEST_FILE >> 30} GB")
        content = _decoded(path.read_bytes())
    except (OSError, SynthrenderError) as error:
        raise SynthrenderError(f"cannot read bodies from {path}: {getattr(error, 'strerror', error)}") from None
    bodies: list[Body] = []
    try:
        for entry in content if isinstance(content, list) else [content]:
            bodies.append(_body(entry))
    except SynthrenderError as error:
        raise SynthrenderError(f"{path}, body {len(bodies)}: {error}") from None
    if not bodies:
        raise SynthrenderError(f"{path} holds no body")
    return bodies


def _decoded(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise SynthrenderError(f"it is not JSON: {error}") from None


def _body(content: Any) -> Body:
    # The JSON of a body, as text within a list, is an easy slip to make.
    content = _decoded(content) if isinstance(content, str) else content
    if not isinstance(content, dict):
        raise SynthrenderError(f"a body is a JSON object, not {type(content).__name__}")
    if str(content.get("kind")) not in _KINDS:
        raise unknown("kind of body", content.get("kind"), _KINDS)
    return _KINDS[content["kind"]].from_plain(content)
