"""What each pixel shows: one ray through its centre, so edges are never blended."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from synthrender.geometry.vectors import Array
from synthrender.labels.targets import Target, nearest
from synthrender.scene.camera import Camera, Size

_BATCH = 1 << 14
"""Rays tested at once; it bounds memory at any picture size."""
_NARROW = 3
"""Up to this many columns, testing a whole box is quicker than finding each row's span."""
_PIXELS = 1 << 16
"""Labelled at once, for the same reason."""
NOTHING = -1


class Hits(NamedTuple):
    """Some of the pixels that show one target."""

    pixels: Array
    """N places in the flattened picture."""
    centres: Array
    """N×2."""
    primitives: Array


class Coverage:
    """For each pixel, the number of a target or NOTHING, and which of its primitives."""

    def __init__(self, size: Size) -> None:
        self._width = size[0]
        self.targets, self.primitives = np.full((2, size[0] * size[1]), NOTHING, np.int32)

    def cover(self, number: int, primitives: Array) -> None:
        won = np.flatnonzero(primitives >= 0)
        self.targets[won], self.primitives[won] = number, primitives[won]

    def hits(self, number: int) -> Iterator[Hits]:
        found = np.flatnonzero(self.targets == number)
        for start in range(0, len(found), _PIXELS):
            pixels = found[start : start + _PIXELS]
            rows, columns = np.divmod(pixels, self._width)
            yield Hits(pixels, np.array([columns, rows]).T + 0.5, self.primitives[pixels])


class Raster:
    def __init__(self, targets: list[Target], owners: list[int], camera: Camera) -> None:
        """`owners` gives each target's mask value."""
        self.targets, self.owners, self.camera = targets, owners, camera
        self.depth = np.full(camera.size[0] * camera.size[1], np.inf)
        self.shown = Coverage(camera.size)
        self.shorn = Coverage(camera.size)
        """What would show without its own subject's fur. Where another's fur is in the way, NOTHING."""
        furs = [number for number, target in enumerate(targets) if owners[number] and target.part.role == "fur"]
        for number in (number for number in range(len(targets)) if number not in furs):
            self.shown.cover(number, _rasterise(targets[number], camera.size, self.depth))
        self.shorn.targets[:], self.shorn.primitives[:] = self.shown.targets, self.shown.primitives
        bare_depth, bare_owners = self.depth.copy(), self.mask()
        for number in furs:
            depth = bare_depth.copy()
            primitives = _rasterise(targets[number], camera.size, depth)
            self.shorn.targets[(primitives >= 0) & (bare_owners != owners[number])] = NOTHING
            self.shown.cover(number, np.where(depth <= self.depth, primitives, NOTHING))
            np.minimum(self.depth, depth, out=self.depth)

    def mask(self) -> Array:
        return np.array([*self.owners, 0], np.uint8)[self.shown.targets]

    def hits(self) -> Iterator[tuple[int, Hits]]:
        """Of all that shows, each with its target's number."""
        return ((number, hits) for number in range(len(self.targets)) for hits in self.shown.hits(number))

    def as_picture(self, values: Array) -> Array:
        return values.reshape(*self.camera.size[::-1], *values.shape[1:])


def _rasterise(target: Target, size: Size, depth: Array) -> Array:
    """Lower `depth` where the target is nearer, and return the primitive that shows there (-1 elsewhere)."""
    limit = np.array(size)[:, None]
    (left, top), (right, bottom) = _centres_within(target.boxes[:2], target.boxes[2:], 0, limit)
    shown = np.full(len(depth), -1)
    fronts = target.fronts() * (1 - 1e-6)
    for primitives, row in _counted((bottom - top) * (right > left)):
        rows, starts, stops = top[primitives] + row, left[primitives], right[primitives]
        wide = np.flatnonzero(stops - starts > _NARROW)
        spans = target.spans(primitives[wide], rows[wide] + 0.5)
        starts[wide], stops[wide] = _centres_within(*spans, starts[wide], stops[wide])
        firsts, nearest_depths = rows * size[0] + starts, fronts[primitives]
        for lines, column in _counted(stops - starts):
            pixels = firsts.take(lines) + column
            # Many are hidden already, whatever point of the primitive they meet.
            unsure = np.flatnonzero(depth.take(pixels) >= nearest_depths.take(lines))
            lines, pixels = lines.take(unsure), pixels.take(unsure)
            ids, centres = (
                primitives.take(lines),
                np.array([starts.take(lines) + column.take(unsure), rows.take(lines)]),
            )
            nearest(pixels, ids, target.depths(ids, centres.T + 0.5), depth, shown)
    return shown


def _centres_within(low: Array, high: Array, start: Array | int, stop: Array) -> tuple[Array, Array]:
    """The part of a range of pixels whose centres lie between `low` and `high`."""
    first = np.ceil(low - 0.5).clip(start, stop)
    return first.astype(int), np.floor(high + 0.5).clip(first, stop).astype(int)


def _counted(counts: Array) -> Iterator[tuple[Array, Array]]:
    """Every pair of an entry's number and a whole number below its count, in batches."""
    ends = counts.cumsum()
    begins = ends - counts
    for start in range(0, counts.sum(), _BATCH):
        stop = min(start + _BATCH, ends[-1])
        own = slice(ends.searchsorted(start, "right"), begins.searchsorted(stop))
        within = np.minimum(ends[own], stop) - np.maximum(begins[own], start)
        yield np.arange(own.start, own.stop).repeat(within), np.arange(start, stop) - begins[own].repeat(within)
