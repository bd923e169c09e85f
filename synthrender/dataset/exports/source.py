"""Datasets as the exporters see them."""

import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray
from PIL import Image
from tqdm import tqdm

from synthrender.dataset.exports.parts import Portion
from synthrender.dataset.exports.skeletons import Labelling
from synthrender.dataset.reader import Dataset
from synthrender.dataset.sample import Sample
from synthrender.labels.occluders import Occluder

_AT_ONCE = 32


@dataclass(frozen=True)
class Instance:
    """One subject in one picture. Landmarks outside the image are at (0, 0)."""

    slot: int
    individual: tuple[int, int]
    """Its id, and how many subjects before it in the picture a recipe gave the same one."""
    points: NDArray[Any]
    visibility: NDArray[Any]
    box: NDArray[Any]


@dataclass(frozen=True)
class Source:
    """The samples that make one part of an export."""

    part: Portion
    dataset: Dataset
    skeleton: Labelling
    chosen: NDArray[Any]
    """Whether each of the dataset's samples is among them."""

    @property
    def has_clips(self) -> bool:
        return self.dataset.manifest.settings["frames"] > 1

    def files(self) -> Iterator[str]:
        """All that is written for this part, relative to the export's folder."""
        layout = self.part.layout
        yield from layout.files
        for index in compress(self.dataset.indices(), self.chosen):
            yield layout.picture(index)
            if layout.labels:
                yield layout.label(index)

    def pictures(self, folder: Path) -> Iterator[tuple[Sample, str, list[Instance]]]:
        """Write each picture under `folder`, and yield its relative path and its labels."""
        (folder / self.part.layout.pictures).mkdir(parents=True, exist_ok=True)
        positions, unseen = np.flatnonzero(self.chosen), 0
        with (
            ThreadPoolExecutor(cpu_count()) as threads,
            tqdm(positions, self.part.name, unit="image", delay=2, mininterval=1) as bar,
        ):
            samples = (self.dataset[int(position)] for position in bar)
            while batch := list(islice(samples, _AT_ONCE)):
                names = [self.part.layout.picture(sample.index) for sample in batch]
                written = threads.map(_write_png, [sample.image for sample in batch], [folder / name for name in names])
                for sample, name, _ in zip(batch, names, written):
                    instances = list(self._instances(sample))
                    unseen += int(np.isfinite(sample.bbox[:, 0]).sum()) - len(instances)
                    yield sample, name, instances
        if unseen:
            say(f"{self.part.name}: subjects left out, as nothing of them shows: {unseen}")

    def _instances(self, sample: Sample) -> Iterator[Instance]:
        sources, earlier = np.array(self.skeleton.sources), Counter[int]()
        for slot, (box, subject) in enumerate(zip(sample.bbox.astype(float), sample.subject_id.tolist())):
            if box[2] > 0 and box[3] > 0 and _shows(sample, slot):
                visibility = sample.visibility[slot, sources] * (sources >= 0)
                points = np.where(visibility[:, None], sample.landmarks[slot, sources].astype(float), 0)
                yield Instance(slot, (subject, earlier[subject]), points, visibility, box)
            earlier[subject] += 1


def say(news: str) -> None:
    print(news, file=sys.stderr)


def _shows(sample: Sample, slot: int) -> bool:
    if (sample.visibility[slot] == 2).any():
        return True
    if sample.mask is not None:
        return bool((sample.mask == slot + 1).any())
    # Its clothes or hair are in sight, or it has only turned its landmarks away.
    occluders = set(sample.occluder[slot, sample.visibility[slot] == 1].tolist())
    return bool(occluders & {Occluder.CLOTHES, Occluder.HAIR}) or occluders == {Occluder.BODY}


def _write_png(image: NDArray[Any], path: Path) -> None:
    # Searching a grainy picture for repeats takes most of the time and finds next to none.
    Image.fromarray(image).save(path, compress_level=1, compress_type=zlib.Z_RLE)
