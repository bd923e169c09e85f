"""Whether a job asks for the dataset that a folder holds, as far as the manifest tells."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

from synthrender import __version__
from synthrender.dataset.manifest import Manifest
from synthrender.dataset.opening import open_shard
from synthrender.dataset.shard import length_fault
from synthrender.dataset.spans import shard_name, stored_spans
from synthrender.errors import SynthrenderError
from synthrender.jobs.job import CODE, REVISION, VERSION, Job
from synthrender.revisions import FIRST_REVISION, REVISIONS
from synthrender.sampling.options import Input


def continuing(job: Job, folder: Path, manifest: Manifest, engine: str = "auto") -> Job:
    """The job, barred from the generators that have changed since the dataset began."""
    asked: dict[str, Any] = job.identity() | ({} if engine == "auto" else {"engine": engine})
    sources = asked.pop("sources")
    del asked["settings"]
    differences = [
        *_differences(vars(manifest), asked),
        *_differences(manifest.settings, _comparable_settings(job, manifest)),
        *(f"{name} has changed" for name in _changed_inputs(manifest.sources, sources)),
    ]
    if differences:
        refuse_as_different(folder, manifest, differences)
    revised = [
        name
        for name, number in REVISIONS.items()
        if manifest.sources.get(REVISION.format(name), str(FIRST_REVISION)) != str(number)
    ]
    advice = _advice(folder, manifest) if revised else ""
    told = "{} holds a different dataset: synthrender {} makes other {}{}"
    return replace(job, outdated={name: told.format(folder, __version__, name, advice) for name in revised})


def require_skeleton(folder: Path, manifest: Manifest, skeleton: Mapping[str, Any]) -> None:
    if differences := list(_differences(vars(manifest), skeleton)):
        refuse_as_different(folder, manifest, differences)


def refuse_as_different(folder: Path, manifest: Manifest, differences: list[str]) -> NoReturn:
    more = f"; and {len(differences) - 3} more" if len(differences) > 3 else ""
    told = f"{'; '.join(differences[:3])}{more}{_advice(folder, manifest)}"
    raise SynthrenderError(f"{folder} holds a different dataset: {told}")


def _advice(folder: Path, manifest: Manifest) -> str:
    version = manifest.sources.get(VERSION)
    for path in (folder / shard_name(span) for span in stored_spans(folder) if not version):
        if not length_fault(path):
            with open_shard(path) as shard:
                version = json.loads(shard.attrs["versions"])["synthrender"]
    version = version or "0.2.0"
    return "" if version == __version__ else f"; it was begun by synthrender {version}, the version to install"


def _comparable_settings(job: Job, manifest: Manifest) -> dict[str, Any]:
    """Less the files and folders that have only moved, and the options that are new and left alone."""
    usual, stored = job.recipe.settings({}), manifest.settings
    return {
        name: value
        for name, value in (dict.fromkeys(stored) | job.settings).items()
        if not (isinstance(value, Input) and stored.get(name)) and (name in stored or value != usual[name])
    }


def _changed_inputs(stored: Mapping[str, str], asked: Mapping[str, str]) -> list[str]:
    """A change to one picture among thousands, or to one clip of a model, would not show in a few samples."""
    inputs = [name for name in asked if name not in (VERSION, CODE, *map(REVISION.format, REVISIONS))]
    return [name for name in inputs if stored.get(name, asked[name]) != asked[name]]


def _differences(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> Iterator[str]:
    for name, value in asked.items():
        if stored.get(name) != value:
            yield f"{name} is {_brief(stored.get(name))} there, not {_brief(value)}"


def _brief(value: Any) -> str:
    text = "auto" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 90 else text[:87] + "..."
