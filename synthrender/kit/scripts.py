"""The decorator that makes a recipe, which can also run as a script and travel to workers."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NoReturn

from synthrender.cli.running import run_script
from synthrender.errors import SynthrenderError, unknown
from synthrender.limits import MAX_SUBJECTS, SPLITS
from synthrender.sampling.draw import NEGATIVES, Draw
from synthrender.sampling.loading import from_source
from synthrender.sampling.options import Choice, Option
from synthrender.sampling.own_landmarks import OWN_LANDMARKS
from synthrender.sampling.recipe import CLIP_OPTIONS, Recipe, Split
from synthrender.scene.camera import Size
from synthrender.scene.scene import Scene


class Script(Recipe):
    def main(self) -> NoReturn:
        """Run as `synthrender render` does, under Python or `blender -b -P FILE -- OPTIONS`."""
        run_script(self.function.__code__.co_filename, sys.argv)

    def __reduce_ex__(self, protocol: Any) -> Any:
        # A file's recipe travels as its text, so that it may hold things that cannot be pickled.
        return (from_source, (*self.source, self.model_files)) if self.source else super().__reduce_ex__(protocol)


def recipe(
    *option_lists: Iterable[Option],
    defaults: Mapping[str, Any] | None = None,
    presets: Mapping[str, Mapping[str, Any]] | None = None,
    splits: Mapping[str, Split] | None = None,
    size: int | Size = 256,
    subjects: int | str = 1,
    views: int = 1,
    engine: str = "auto",
) -> Callable[[Callable[[Draw], Scene]], Script]:
    """Make a recipe of a function from a `Draw` to a `Scene`.

    The listed options are offered to `--set`, and `defaults` changes theirs.
    `subjects` is the most that a picture holds, or the
    name of the option that draws their number. `engine` is what `--engine auto` means for this recipe.
    """
    if any(callable(options) for options in option_lists):
        raise SynthrenderError("write @recipe(...) with brackets, holding the lists of options that the recipe uses")
    if isinstance(subjects, int) and not 1 <= subjects <= MAX_SUBJECTS:
        raise SynthrenderError(f"subjects must be from 1 to {MAX_SUBJECTS}, not {subjects}")
    if views < 1:
        raise SynthrenderError(f"views must be 1 or more, not {views}")
    for name in splits or ():
        if name not in SPLITS:
            raise unknown("split", name, SPLITS)
    preset = [Choice("preset", ["default"], "a named set of defaults", names=["default", *presets])] if presets else []
    lists: list[Iterable[Option]] = [preset, [NEGATIVES, OWN_LANDMARKS], *option_lists, CLIP_OPTIONS]
    options = {option.name: option for listed in lists for option in listed}
    for name, value in (defaults or {}).items():
        if name not in options:
            raise unknown("option", name, options)
        options[name].parse(value)
    splits = splits or {"train": Split(1000, 1000), "val": Split(100, 100), "test": Split(100, 100)}
    pixels = (size, size) if isinstance(size, int) else (size[0], size[1])
    return lambda function: Script(
        function, options, defaults or {}, presets or {}, splits, pixels, subjects, views, engine
    )
