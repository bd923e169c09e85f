"""The user's own modules that a recipe imports."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source, resolve_name
from pathlib import Path


def own_modules(text: str, folder: Path) -> dict[Path, str]:
    """The text of each module in `folder` that this code imports, directly or not."""
    found: dict[Path, str] = {}
    pending = list(_imported(text, None))
    while pending:
        module = sys.modules.get(name := pending.pop())
        path, top = Path(getattr(module, "__file__", None) or "").resolve(), name.partition(".")[0]
        is_own = path == folder / f"{top}.py" or (path.is_relative_to(folder / top) and top != "synthrender")
        if module and is_own and path.suffix == ".py" and path not in found:
            found[path] = decode_source(path.read_bytes())
            pending += _imported(found[path], module.__package__)
    return dict(sorted(found.items()))


def _imported(text: str, package: str | None) -> Iterator[str]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                home = resolve_name("." * node.level + (node.module or ""), package)
                yield from (home, *(f"{home}.{alias.name}" for alias in node.names))
