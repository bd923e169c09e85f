"""Exports datasets for other tools."""

import importlib
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from types import ModuleType

import numpy as np

from synthrender.dataset.drafting import claiming
from synthrender.dataset.exports.individuals import set_aside, warn_of_shared
from synthrender.dataset.exports.parts import PARTS, Portion, lasting_parts, write_parts
from synthrender.dataset.exports.skeletons import Labelling, own_skeleton, renamed
from synthrender.dataset.exports.source import Source, say
from synthrender.dataset.manifest import MANIFEST
from synthrender.dataset.reader import Dataset, open_dataset
from synthrender.dataset.verify import faulty_shards, refuse
from synthrender.errors import SynthrenderError, unknown
from synthrender.limits import FORMATS

Location = str | os.PathLike[str]

_CATEGORIES = {"sydog": "dog", "synhuman": "torso"}
_IN_DOUBT = {
    "coco": "train without MMPose's RandomFlip",
    "yolo": "data.yaml has no flip_idx, so Ultralytics will not mirror",
    "sleap": "train without SLEAP's random flip",
}


def export(
    datasets: Location | Iterable[Location],
    output: Location,
    format: str = "coco",
    skeleton: str | None = None,
    overwrite: bool = False,
    pairs: Iterable[str | Sequence[str]] = (),
) -> None:
    """Write one or more datasets into the folder `output`. Nothing there changes unless the export succeeds.

    `pairs` are (left, right) names of landmarks, or "LEFT:RIGHT", for those whose spelling does not tell.
    """
    if (format := format.lower()) not in FORMATS:
        raise unknown("format", format, FORMATS)
    writer = importlib.import_module(f"synthrender.dataset.exports.{format}")
    sets = _opened([datasets] if isinstance(datasets, str | os.PathLike) else list(datasets))
    stated: list[str | Sequence[str]] = [pairs] if isinstance(pairs, str) else list(pairs)
    if stated and skeleton:
        raise SynthrenderError(f"the skeleton {skeleton} has its own pairs, so it takes no others")
    landmarks = renamed(own_skeleton(sets, stated), skeleton)
    sources = _sources(sets, landmarks, writer)
    # Parts can share a folder only if one configuration describes them all.
    kind = [format, landmarks.names, format == "deeplabcut" and max(len(each[0].bbox) for each in sets)]
    folder = Path(output).expanduser().absolute()
    with claiming(folder, overwrite, [each.folder / MANIFEST for each in sets], "export") as draft:
        kept, dropped = lasting_parts(folder, kind, [source.part for source in sources])
        if format == "yolo":
            sources = _with_validation(sources, kept, writer)
        parts = [source.part for source in sources] + kept
        names = chain([PARTS], writer.SHARED, *(source.files() for source in sources))
        draft.plan(names, keep=[prefix for part in kept for prefix in part.layout.prefixes])
        _tell_sides(landmarks, format, bool(stated) or any(each.manifest.recipe not in _CATEGORIES for each in sets))
        _tell_parts(parts, kept, dropped, format)
        warn_of_shared(sets)
        writer.write(sources, parts, draft.path, folder)
        write_parts(draft.path, kind, parts)


def _opened(folders: list[Location]) -> list[Dataset]:
    if not folders:
        raise SynthrenderError("there is no dataset to export")
    datasets: list[Dataset] = []
    for folder in folders:
        dataset = open_dataset(folder)
        refuse(faulty_shards(dataset.folder, dataset.manifest, thorough=False))
        if datasets and dataset.landmark_names != datasets[0].landmark_names:
            raise SynthrenderError(f"{folder} has other landmarks than {folders[0]}; export them separately")
        if not len(dataset):
            raise SynthrenderError(f"{folder} holds no sample yet")
        datasets.append(dataset)
    return datasets


def _sources(datasets: list[Dataset], skeleton: Labelling, writer: ModuleType) -> list[Source]:
    sources: list[Source] = []
    for dataset in datasets:
        split, recipe = dataset.manifest.split, dataset.manifest.recipe
        earlier = sum(source.part.split == split for source in sources)
        name = f"{split}{earlier + 1}" if earlier else split
        layout = writer.layout(name, alone=len(datasets) == 1)
        part = Portion(name, split, split, _CATEGORIES.get(recipe, recipe), dataset.manifest.size, layout)
        sources.append(Source(part, dataset, skeleton, np.ones(len(dataset), bool)))
    return sources


def _with_validation(sources: list[Source], kept: list[Portion], writer: ModuleType) -> list[Source]:
    """Ultralytics trains only with a val split."""
    training = [source for source in sources if source.part.split == "train"]
    if not training or any(part.split == "val" for part in (*kept, *(source.part for source in sources))):
        return sources
    chosen, count, total = set_aside([source.dataset for source in training])
    if not count:
        return sources
    pictures = sum(map(np.count_nonzero, chosen))
    say(f"With no val dataset, {count} of the {total} individuals are set aside as val (pictures: {pictures})")
    divided = [source for source in sources if source.part.split != "train"]
    for source, aside in zip(training, chosen):
        name = source.part.name.replace("train", "val")
        part = replace(source.part, name=name, split="val", layout=writer.layout(name, alone=False))
        divided += [replace(source, chosen=~aside), replace(source, part=part, chosen=aside)]
    return [source for source in divided if source.chosen.any()]


def _tell_sides(skeleton: Labelling, format: str, own: bool) -> None:
    if format not in _IN_DOUBT:
        return
    if not skeleton.sides.mirrorable:
        advice = f"{_IN_DOUBT[format]}. State pairs with --pair LEFT:RIGHT, and a midline point with --pair NAME:NAME"
        warnings.warn(f"{skeleton.sides.describe()}; {advice}", stacklevel=3)
    elif own:
        say(f"Landmarks: {skeleton.sides.describe()}")


def _tell_parts(parts: list[Portion], kept: list[Portion], dropped: list[Portion], format: str) -> None:
    for verb, earlier in (("Keeping", kept), ("Removing", dropped)):
        if names := [
            f"{part.name} (set aside from train)" if part.origin != part.split else part.name for part in earlier
        ]:
            say(f"{verb} the earlier export's {', '.join(names)}")
    categories, splits = {part.category for part in parts}, {part.split for part in parts}
    if format != "coco" and len(categories) > 1:
        say(f"{' and '.join(sorted(categories))} have the same landmarks, and become one class: {parts[0].category}")
    if format in ("sleap", "deeplabcut") and len(splits) > 1:
        advice = "export train alone to keep the others out of training"
        warnings.warn(f"{format} pools all labelled pictures and draws its own split; {advice}", stacklevel=3)
    if format == "yolo" and "train" not in splits:
        say("With no train dataset, this export is only for scoring")
    elif format == "yolo" and "val" not in splits:
        advice = "Ultralytics trains only with a val split, so export a dataset of --split val with this one"
        warnings.warn(f"no individual could be set aside for validation; {advice}", stacklevel=3)
