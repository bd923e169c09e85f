"""Exports datasets for other tools."""

import importlib
import os
from collections.abc import Iterable
from pathlib import Path

from synthrender.dataset.drafting import drafting
from synthrender.dataset.exports.skeletons import Skeleton, renamed
from synthrender.dataset.exports.source import Source
from synthrender.dataset.reader import open_dataset
from synthrender.dataset.verify import faulty_shards, refuse
from synthrender.errors import SynthrenderError, unknown
from synthrender.limits import FORMATS

Folder = str | os.PathLike[str]


def export(
    datasets: Folder | Iterable[Folder],
    output: Folder,
    format: str = "coco",
    skeleton: str | None = None,
    overwrite: bool = False,
) -> None:
    """Write one or more datasets into the folder `output`. Nothing there changes unless the export succeeds."""
    if format.lower() not in FORMATS:
        raise unknown("format", format, FORMATS)
    sources = _sources([datasets] if isinstance(datasets, str | os.PathLike) else list(datasets), skeleton)
    folder = Path(output).expanduser().absolute()
    with drafting(folder, overwrite) as draft:
        importlib.import_module(f"synthrender.dataset.exports.{format.lower()}").write(sources, draft, folder)


def _sources(folders: list[Folder], skeleton: str | None) -> list[Source]:
    sources: list[Source] = []
    for folder in folders:
        dataset = open_dataset(folder)
        refuse(faulty_shards(dataset.folder, dataset.manifest, thorough=False))
        if sources and dataset.landmark_names != sources[0].dataset.landmark_names:
            raise SynthrenderError(f"{folder} has other landmarks than {folders[0]}; export them separately")
        if not len(dataset):
            raise SynthrenderError(f"{folder} holds no sample yet")
        own = Skeleton(dataset.landmark_names, list(range(len(dataset.flip))), dataset.edges, dataset.flip)
        split = dataset.manifest.split
        earlier = sum(source.dataset.manifest.split == split for source in sources)
        sources.append(Source(f"{split}{earlier + 1}" if earlier else split, dataset, renamed(own, skeleton)))
    return sources
