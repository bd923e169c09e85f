"""A checked request: all that decides the samples of a dataset."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from synthrender import __version__, limits
from synthrender.bodies.imported.library import shelved
from synthrender.checks import one_of, whole
from synthrender.quality import QUALITIES
from synthrender.revisions import REVISIONS
from synthrender.sampling.draw import Draw
from synthrender.sampling.loading import load
from synthrender.sampling.options import Input
from synthrender.sampling.recipe import Recipe
from synthrender.scene.adults import HUMAN_FACES, HUMAN_VERTICES
from synthrender.scene.camera import Size

VERSION, REVISION, CODE, QUALITY = "synthrender", "the revision of {}", "the recipe's code", "the quality's meaning"
"""Keys of a manifest's `sources`."""


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    settings: dict[str, Any]
    seed: int
    split: str
    size: Size
    quality: str
    layers: tuple[str, ...]
    outdated: Mapping[str, str] = field(default_factory=dict)
    """The generators that have changed since the dataset began, each with what to say if a sample uses it."""

    @classmethod
    def checked(
        cls,
        recipe: str | Path | Recipe,
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
        split: str = "train",
        size: int | None = None,
        quality: str = "standard",
        layers: str | Iterable[str] = (),
    ) -> "Job":
        loaded = load(recipe)
        longer = max(loaded.size)
        side = whole("size", longer if size is None else size, limits.MIN_SIZE, limits.MAX_SIZE)
        width, height = (max(4, round(each * side / longer)) for each in loaded.size)
        names = layers.split(",") if isinstance(layers, str) else layers
        chosen = {one_of("layer", name, limits.LAYERS) for name in names if name.strip()}
        return cls(
            recipe=loaded,
            settings=loaded.settings(settings or {}),
            seed=whole("seed", seed, 0, limits.MAX_SEED),
            split=one_of("split", split, loaded.splits),
            size=(width, height),
            quality=one_of("quality", quality, QUALITIES),
            layers=tuple(layer for layer in limits.LAYERS if layer in chosen),
        )

    def draw(self, index: int) -> Draw:
        return self.recipe.draw(index, self.settings, self.seed, self.split, self.size, self.quality)

    @property
    def sample_bytes(self) -> int:
        per_pixel = 3 + sum(limits.PIXEL_BYTES.get(layer, 0) for layer in self.layers)
        return self.size[0] * self.size[1] * per_pixel + 8000 + self._skin_bytes

    @property
    def _skin_bytes(self) -> int:
        """Only a worker learns which rig the recipe uses, so this allows for the largest."""
        if "vertices" not in self.layers:
            return 0
        rigs = [(HUMAN_VERTICES, HUMAN_FACES), *((len(each.rig.vertices), len(each.rig.faces)) for each in shelved())]
        return 12 * max(self.recipe.slots(self.settings) * vertices + faces for vertices, faces in rigs)

    def identity(self) -> dict[str, Any]:
        """The manifest's fields that say which dataset this is."""
        return {
            "recipe": self.recipe.name,
            "seed": self.seed,
            "split": self.split,
            "size": list(self.size),
            "quality": self.quality,
            "layers": list(self.layers),
            "settings": self.settings,
            "sources": self._sources(),
        }

    def _sources(self) -> dict[str, str]:
        inputs = {name: value for name, value in self.settings.items() if isinstance(value, Input)}
        return {
            VERSION: __version__,
            **{REVISION.format(name): str(number) for name, number in REVISIONS.items()},
            **({CODE: digest} if (digest := self.recipe.code_digest) else {}),
            QUALITY: repr(QUALITIES[self.quality]),
            **{f"the {name} {each.noun}": each.digest for name, each in inputs.items()},
            **{f"the model {name}": digest for name, digest in self.recipe.models.items()},
        }
