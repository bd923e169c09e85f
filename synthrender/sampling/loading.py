"""Finds a recipe by name or path."""

import sys
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from synthrender.blame import blaming
from synthrender.bodies.imported.library import ModelFile, keeping_files
from synthrender.errors import SynthrenderError, unknown
from synthrender.paths import RECIPES
from synthrender.sampling.recipe import Recipe


def shipped() -> dict[str, Path]:
    return {path.stem: path for path in sorted(RECIPES.glob("*.py"))}


def load(recipe: str | Path | Recipe) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    if callable(recipe):
        raise SynthrenderError("put @recipe(...) above the function to make a recipe of it")
    path = shipped().get(str(recipe).lower(), Path(recipe).expanduser())
    if not path.is_file():
        raise unknown("recipe", str(recipe), [*shipped(), "or the path of a Python file"])
    try:
        text = decode_source(path.read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise SynthrenderError(f"cannot read {path} as Python text in UTF-8: {error}") from None
    return from_source(path.resolve(), text)


def from_source(path: Path, text: str, model_files: dict[str, ModelFile] | None = None) -> Recipe:
    module = sys.modules["synthrender_recipe"] = ModuleType("synthrender_recipe")
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    with blaming(str(path)), keeping_files(model_files or {}) as kept:
        exec(compile(text, str(path), "exec"), vars(module))
    recipes = {v for v in vars(module).values() if isinstance(v, Recipe) and v.function.__globals__ is vars(module)}
    if len(recipes) != 1:
        raise SynthrenderError(f"{path} must hold one function under @recipe(...); it has {len(recipes)}")
    (recipe,) = recipes
    recipe.source, recipe.model_files = (path, text), kept
    return recipe
