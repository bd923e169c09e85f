"""Recognises AP-10K's and Animal-Pose's landmarks, some of whose names mean other joints than the dog's do."""

from collections.abc import Sequence

from synthrender.dataset.exports.skeletons import ANIMAL_POSE, AP10K

_SPELT_OUT = {"l": "left", "r": "right", "f": "front", "b": "back", "base": ""}


def _key(name: str) -> str:
    """Both sets are published in two spellings, such as `L_F_Paw` and `left_front_paw`."""
    return "".join(_SPELT_OUT.get(word, word) for word in name.lower().replace("base", "_base").split("_"))


_SKELETONS = [{_key(theirs): ours for theirs, ours in table.items()} for table in (AP10K, ANIMAL_POSE)]


def meanings(names: Sequence[str]) -> list[str]:
    """The dog's name for each landmark of a known skeleton. Any other name means itself."""
    keys = [_key(name) for name in names]
    for skeleton in _SKELETONS:
        shared = len(skeleton.keys() & keys)
        # A model lacks the landmarks that its data never labelled.
        if shared >= len(skeleton) - 1 or len(names) == shared >= 0.75 * len(skeleton):
            ours = [skeleton.get(key) or name for key, name in zip(keys, names)]
            if len(set(ours)) == len(ours):
                return ours
    return list(names)


def columns(wanted: Sequence[str], among: Sequence[str]) -> list[int]:
    """Where each wanted landmark is among the others, or -1."""
    few, many = sorted((list(wanted), list(among)), key=len)
    # Too few names to tell their skeleton by are taken to be of the one that has them all.
    if not (meanings(few) == few and set(few) <= set(many)):
        wanted, among = meanings(wanted), meanings(among)
    places = {name: place for place, name in enumerate(among)}
    return [places.get(name, -1) for name in wanted]
