"""Makes a few stored samples again, to learn whether a job still gives the same dataset."""

import json
import math
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

import numpy as np
from PIL import Image

from synthrender.dataset.reader import Dataset
from synthrender.dataset.sample import Sample
from synthrender.jobs.cluster import RayCrew
from synthrender.jobs.crew import Crew, Failure
from synthrender.jobs.job import CODE, VERSION, Job
from synthrender.jobs.sameness import refuse_as_different
from synthrender.quality import QUALITIES

_FEW, _MANY = 4, 16
_AFFORDABLE_PATHS = 64 * 256**2
_METRES, _SHARE_OF_SIDE = 1e-3, 2e-3


class Kinship(Enum):
    """How a job's renderer stands to a stored sample's, and the mean difference in 8-bit levels that this explains."""

    SAME = 0.25
    """Cycles on the CPU, in one Blender: even the noise is the same."""
    OTHER_NOISE = 8
    OTHER_BLENDER = 20


def is_same_code(job: Job, stored: Mapping[str, str]) -> bool:
    asked = job.identity()["sources"]
    return CODE in asked and all(stored.get(name) == asked[name] for name in (CODE, VERSION))


def require_same_samples(job: Job, crew: Crew | RayCrew, dataset: Dataset) -> None:
    manifest, same_code = dataset.manifest, is_same_code(job, dataset.manifest.sources)
    if not len(dataset):
        if job.recipe.code_digest != manifest.sources.get(CODE, job.recipe.code_digest):
            # Another job may be at work on its first shard.
            cause = "the recipe has changed, and no sample is stored to compare; delete manifest.json to begin again"
            refuse_as_different(dataset.folder, manifest, [cause])
        return
    affordable = max(_AFFORDABLE_PATHS // (math.prod(job.size) * QUALITIES[job.quality].paths), 2)
    among = min(max(len(dataset.spans[0]), 2), len(dataset)) if same_code else len(dataset)
    positions = np.linspace(0, among - 1, min(_FEW if same_code else _MANY, affordable)).round().astype(int)
    stored = [dataset[position] for position in np.unique(positions)]
    # A list, so that no worker is still busy if one of them differs.
    for old, new in zip(stored, list(crew.samples(sample.index for sample in stored))):
        if isinstance(new, Failure):
            cause = f"sample {old.index} is stored, but now fails ({new.cause})"
        elif what := difference(old, Sample(new), _renderer(dataset, old.index, crew)):
            cause = f"sample {old.index} now has other {what}, so the recipe or something that it reads has changed"
        else:
            continue
        refuse_as_different(dataset.folder, manifest, [cause])


def difference(old: Sample, new: Sample, renderer: Kinship) -> str | None:
    """What differs by more than another machine's rounding would explain."""
    pixels = _SHARE_OF_SIDE * max(old.image.shape)
    tolerances = {"subject_id": 0, "landmarks_3d": _METRES, "extrinsics": _METRES, "intrinsics": pixels, "bbox": pixels}
    for name, tolerance in tolerances.items():
        a, b = getattr(old, name), getattr(new, name)
        if a.shape != b.shape or not np.allclose(a, b, rtol=0, atol=tolerance, equal_nan=True):
            return {"subject_id": "subjects", "landmarks_3d": "landmarks", "bbox": "boxes"}.get(name, "cameras")
    if not alike(old.params, new.params):
        return "params"
    # One landmark may lie on an edge.
    if np.count_nonzero(old.occluder != new.occluder) > (renderer != Kinship.SAME):
        return "hidden landmarks"
    images: Iterable[Any] = (old.image, new.image)
    if renderer != Kinship.SAME:
        images = (Image.fromarray(image).resize((8, 8), Image.Resampling.BOX) for image in images)
    change = abs(np.subtract(*(np.asarray(image, float) for image in images))).mean()
    return "pixels" if change > renderer.value else None


def alike(a: Any, b: Any, share: float = 4e-3) -> bool:
    """For JSON data, whose numbers may have been rounded either way."""
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(alike(a[name], b[name], share) for name in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(alike(*pair, share) for pair in zip(a, b))
    if isinstance(a, int | float) and isinstance(b, int | float):
        return bool(np.isclose(a, b, rtol=share, atol=1e-5, equal_nan=True))
    return a == b


def _renderer(dataset: Dataset, index: int, crew: Crew | RayCrew) -> Kinship:
    span = next(span for span in dataset.spans if index in span)
    then = json.loads(dataset.shard(span).file.attrs["versions"])
    if then["blender"] != crew.versions["blender"]:
        return Kinship.OTHER_BLENDER
    on_cpu = crew.hardware.engine == "cycles" and not crew.hardware.gpus
    same = on_cpu and all(then[name] == crew.versions[name] for name in ("device", "platform"))
    return Kinship.SAME if same else Kinship.OTHER_NOISE
