"""Checks every byte of a dataset."""

from collections.abc import Iterable
from pathlib import Path

from synthrender.dataset.manifest import Manifest
from synthrender.dataset.reader import Dataset
from synthrender.dataset.shard import content_fault, length_fault
from synthrender.dataset.spans import shard_name, stored_spans
from synthrender.errors import SynthrenderError


def faulty_shards(folder: Path, manifest: Manifest, thorough: bool) -> dict[range, str]:
    """A sentence about each faulty shard. Only a thorough check reads the shards through."""
    faults = {}
    spans: Iterable[range] = stored_spans(folder)
    if thorough:
        # Importing it would take a tenth of the time that `info` needs.
        from tqdm import tqdm

        spans = tqdm(spans, "checking", unit="shard", delay=2, leave=False)
    for span in spans:
        path = folder / shard_name(span)
        if fault := content_fault(path, span, manifest) if thorough else length_fault(path):
            faults[span] = f"shard {path} {fault}"
    return faults


def refuse(faults: dict[range, str]) -> None:
    if faults:
        first, *others = faults.values()
        more = f" ({len(others)} more are faulty too)" if others else ""
        raise SynthrenderError(f"{first}{more}; run the render command with --repair to replace it")


def verify(folder: Path) -> str:
    dataset = Dataset(folder)
    refuse(faulty_shards(dataset.folder, dataset.manifest, thorough=True))
    if dataset.shortfall:
        raise SynthrenderError(dataset.shortfall)
    return f"all {len(dataset)} samples are there and intact"
