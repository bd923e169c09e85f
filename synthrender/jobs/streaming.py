"""Samples rendered straight into memory."""

import itertools
import os
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from synthrender import limits
from synthrender.checks import whole
from synthrender.dataset.sample import Sample
from synthrender.jobs.crew import Crew, Failure
from synthrender.jobs.filling import report
from synthrender.jobs.job import Job
from synthrender.sampling.recipe import Recipe

_MEMORY = Path("/dev/shm")
"""Pictures leave Blender through a file, and this folder's are held in memory."""
_LARGEST_IN_MEMORY = 512
"""Containers give that folder only 64 MB."""


def stream(
    recipe: str | Path | Recipe,
    start: int = 0,
    step: int = 1,
    *,
    seed: int = 0,
    split: str = "train",
    size: int | None = None,
    engine: str = "auto",
    quality: str = "standard",
    device: str = "auto",
    workers: int | None = None,
    layers: str | Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
) -> Generator[Sample, None, None]:
    """Samples `start`, `start + step` and so on without end, the same as `render` would store.

    Workers run a few samples ahead, and stop when the stream is closed or dropped.
    """
    job = Job.checked(recipe, settings, seed, split, size, quality, layers)
    indices = itertools.count(whole("start", start, 0, limits.MAX_COUNT), whole("step", step, 1, limits.MAX_COUNT))

    scratch = _MEMORY if max(job.size) <= _LARGEST_IN_MEMORY and os.access(_MEMORY, os.W_OK) else None

    def samples() -> Generator[Sample, None, None]:
        with Crew(job, engine, device, workers, scratch=scratch) as crew:
            for sample in crew.samples(indices):
                if isinstance(sample, Failure):
                    report([sample])
                else:
                    yield Sample(sample, crew.skeleton)

    return samples()


def sample(recipe: str | Path | Recipe, index: int = 0, **choices: Any) -> Sample:
    """One sample. It takes the keyword arguments of `stream`."""
    with closing(stream(recipe, index, **{"workers": 1, **choices})) as samples:
        return next(samples)
