"""Renders a dataset, or whatever it still lacks."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from tqdm import tqdm

from synthrender import limits
from synthrender.checks import between, one_of, whole
from synthrender.dataset.manifest import Manifest
from synthrender.dataset.reader import Dataset
from synthrender.dataset.spans import cut, gaps, shard_name, stored_spans
from synthrender.dataset.verify import faulty_shards, refuse
from synthrender.errors import SynthrenderError
from synthrender.jobs.cluster import RayCrew
from synthrender.jobs.crew import Crew
from synthrender.jobs.filling import fill, report
from synthrender.jobs.folder import claim, existing, remove_abandoned_drafts, replan, require_writable
from synthrender.jobs.job import Job
from synthrender.jobs.remaking import is_same_code, require_same_samples
from synthrender.jobs.sameness import continuing, require_skeleton
from synthrender.sampling.recipe import Recipe

_SHARD_PIXELS = 128 * 256**2
"""The default shard: a minute or two of one core's work."""


def render(
    recipe: str | Path | Recipe,
    output: str | os.PathLike[str],
    count: int | None = None,
    *,
    seed: int = 0,
    split: str = "train",
    size: int | None = None,
    engine: str = "auto",
    quality: str = "standard",
    device: str = "auto",
    workers: int | None = None,
    shard_size: int | None = None,
    layers: str | Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
    part: str | tuple[int, int] = (0, 1),
    ray: str | None = None,
    repair: bool = False,
    timeout: float | None = None,
    progress: bool = True,
) -> Dataset:
    """Render `count` samples into the folder `output`, keeping those that are already there.

    The arguments are those of `synthrender render`; `settings` holds its `--set` options.
    """
    job = Job.checked(recipe, settings, seed, split, size, quality, layers)
    folder, (part_number, parts) = Path(output).expanduser().absolute(), _part(part)
    count = None if count is None else whole("count", count, 1, limits.MAX_COUNT)
    engine, device = one_of("engine", engine, limits.ENGINES), one_of("device", device, limits.DEVICES)
    workers = None if workers is None else whole("workers", workers, 1, limits.MAX_WORKERS)
    timeout = None if timeout is None else between("the timeout", timeout, 0.001, 1e6)
    if manifest := existing(folder):
        job = continuing(job, folder, manifest, engine)
    largest = limits.MAX_SHARD_BYTES // job.sample_bytes
    if shard_size is None:
        usual = max(min(_SHARD_PIXELS // (job.size[0] * job.size[1]), largest, 128), 1)
        shard_size = manifest.shard_size if manifest else usual
    shard_size = whole("shard size", shard_size, 1, largest)

    faults = faulty_shards(folder, manifest, thorough=repair) if manifest else {}
    if not repair:
        refuse(faults)
    stored = stored_spans(folder) if manifest else []
    count = _planned(job, count, manifest, stored, progress)
    sound = [span for span in stored if span not in faults]
    missing = cut(gaps(sound, max([count, *(span.stop for span in faults)])), shard_size)
    spans = [span for span in missing if span.start // shard_size % parts == part_number]
    total = sum(map(len, spans))
    if manifest and not total and not faults and job.recipe.is_shipped and is_same_code(job, manifest.sources):
        replan(folder, manifest, count)
        return Dataset(folder)
    if total:
        require_writable(folder)

    def hire(engine: str) -> Crew | RayCrew:
        if ray:
            return RayCrew(job, ray, engine, device, workers, timeout)
        return Crew(job, engine, device, workers, timeout, total or 1)

    with ExitStack() as stack:
        stack.push(crew := hire(manifest.engine if manifest else engine))
        if not manifest:
            skeleton, hired = crew.skeleton, crew.hardware.engine
            manifest = claim(
                folder, Manifest(**job.identity(), **skeleton, engine=hired, count=count, shard_size=shard_size)
            )
            # A job on another machine may have begun the dataset meanwhile, and the first run fixes the engine.
            job, count = continuing(job, folder, manifest, engine), max(count, manifest.count)
            if manifest.engine != hired or job.outdated:
                stack.close()
                stack.push(crew := hire(manifest.engine))
        require_skeleton(folder, manifest, crew.skeleton)
        require_same_samples(job, crew, Dataset(folder, without=faults))
        manifest = replan(folder, manifest, count)
        remove_abandoned_drafts(folder)
        for span in faults:
            # Set aside, not deleted: it may be another dataset's shard, or partly readable.
            (folder / shard_name(span)).replace(folder / f"{shard_name(span)}.faulty")
        if progress:
            print(f"Rendering with {crew.hardware.description}; workers: {crew.size}", file=sys.stderr)
        interval = 0.2 if sys.stderr.isatty() else 10
        with tqdm(total=total, unit="image", smoothing=0.02, mininterval=interval, disable=not progress) as bar:
            failures = fill(crew, folder, manifest, spans, bar.update)
    report(failures)
    # A job with a smaller count may have run meanwhile.
    replan(folder, latest := Manifest.read(folder), max(latest.count, count))
    return Dataset(folder)


def _planned(job: Job, count: int | None, manifest: Manifest | None, stored: list[range], progress: bool) -> int:
    """The count that is asked for replaces the folder's plan, but never disowns samples that are stored in a row."""
    before = manifest.count if manifest else 0
    if count is None:
        planned = max(job.recipe.splits[job.split].count, before)
    else:
        planned = max(count, next((gap.start for gap in gaps(stored, before)), before))
    if progress and 0 < before < planned and count is None:
        told = f"Without -n, the plan grows from {before} samples to the whole split of {planned}"
        print(f"{told}; -n {before} takes that back.", file=sys.stderr)
    elif progress and planned < before:
        print(f"The plan shrinks from {before} samples to {planned}.", file=sys.stderr)
    return planned


def _part(part: str | tuple[int, int]) -> tuple[int, int]:
    if isinstance(part, str):
        if not (match := re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", part)):
            raise SynthrenderError(f"part must be I/N, such as 0/8, not {part!r}")
        part = int(match[1]), int(match[2])
    parts = whole("the N of part I/N", part[1], 1, limits.MAX_PARTS)
    return whole(f"the I of part I/{parts}", part[0], 0, parts - 1), parts
