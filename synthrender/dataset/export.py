"""Exports datasets for other tools."""

import importlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from synthrender.dataset.exports.skeletons import Skeleton, renamed
from synthrender.dataset.exports.source import Source
from synthrender.dataset.files import writing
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
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        if not overwrite and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise SynthrenderError(f"{folder} is not empty; choose another folder, or add --overwrite")
        with tempfile.TemporaryDirectory(dir=folder, prefix=".export-") as draft:
            importlib.import_module(f"synthrender.dataset.exports.{format.lower()}").write(sources, Path(draft), folder)
            for path in Path(draft).iterdir():
                if (folder / path.name).is_dir():
                    shutil.rmtree(folder / path.name)
                path.replace(folder / path.name)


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
