"""The landmarks that an export has: a dataset's own, or another set's in terms of the dog's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from synthrender.bodies.quadruped.anatomy import LANDMARKS
from synthrender.dataset.reader import Dataset
from synthrender.errors import SynthrenderError, unknown
from synthrender.sides import Sides


@dataclass(frozen=True)
class Labelling:
    names: list[str]
    sources: list[int]
    """For each, the dataset's landmark, or -1 if it has none to match."""
    edges: list[list[int]]
    sides: Sides


def _sided(pairs: dict[str, str], left: str, right: str) -> dict[str, str]:
    sides = ((left, "left"), (right, "right"))
    return {f"{theirs}_{name}": f"{ours}_{source}" for theirs, ours in sides for name, source in pairs.items()}


# Matched by where each set's labellers put a point, not by its name: AP-10K's "knee" is on the hock.
AP10K = {
    **_sided({"eye": "eye"}, "left", "right"),
    **{"nose": "nose", "neck": "", "root_of_tail": "tail_root"},
    **_sided({"shoulder": "elbow", "elbow": "carpus", "front_paw": "front_paw"}, "left", "right"),
    **_sided({"hip": "stifle", "knee": "hock", "back_paw": "rear_paw"}, "left", "right"),
}
ANIMAL_POSE = {
    **_sided({"Eye": "eye"}, "L", "R"),
    **_sided({"EarBase": "ear_base"}, "L", "R"),
    **{"Nose": "nose", "Throat": "throat", "TailBase": "tail_root", "Withers": "withers"},
    **_sided({"F_Elbow": "elbow"}, "L", "R"),
    **_sided({"B_Elbow": "stifle"}, "L", "R"),
    **_sided({"F_Knee": "carpus"}, "L", "R"),
    **_sided({"B_Knee": "hock"}, "L", "R"),
    **_sided({"F_Paw": "front_paw"}, "L", "R"),
    **_sided({"B_Paw": "rear_paw"}, "L", "R"),
}
# Chains of landmark numbers, counted from 0.
_CHAINS = {
    "stanfordextra": [[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 10, 11], [12, 13], [18, 14, 16, 15, 19], [16, 17]],
    "ap10k": [[0, 1], [0, 2], [1, 2, 3, 4], [3, 5, 6, 7], [3, 8, 9, 10], [4, 11, 12, 13], [4, 14, 15, 16]],
    "animalpose": [
        *([0, 1], [0, 2], [1, 3], [0, 4], [1, 4, 5, 7], [6, 7]),
        *([5, 8, 12, 16], [5, 9, 13, 17], [6, 10, 14, 18], [6, 11, 15, 19]),
    ],
}
SKELETONS = tuple(_CHAINS)


def own_skeleton(datasets: list[Dataset], pairs: list[str | Sequence[str]]) -> Labelling:
    """`pairs` overrule those that the datasets' recipes stated."""
    names = datasets[0].landmark_names
    stored = []
    for pair in (pair for dataset in datasets for pair in dataset.manifest.pairs):
        with suppress(SynthrenderError):
            Sides.of(names, [*pairs, pair])
            stored.append(pair)
    return Labelling(names, list(range(len(names))), datasets[0].edges, Sides.of(names, [*pairs, *stored]))


def renamed(own: Labelling, name: str | None) -> Labelling:
    if name is None:
        return own
    if (name := name.lower().replace("-", "").replace("_", "")) not in SKELETONS:
        raise unknown("skeleton", name, SKELETONS)
    if own.names[: len(LANDMARKS.names)] != list(LANDMARKS.names):
        raise SynthrenderError(
            f"the skeleton {name} is for datasets with the dog's landmarks, all of the built-in ones"
        )
    matches = {"ap10k": AP10K, "animalpose": ANIMAL_POSE}.get(name) or {each: each for each in own.names[:24]}
    sources = [own.names.index(source) if source else -1 for source in matches.values()]
    edges = [[a, b] for chain in _CHAINS[name] for a, b in zip(chain, chain[1:])]
    return Labelling(list(matches), sources, edges, Sides.of(matches))
