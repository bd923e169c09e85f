"""Keeps the individuals of training and validation apart."""

import warnings
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synthrender.dataset.reader import Dataset


def set_aside(datasets: list[Dataset]) -> tuple[list[NDArray[Any]], int, int]:
    """Which samples of each dataset show a tenth of the individuals; how many those are; and of how many.

    Individuals that meet in a picture or a clip stay together. If all do, nothing is set aside.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ids = [dataset.column("subject_id") for dataset in datasets]
    individuals = np.unique(np.concatenate([each[each >= 0] for each in ids]))
    # One node for each individual, and after them one for each clip.
    nodes, clips, links = len(individuals), [], []
    for dataset, each in zip(datasets, ids):
        numbers, places = np.unique(dataset.column("clip"), return_inverse=True)
        clips.append(nodes + places)
        nodes += len(numbers)
        links.append([np.searchsorted(individuals, each[each >= 0]), clips[-1][np.nonzero(each >= 0)[0]]])
    ends = np.hstack(links)
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (nodes, nodes))
    count, group_of = connected_components(graph, directed=False)
    sizes = np.bincount(group_of[: len(individuals)], minlength=count)
    aside = _a_tenth(sizes)
    return [aside[group_of[each]] for each in clips], int(sizes[aside].sum()), len(individuals)


def _a_tenth(sizes: NDArray[Any]) -> NDArray[Any]:
    # Shuffled, since every tenth one could fall in step with a recipe that takes turns.
    groups = np.random.default_rng(0).permutation(np.flatnonzero(sizes))
    aside, room = np.zeros(len(sizes), bool), round(sizes.sum() / 10)
    for group in groups:
        if sizes[group] <= room:
            aside[group], room = True, room - sizes[group]
    if not aside.any() and len(groups) > 1:
        aside[groups[sizes[groups].argmin()]] = True
    return aside


def warn_of_shared(datasets: list[Dataset]) -> None:
    """Only a file of bodies can do this, or a recipe that numbers its own subjects, perhaps meaninglessly."""
    for a, b in combinations(datasets, 2):
        from_file = a.manifest.settings.get("bodies") or b.manifest.settings.get("bodies")
        if a.manifest.split != b.manifest.split and (a.manifest.seed == b.manifest.seed or from_file):
            shared = np.intersect1d(a.column("subject_id"), b.column("subject_id"))
            if count := np.count_nonzero(shared >= 0):
                both = f"{a.folder} ({a.manifest.split}) and {b.folder} ({b.manifest.split})"
                advice = "so scores will be too good; give each split its own bodies, and each subject its draw's id"
                warnings.warn(f"{both} share {count} of their individuals, {advice}", stacklevel=2)
