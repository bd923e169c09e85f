"""Which samples a folder holds, told from its file names alone."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_SHARD_NAME = re.compile(r"(\d{9})-(\d{9})\.h5")


def shard_name(span: range) -> str:
    return f"{span[0]:09}-{span[-1]:09}.h5"


def stored_spans(folder: Path) -> list[range]:
    """In order of their first sample. They overlap if jobs with different counts ran at once."""
    matches = filter(None, map(_SHARD_NAME.fullmatch, os.listdir(folder)))
    spans = (range(int(match[1]), int(match[2]) + 1) for match in matches)
    return sorted(filter(None, spans), key=lambda span: (span.start, -span.stop))


def gaps(spans: Iterable[range], count: int) -> list[range]:
    missing, reached = [], 0
    for span in [*spans, range(count, count)]:
        if reached < min(span.start, count):
            missing.append(range(reached, min(span.start, count)))
        reached = max(reached, span.stop)
    return missing


def cut(spans: Iterable[range], shard_size: int) -> Iterator[range]:
    """Cut at every multiple of the shard size, so that all jobs make the same shards."""
    for span in spans:
        for cell in range(span.start - span.start % shard_size, span.stop, shard_size):
            yield range(max(cell, span.start), min(cell + shard_size, span.stop))


def describe(spans: list[range]) -> str:
    named = [str(span[0]) if len(span) == 1 else f"{span[0]}-{span[-1]}" for span in spans[:5]]
    return ", ".join(named) + (", ..." if len(spans) > 5 else "")
