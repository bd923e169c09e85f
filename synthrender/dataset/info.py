"""Describes a dataset: counts, settings and what it covers."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synthrender.dataset.reader import Dataset
from synthrender.dataset.verify import faulty_shards, refuse

_SURVEYED = 400
"""The first samples are a fair draw of the split, so this many describe any dataset."""


def describe(dataset: Dataset) -> str:
    manifest = dataset.manifest
    refuse(faulty_shards(dataset.folder, manifest, thorough=False))
    facts = {
        "recipe": manifest.recipe,
        "samples": f"{len(dataset)} of {manifest.count}" + (" (incomplete)" if dataset.missing else ""),
        "shards": len(dataset.spans),
        "split": manifest.split,
        "seed": manifest.seed,
        "size": "{}x{}".format(*manifest.size),
        "engine": manifest.engine,
        "quality": manifest.quality,
        "layers": ", ".join(manifest.layers) or "none",
        "landmarks": len(manifest.landmark_names),
        **({"parts": ", ".join(manifest.part_names)} if manifest.part_names else {}),
        "fingerprint": manifest.fingerprint[:16],
    }
    settings = {name: "auto" if value is None else json.dumps(value) for name, value in manifest.settings.items()}
    sections = [_table(facts), "Settings\n" + _table(settings, "  ")]
    if len(dataset):
        frames = manifest.settings["frames"]
        columns = [dataset.column(name, _SURVEYED * frames, frames) for name in ("params", "subject_id", "visibility")]
        sections.append(f"Coverage of the first {len(columns[0])} scenes\n" + _table(_coverage(*columns), "  "))
    return "\n\n".join(sections)


def _coverage(params: NDArray[Any], ids: NDArray[Any], visibility: NDArray[Any]) -> dict[str, str]:
    values = defaultdict(list)
    for text in params:
        for name, value in _leaves(json.loads(text)):
            values[name].append(value)
    visibility = visibility[ids >= 0]
    shares = np.bincount(visibility.ravel(), minlength=3) / max(visibility.size, 1)
    coverage = {
        "individuals": str(len(np.unique(ids[ids >= 0]))),
        "landmarks": f"visible {shares[2]:.0%}, hidden {shares[1]:.0%}, outside {shares[0]:.0%}",
    }
    for name, seen in values.items():
        if all(type(value) in (int, float) for value in seen):
            coverage[name] = f"{min(seen):.3g} to {max(seen):.3g}, mean {np.mean(seen):.3g}"
        else:
            coverage[name] = ", ".join(f"{value} {n / len(seen):.0%}" for value, n in Counter(seen).most_common(12))
            coverage[name] += f", and {len(set(seen)) - 12} more" if len(set(seen)) > 12 else ""
    return coverage


def _leaves(params: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in params.items():
        if name == "subjects":
            for subject in value:
                yield from _leaves(subject)
        elif isinstance(value, dict):
            yield from ((f"{name}.{inner}", leaf) for inner, leaf in _leaves(value))
        elif not isinstance(value, list):
            yield name, value


def _table(rows: dict[str, Any], indent: str = "") -> str:
    width = max(map(len, rows))
    return "\n".join(f"{indent}{name:<{width}}  {value}" for name, value in rows.items())
