"""A checked request: all that decides the samples of a dataset."""

import hashlib
import inspect
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synthrender import limits
from synthrender.checks import one_of, whole
from synthrender.paths import ASSETS, PACKAGE
from synthrender.quality import QUALITIES
from synthrender.recipe.draw import Draw
from synthrender.recipe.folders import Listing
from synthrender.recipe.loading import load
from synthrender.recipe.recipe import Recipe
from synthrender.scene.camera import Size

_SAMPLING_CODE = ("recipe", "scene", "labels", "subjects", "surroundings")


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    settings: dict[str, Any]
    seed: int
    split: str
    size: Size
    quality: str
    layers: tuple[str, ...]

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
        per_pixel = 3 + sum({"mask": 1, "depth": 4, "normal": 12}.get(layer, 0) for layer in self.layers)
        return self.size[0] * self.size[1] * per_pixel + 8000

    def identity(self) -> dict[str, Any]:
        """The manifest's fields that must match for two runs to share a folder."""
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
        code = [path.read_text("utf-8") for name in _SAMPLING_CODE for path in sorted((PACKAGE / name).rglob("*.py"))]
        contents = {"the recipe": self._recipe_text().encode(), "synthrender's sampling code": "".join(code).encode()}
        for path in sorted(ASSETS.rglob("*")):
            if path.suffix in (".npz", ".exr"):
                contents[f"asset {path.relative_to(ASSETS).as_posix()}"] = path.read_bytes()
        digests = {name: hashlib.sha256(content).hexdigest()[:16] for name, content in contents.items()}
        folders = {name: value for name, value in self.settings.items() if isinstance(value, Listing)}
        return (
            digests | {f"the {name} folder": listing.digest for name, listing in folders.items()} | self.recipe.inputs
        )

    def _recipe_text(self) -> str:
        if self.recipe.source:
            return self.recipe.source[1]
        try:
            return inspect.getsource(self.recipe.function)
        except OSError:
            # A function typed at a prompt has no text.
            return self.recipe.function.__code__.co_code.hex()
