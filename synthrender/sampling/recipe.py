"""A recipe: its function, options, presets and splits."""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from synthrender.blame import blaming
from synthrender.bodies.human.likeness import refuse_copies
from synthrender.bodies.imported.library import ModelFile
from synthrender.bodies.imported.model import ImportedModel
from synthrender.checks import canonical
from synthrender.errors import SynthrenderError, unknown
from synthrender.limits import MAX_FRAMES
from synthrender.paths import RECIPES
from synthrender.quality import QUALITIES
from synthrender.sampling.draw import Address, Draw
from synthrender.sampling.modules import own_modules
from synthrender.sampling.options import Fixed, Option
from synthrender.sampling.own_landmarks import OWN_LANDMARKS
from synthrender.scene.camera import Size
from synthrender.scene.landmarks import Landmarks
from synthrender.scene.scene import Scene
from synthrender.scene.subject import Subject

SEARCHED_CLIPS = 200
"""In which to look for a first subject."""
CLIP_OPTIONS = (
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
    model_files: dict[str, ModelFile] = field(default_factory=dict, repr=False)
    """Those that loading it read. They go to the workers with it, so that none starts a Blender to read them again."""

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
        named = [value for value in self.function.__globals__.values() if isinstance(value, ImportedModel)]
        digests = defaultdict(set)
        loaded: list[ImportedModel | ModelFile] = [*named, *self.model_files.values()]
        for each in loaded:
            digests[each.name].add(each.digest)
        return {name: " ".join(sorted(found)) for name, found in digests.items()}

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
        settings = {name: option.parse(given.get(name, option.default)) for name, option in self.options.items()}
        self._try_landmarks(settings)
        return settings

    def _landmarks(self, settings: Mapping[str, Any]) -> Landmarks | None:
        """Those that are set, unless the recipe has an option of its own by that name."""
        listed = self.options[OWN_LANDMARKS.name] == OWN_LANDMARKS and settings[OWN_LANDMARKS.name]
        return listed.landmarks if listed else None

    def first_subject(self, settings: Mapping[str, Any]) -> Subject | None:
        firsts = (clip * self.views * settings["frames"] for clip in range(SEARCHED_CLIPS))
        draws = (self.draw(index, settings, split=next(iter(self.splits))) for index in firsts)
        return next((subject for draw in draws for subject in self.peopled_scene(draw).subjects), None)

    def _try_landmarks(self, settings: Mapping[str, Any]) -> None:
        """Here, since what workers print is never shown. The recipe's own faults are left for them to report."""
        if (landmarks := self._landmarks(settings)) and landmarks.points:
            subjects: Sequence[Subject] = ()
            with suppress(SynthrenderError):
                subjects = self._own_scene(self.draw(0, settings, split=next(iter(self.splits)))).subjects
            for subject in subjects[:1]:
                subject.with_landmarks(landmarks)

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
        address = Address(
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
        return Draw(self.options, settings, address)

    def scene(self, draw: Draw) -> Scene:
        scene = self.peopled_scene(draw)
        return replace(scene, subjects=()) if draw.is_negative else scene

    def peopled_scene(self, draw: Draw) -> Scene:
        """With its subjects even in a negative, which is framed and furnished for them as any other picture is."""
        scene = self._own_scene(draw)
        # A part may have been given the option as a keyword.
        draws = (*map(draw.subject, range(len(scene.subjects))), draw)
        if landmarks := next(filter(None, (self._landmarks(each.settings) for each in draws)), None):
            return replace(scene, subjects=[subject.with_landmarks(landmarks) for subject in scene.subjects])
        return scene

    def _own_scene(self, draw: Draw) -> Scene:
        with blaming(self.function.__code__.co_filename):
            scene = self.function(draw)
        if not isinstance(scene, Scene):
            raise SynthrenderError(f"recipe {self.name} returned {type(scene).__name__}, not a Scene")
        if len(scene.subjects) > self.slots(draw.settings):
            raise SynthrenderError(f"recipe {self.name} needs @recipe(subjects={len(scene.subjects)}) for its scene")
        refuse_copies([*scene.props, *(part for subject in scene.subjects for part in subject.parts)])
        return scene
