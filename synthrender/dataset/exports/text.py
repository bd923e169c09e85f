"""Writes users' names so that they stay text."""

import re
from pathlib import Path
from typing import Any

import yaml

_PLAIN = re.compile(r"[A-Za-z][\w/.]*", re.ASCII)
_FORMULA = re.compile(r"['\s]*[=+\-@]|'*[\t\r]")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # PyYAML would leave 1e3 bare, which readers of YAML 1.2, such as DeepLabCut's, take for a number.
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if _PLAIN.fullmatch(data) else '"')

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_str)


def write_yaml(path: Path, content: dict[str, Any]) -> None:
    """In ASCII with escapes, since DeepLabCut reads it in the locale's encoding."""
    path.write_text(yaml.dump(content, Dumper=_Dumper, sort_keys=False, default_flow_style=None), "utf-8")


def cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running it as a formula. Different texts stay different."""
    return f"'{text}" if _FORMULA.match(text) else text


def python_literal(value: str | tuple[str, ...]) -> str:
    """MMEngine fills in {{ templates }} before it parses a file, even inside strings."""
    return ascii(value).replace("{", r"\x7b")
