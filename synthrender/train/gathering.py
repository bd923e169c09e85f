"""Reads all the data of one training run."""

from functools import partial

from synthrender.checks import between
from synthrender.errors import SynthrenderError
from synthrender.train.examples import Examples
from synthrender.train.meanings import meanings
from synthrender.train.sources import Location, is_rendered, read_examples, require_categories


def gathered(
    data: list[Location],
    mix: Location | None,
    fraction: float | None,
    val: Location | None,
    images: Location | None,
    limit: int | None,
    categories: tuple[str, ...],
) -> tuple[list[Examples], Examples | None]:
    """The sets to train on, and the one to validate on."""
    if fraction is not None and not mix:
        raise SynthrenderError("--fraction is the share of --mix DATA to add, and no --mix is given")
    if not data:
        raise SynthrenderError("there is no data to train on")
    share = 1 if fraction is None else between("the fraction", fraction, 0, 1)
    annotated = {str(place) for place in (*data, mix, val) if place and not is_rendered(place)}
    read = partial(read_examples, images=images, categories=categories, images_shared=len(annotated) > 1)
    sets = [read(place, limit=limit) for place in data]
    if mix and share:
        added = read(mix)
        sets.append(added.subset(slice(max(round(share * len(added)), 1))))
    require_categories(categories, sets)
    for each in sets[1:]:
        each.matched(sets[0].names)
    return sets, read(val, split="val") if val else None


def in_one_naming(sets: list[Examples]) -> list[Examples]:
    """Sets of one skeleton keep its names. A mixture takes the dog's, in which no name means two joints."""
    first = sets[0].names
    if all(set(each.names) == set(first) for each in sets) or all(meanings(each.names) == each.names for each in sets):
        return sets
    return [each.in_our_names() for each in sets]
