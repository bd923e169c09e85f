"""The option that gives every recipe's subjects other landmarks, and the files that it reads."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from msgspec.structs import replace

from synthrender.checks import canonical
from synthrender.errors import SynthrenderError, unknown
from synthrender.sampling.options import Input, Option
from synthrender.scene.data import plain
from synthrender.scene.landmarks import Landmarks

_READY = ("built_in", "joints")
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_LARGEST_FILE = 2**20


class LandmarkList(Input):
    landmarks: Landmarks


@dataclass(frozen=True)
class LandmarkSource(Option):
    def _parse(self, value: Any) -> LandmarkList:
        if isinstance(value, LandmarkList):
            return value
        if isinstance(value, str) and value.startswith("{") and value.endswith("}"):
            value = _decoded(value.encode(), is_json=True)
        if isinstance(value, Mapping | Landmarks):
            landmarks = value if isinstance(value, Landmarks) else _landmarks(value)
            text = json.dumps(plain(landmarks))
        elif isinstance(value, str | os.PathLike):
            text, landmarks = self._listed(os.fspath(value))
        else:
            raise SynthrenderError(f"option {self.name} takes {self.accepts}, not {value!r}")
        listed = LandmarkList(text)
        listed.landmarks, listed.noun = landmarks, "list"
        listed.digest = hashlib.sha256(json.dumps(plain(landmarks)).encode()).hexdigest()[:16]
        return listed

    def _listed(self, value: str) -> tuple[str, Landmarks]:
        items = value.split(",")
        ready = {name: True for name in _READY if name in map(canonical, items)}
        if not (file := ",".join(item for item in items if canonical(item) not in _READY).strip()) and ready:
            return ",".join(ready), Landmarks(**ready)
        if not os.path.isfile(path := os.path.expanduser(file)):
            raise SynthrenderError(f"option {self.name} takes {self.accepts}; there is no file {file!r}")
        return ",".join([*ready, str(Path(path).resolve())]), replace(read_landmarks(path), **ready)

    def show(self, setting: LandmarkList) -> str:
        return setting

    @property
    def accepts(self) -> str:
        return "a YAML or JSON file, built_in, or a quadruped's joints; several are joined by commas"


OWN_LANDMARKS = LandmarkSource("landmarks", None, "other landmarks; `synthrender rest` draws the points to choose from")


def read_landmarks(path: str | os.PathLike[str]) -> Landmarks:
    """From a YAML or JSON file that holds the arguments of `Landmarks`."""
    path = Path(path).expanduser()
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise SynthrenderError(f"it is over {_LARGEST_FILE >> 20} MB")
        return _landmarks(_decoded(path.read_bytes(), path.suffix.lower() == ".json"))
    except (OSError, SynthrenderError) as error:
        raise SynthrenderError(f"cannot read landmarks from {path}: {getattr(error, 'strerror', error)}") from None


def _landmarks(content: Any) -> Landmarks:
    if not isinstance(content, Mapping):
        raise SynthrenderError("it must map names to points, under `points`")
    fields: dict[str, Any] = {}
    known, others = Landmarks.__struct_fields__, {}
    for key, value in content.items():
        if (name := "points" if canonical(key) == "landmarks" else canonical(key)) in fields:
            raise SynthrenderError(f"{name} is given twice")
        if name not in known:
            others[key] = value
        else:
            fields[name] = _SWITCHES.get(value.lower(), value) if isinstance(value, str) else value
    if others and "points" in fields:
        raise unknown("key", next(iter(others)), known)
    # A key with nothing after it is as good as none.
    fields = {"points": others} | {name: value for name, value in fields.items() if value not in (None, "")}
    return Landmarks(**fields)


def _decoded(content: bytes, is_json: bool) -> Any:
    try:
        return json.loads(content, object_pairs_hook=_once_each) if is_json else yaml.load(content, _Loader)
    except (ValueError, RecursionError, yaml.YAMLError) as error:
        cause = " ".join(str(error).replace('in "<byte string>", ', "at ").split())
        raise SynthrenderError(f"it is not {'JSON' if is_json else 'YAML'} in UTF-8 or UTF-16: {cause}") from None


def _once_each(entries: Iterable[tuple[Any, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in entries:
        if not isinstance(key, str):
            raise SynthrenderError("a name is text, not a list or a mapping")
        if key in found:
            raise SynthrenderError(f"{key} is given twice")
        found[key] = value
    return found


class _Loader(yaml.BaseLoader):
    """Names stay as they are written, where YAML would make `no` false and `010` eight."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        return _once_each((self.construct_object(key, deep), self._value(value)) for key, value in node.value)

    def _value(self, node: yaml.Node) -> Any:
        """A bare number is a vertex, even where a bone has it for a name."""
        is_number = isinstance(node, yaml.ScalarNode) and not node.style and re.fullmatch("[0-9]+", node.value)
        return int(node.value) if is_number else self.construct_object(node, deep=True)
