"""Turns an ordered run of samples into shards."""

from collections.abc import Callable, Iterable
from itertools import chain
from pathlib import Path

from synthrender.dataset.manifest import Manifest
from synthrender.dataset.shard import ShardWriter
from synthrender.errors import SynthrenderError
from synthrender.jobs.cluster import RayCrew
from synthrender.jobs.crew import Crew, Failure

_MOST_FAILURES_IN_A_ROW = 10


def fill(
    crew: Crew | RayCrew, folder: Path, manifest: Manifest, spans: list[range], advance: Callable[[int], object]
) -> list[Failure]:
    """Write one shard a span. A failure or an interruption ends the open shard early and loses nothing."""
    failures: list[Failure] = []
    last_of_shard = {span[-1] for span in spans}
    writer, in_a_row = None, 0
    try:
        for sample in crew.samples(chain.from_iterable(spans)):
            if isinstance(sample, Failure):
                failures.append(sample)
                in_a_row += 1
            else:
                # Out of `writer` while it changes, so that an interruption never saves half a sample.
                busy, writer, in_a_row = writer or ShardWriter(manifest, crew.versions), None, 0
                busy.add(sample)
                writer = busy
            advance(1)
            if writer and (isinstance(sample, Failure) or sample["index"] in last_of_shard):
                full, writer = writer, None
                full.save(folder)
            if in_a_row == _MOST_FAILURES_IN_A_ROW:
                raise SynthrenderError(f"stopped, as {in_a_row} samples in a row failed: {failures[-1].cause}")
    finally:
        if writer:
            writer.save(folder)
    return failures


def report(failures: Iterable[Failure]) -> None:
    if failures := sorted(failures, key=lambda failure: failure.index):
        names = ", ".join(str(failure.index) for failure in failures[:20]) + (", ..." if len(failures) > 20 else "")
        raise SynthrenderError(f"sample {names} failed on every attempt, and no other is lost: {failures[0].cause}")
