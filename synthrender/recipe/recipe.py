"""A recipe: its function, options, presets and splits."""

import ast
import hashlib
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NoReturn

from synthrender.checks import canonical
from synthrender.errors import SynthrenderError, unknown
from synthrender.limits import MAX_FRAMES, MAX_SUBJECTS, SPLITS
from synthrender.paths import RECIPES
from synthrender.quality import QUALITIES
from synthrender.recipe.blame import blaming
from synthrender.recipe.draw import NEGATIVES, Draw, Place
from synthrender.recipe.modules import own_modules
from synthrender.recipe.options import Choice, Fixed, Option
from synthrender.scene.camera import Size
from synthrender.scene.scene import Scene

_CLIP_OPTIONS = (
    Fixed("frames", 1, "frames in each clip; 1 gives stills", limits=(1, MAX_FRAMES), whole=True),
    Fixed("fps", 25, "frames a second in clips", limits=(1, 1000)),
)


@dataclass(frozen=True)
class Split:
    count: int
    individuals: int


@dataclass(eq=False)
class Recipe:
    function: Callable[[Draw], Scene]
    options: dict[str, Option]
    defaults: Mapping[str, Any]
    presets: Mapping[str, Mapping[str, Any]]
    splits: Mapping[str, Split]
    size: Size
    subjects: int | str
    views: int
    engine: str
    source: tuple[Path, str] | None = field(default=None, repr=False)
    """The file and text that it was loaded from, if any."""

    @property
    def name(self) -> str:
        return self.source[0].stem if self.source else self.function.__name__

    @property
    def is_shipped(self) -> bool:
        return self.source is not None and self.source[0].parent == RECIPES

    @property
    def modules(self) -> list[Path]:
        """The files and packages beside the recipe that it imports."""
        if not self.source:
            return []
        folder = self.source[0].parent
        return sorted({folder / path.relative_to(folder).parts[0] for path in own_modules(self.source[1], folder)})

    @property
    def code_digest(self) -> str | None:
        """Of its file and its own modules, less comments and layout. A function given directly has none."""
        if not self.source:
            return None
        path, text = self.source
        texts = [ast.unparse(ast.parse(each)) for each in (text, *own_modules(text, path.parent).values())]
        return hashlib.sha256("".join(texts).encode()).hexdigest()[:16]

    @property
    def models(self) -> dict[str, str]:
        """A digest of each model that the recipe has loaded, by name."""
        values = self.function.__globals__.values()
        return {value.name: value.digest for value in values if isinstance(getattr(value, "digest", None), str)}

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Every option's setting: what was given, or else the preset's, or else the default."""
        names = {canonical(name): name for name in self.options}
        for name in given:
            if canonical(name) not in names:
                raise unknown("option", name, self.options)
        given = {names[canonical(name)]: value for name, value in given.items()}
        if self.presets and "preset" in given:
            presets = list(self.options["preset"].parse(given["preset"]))
            if len(presets) > 1:
                raise SynthrenderError(f"option preset takes one name, not {given['preset']!r}")
            given = {**self.presets.get(presets[0], {}), **given}
        given = {**self.defaults, **given}
        return {name: option.parse(given.get(name, option.default)) for name, option in self.options.items()}

    def slots(self, settings: Mapping[str, Any]) -> int:
        """The most subjects that one picture holds."""
        return settings[self.subjects][1] if isinstance(self.subjects, str) else self.subjects

    def draw(
        self,
        index: int,
        settings: Mapping[str, Any],
        seed: int = 0,
        split: str = "train",
        size: Size | None = None,
        quality: str = "standard",
    ) -> Draw:
        moment, view = divmod(index, self.views)
        clip, frame = divmod(moment, settings["frames"])
        plan = self.splits[split]
        # Individuals take turns, so any run of samples shows many. Past the split's end come new ones.
        lap, turn = divmod(clip, plan.count)
        individual = lap * plan.individuals + turn % plan.individuals
        place = Place(
            seed,
            split,
            index,
            clip,
            frame,
            view,
            individual,
            size or self.size,
            QUALITIES[quality].detail,
            self.slots(settings),
        )
        return Draw(self.options, settings, place)

    def scene(self, draw: Draw) -> Scene:
        scene = self.peopled_scene(draw)
        return replace(scene, subjects=()) if draw.is_negative else scene

    def peopled_scene(self, draw: Draw) -> Scene:
        """With its subjects even in a negative, which is framed and furnished for them as any other picture is."""
        with blaming(self.function.__code__.co_filename):
            scene = self.function(draw)
        if not isinstance(scene, Scene):
            raise SynthrenderError(f"recipe {self.name} returned {type(scene).__name__}, not a Scene")
        if len(scene.subjects) > self.slots(draw.settings):
            raise SynthrenderError(f"recipe {self.name} needs @recipe(subjects={len(scene.subjects)}) for its scene")
        return scene

    def main(self) -> NoReturn:
        """Run as `synthrender render` does, under Python or `blender -b -P FILE -- OPTIONS`."""
        from synthrender.cli import run_script

        run_script(self.function.__code__.co_filename, sys.argv)

    def __reduce_ex__(self, protocol: Any) -> Any:
        # A file's recipe travels to workers as its text, so that it may hold things that cannot be pickled.
        from synthrender.recipe.loading import from_source

        return (from_source, self.source) if self.source else super().__reduce_ex__(protocol)


def recipe(
    *option_lists: Iterable[Option],
    defaults: Mapping[str, Any] | None = None,
    presets: Mapping[str, Mapping[str, Any]] | None = None,
    splits: Mapping[str, Split] | None = None,
    size: int | Size = 256,
    subjects: int | str = 1,
    views: int = 1,
    engine: str = "auto",
) -> Callable[[Callable[[Draw], Scene]], Recipe]:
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
    options = {
        option.name: option for options in (preset, [NEGATIVES], *option_lists, _CLIP_OPTIONS) for option in options
    }
    for name, value in (defaults or {}).items():
        if name not in options:
            raise unknown("option", name, options)
        options[name].parse(value)
    splits = splits or {"train": Split(1000, 1000), "val": Split(100, 100), "test": Split(100, 100)}
    pixels = (size, size) if isinstance(size, int) else (size[0], size[1])
    return lambda function: Recipe(
        function, options, defaults or {}, presets or {}, splits, pixels, subjects, views, engine
    )
