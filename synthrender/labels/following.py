"""Finds where the points of one frame's parts are in the next, though parts come and go, or are cut or merged anew."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from synthrender.geometry.vectors import Array
from synthrender.scene.parts import Mesh, Part

Key = Callable[[Part], Hashable]
_ODD = np.uint64(0x9E3779B97F4A7C15)


def paired(now: Iterable[tuple[int, Hashable]], later: Iterable[tuple[int, Hashable]]) -> dict[int, int]:
    """Numbers with equal keys pair off in order, unless one frame has more of them. The key None pairs with nothing."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for frame, keyed in enumerate((now, later)):
        for number, key in keyed:
            groups[key][frame].append(number)
    groups.pop(None, None)
    return {a: b for first, second in groups.values() if len(first) == len(second) for a, b in zip(first, second)}


def shifts(now: Sequence[Part], later: Sequence[Part]) -> list[Array]:
    """For each part, how far each of its points goes: N×3 metres, and NaN for a point that is gone."""
    found: dict[int, Array] = {}
    left, unclaimed = dict(enumerate(now)), dict(enumerate(later))
    keys: tuple[Key, ...] = (_cloth, _place, _look)
    for key in keys:
        pairs = paired(*([(number, key(part)) for number, part in each.items()] for each in (left, unclaimed)))
        found |= {a: _shift(left.pop(a), unclaimed.pop(b)) for a, b in pairs.items()}
    for number, by_pieces in _by_pieces(left, list(unclaimed.values())).items():
        found[number], twin = by_pieces, unclaimed.get(number)
        # One that has only changed its colours keeps its place in the list.
        if twin and len(now) == len(later) and _form(twin) == _form(now[number]):
            whole = _shift(now[number], twin)
            if np.isnan(by_pieces[abs(whole - np.nan_to_num(by_pieces)) > 1e-6]).all():
                found[number] = whole
        _wither(now[number], found[number])
    return [found[number] for number in range(len(now))]


def _points(part: Part) -> Array:
    return part.vertices if isinstance(part, Mesh) else part.points.reshape(-1, 3)


def _shift(now: Part, later: Part) -> Array:
    before, after = _whole(now), _whole(later)
    if now.cut and before is not None and after is not None and before.shape == after.shape:
        return now.cut.of(after - before)
    return np.subtract(_points(later), _points(now), dtype=float)


def _whole(part: Part) -> Array | None:
    return part.cut.whole if part.cut and part.cut.shape[0] == len(_points(part)) else None


def _cloth(part: Part) -> Hashable:
    whole = _whole(part)
    return None if whole is None else (isinstance(part, Mesh), len(whole))


def _place(part: Part) -> Hashable:
    return isinstance(part, Mesh), _points(part).tobytes()


def _form(part: Part) -> Hashable:
    return (len(part.vertices), part.faces.tobytes()) if isinstance(part, Mesh) else part.points.shape


def _look(part: Part) -> Hashable:
    return _form(part), part.role, np.asarray(part.colors).tobytes()


def _wither(part: Part, shift: Array) -> None:
    """A strand that is gone from among others that stay, as grass is at the edge of its patch, has shrunk away."""
    gone = np.isnan(shift[:, 0])
    if not isinstance(part, Mesh) and not gone.all():
        shift[gone] = (part.points[:, :1] - part.points).reshape(-1, 3)[gone]


def _by_pieces(now: dict[int, Part], later: list[Part]) -> dict[int, Array]:
    """Follows each strand, and each connected piece of a mesh, by itself."""
    if not now or not later:
        return {number: np.full(_points(part).shape, np.nan) for number, part in now.items()}
    before, after = _Pieces(list(now.values())), _Pieces(later)
    twins, free = np.full(len(before.starts), -1), np.ones(len(after.starts), bool)
    for ours, theirs in zip(before.keys, after.keys):
        frames = (np.flatnonzero(twins < 0), ours), (np.flatnonzero(free), theirs)
        pairs = paired(*(zip(numbers.tolist(), keys[numbers].tolist()) for numbers, keys in frames))
        twins[list(pairs)], free[list(pairs.values())] = list(pairs.values()), False
    shift, kept = np.full(before.points.shape, np.nan), twins[before.pieces] >= 0
    places = after.order[after.starts[twins[before.pieces[kept]]] + before.ranks[kept]]
    shift[kept] = after.points[places] - before.points[kept]
    return dict(zip(now, np.split(shift, np.cumsum([len(_points(part)) for part in now.values()])[:-1])))


class _Pieces:
    def __init__(self, parts: list[Part]) -> None:
        self.points = np.concatenate([_points(part) for part in parts])
        own = [_pieces_of(part) for part in parts]
        firsts = np.cumsum([0] + [each.max(initial=-1) + 1 for each in own])
        self.pieces = np.concatenate([each + first for each, first in zip(own, firsts)])
        """Each point's piece; `ranks` has its place among that piece's points."""
        self.order = np.argsort(self.pieces, kind="stable")
        self.starts = np.searchsorted(self.pieces[self.order], np.arange(firsts[-1]))
        self.ranks = np.empty_like(self.order)
        self.ranks[self.order] = np.arange(len(self.order)) - self.starts[self.pieces[self.order]]
        self.keys = [self._digests(self.points), self._digests(np.concatenate([_marks(part) for part in parts]))]
        """One piece is another if it lies in the same place, or else if it has the same marks."""

    def _digests(self, rows: Array) -> Array:
        mixed = self.ranks.astype(np.uint64) + np.uint64(1)
        # Adding 0 makes the two zeros one.
        for column in (rows.T.astype(np.float32) + 0).view(np.uint32):
            mixed = (mixed ^ (mixed >> np.uint64(31)) ^ (column.astype(np.uint64) << np.uint64(20))) * _ODD
        digests = np.zeros(len(self.starts), np.uint64)
        np.add.at(digests, self.pieces, mixed ^ (mixed >> np.uint64(31)))
        return digests


def _pieces_of(part: Part) -> Array:
    if not isinstance(part, Mesh):
        return np.arange(len(part.points)).repeat(part.points.shape[1])
    starts, ends = part.faces[:, [0, 0]].ravel(), part.faces[:, 1:].ravel()
    links = sparse.coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(len(part.vertices),) * 2)
    return connected_components(links, directed=False)[1]


def _marks(part: Part) -> Array:
    """N×5: a mesh is known by its colours and its place in its texture, and a strand by its root."""
    marks = np.full((len(_points(part)), 5), -1.0)
    if isinstance(part, Mesh):
        marks[:, :3] = np.asarray(part.colors)[..., :3]
        marks[:, 3:] = part.uv if part.uv is not None and part.uv.ndim == 2 else 0
    else:
        marks[:, :3] = part.points[:, 0].repeat(part.points.shape[1], axis=0)
    return marks
