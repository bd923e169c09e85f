"""A dataset as the exporters see it."""

import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from synthrender.dataset.exports.skeletons import Skeleton
from synthrender.dataset.reader import Dataset
from synthrender.dataset.sample import Sample

_AT_ONCE = 32


@dataclass(frozen=True)
class Instance:
    """One subject in one picture. Landmarks outside the image are at (0, 0)."""

    slot: int
    points: NDArray[Any]
    visibility: NDArray[Any]
    box: NDArray[Any]


@dataclass(frozen=True)
class Source:
    name: str
    """Unique among the datasets of one export."""
    dataset: Dataset
    skeleton: Skeleton

    @property
    def category(self) -> str:
        recipe = self.dataset.manifest.recipe
        return {"sydog": "dog", "synhuman": "torso"}.get(recipe, recipe)

    def file_name(self, index: int) -> str:
        return f"{index:09}.png"

    def pictures(self, folder: Path) -> Iterator[tuple[Sample, Path, list[Instance]]]:
        """Write each picture into `folder`, and yield its labels."""
        folder.mkdir(parents=True, exist_ok=True)
        with (
            ThreadPoolExecutor(cpu_count()) as threads,
            tqdm(self.dataset, self.name, unit="image", delay=2, mininterval=1) as bar,
        ):
            samples = iter(bar)
            while batch := list(islice(samples, _AT_ONCE)):
                paths = [folder / self.file_name(sample.index) for sample in batch]
                written = threads.map(_write_png, [sample.image for sample in batch], paths)
                for sample, path, _ in zip(batch, paths, written):
                    yield sample, path, list(self._instances(sample))

    def _instances(self, sample: Sample) -> Iterator[Instance]:
        sources = np.array(self.skeleton.sources)
        for slot, box in enumerate(sample.bbox.astype(float)):
            if box[2] > 0 and box[3] > 0:
                visibility = sample.visibility[slot, sources] * (sources >= 0)
                points = np.where(visibility[:, None], sample.landmarks[slot, sources].astype(float), 0)
                yield Instance(slot, points, visibility, box)


def _write_png(image: NDArray[Any], path: Path) -> None:
    # Searching a grainy picture for repeats takes most of the time and finds next to none.
    Image.fromarray(image).save(path, compress_level=1, compress_type=zlib.Z_RLE)
