"""Cuts the clear parts out of a surface, so that both engines and every label see the same holes."""

import numpy as np

from synthrender.bodies.imported.paint import Patch, Picture, Stored, Term, evaluate, sources, wrapped
from synthrender.geometry.vectors import Array, length, mix

Pieces = tuple[Array, Array]
"""Triangles within faces: the faces' numbers, and the shares (N×3×3) of a face's corners in each of theirs."""
_FINEST, _COARSEST = 1 / 1000, 1 / 150
"""Shares of the model's size. An outline is followed texel by texel, in steps within these limits."""
_MOST_PIECES = 100_000
_INSET = 1e-4
"""A face's very edge may lie on the far side of a repeating picture."""
_NEXT = [1, 2, 0]


class Stencil:
    def __init__(self, patch: Patch, alpha: Term, vertices: Array, size: float) -> None:
        self._patch, self._alpha, self._corners = patch, alpha, vertices[patch.faces] / size
        self._pictures, self._stored = sources(alpha)
        self._grids = [picture.grid(patch.uv(picture)) for picture in self._pictures]
        self._tables = self._counts()
        self.coarse = False
        """Whether some outline was too long to follow closely."""

    def solid(self) -> Pieces:
        """Whatever is more opaque than not."""
        faces, blends = self._patch.whole()
        whole, pieces = self._cut(faces, blends)
        faces, blends = map(np.concatenate, zip((faces[whole], blends[whole]), *pieces))
        return faces, blends

    def partly_clear(self) -> float:
        """About what share of the surface is neither solid nor clear."""
        rng = np.random.default_rng(0)
        alpha = self._opacity(rng.integers(len(self._corners), size=2000), rng.dirichlet(np.ones(3), (2000, 1)))
        return float(np.mean(abs(alpha - 0.5) < 0.45))

    def _opacity(self, faces: Array, blends: Array) -> Array:
        return self._patch.values(self._alpha, faces, mix(blends.astype(float), 1 / 3, _INSET))[..., 0]

    def _cut(self, faces: Array, blends: Array) -> tuple[Array, list[Pieces]]:
        """Which of these triangles are wholly solid, and the solid pieces of the others."""
        whole, possibly = self._bounds(faces, blends)
        mixed = np.flatnonzero(possibly & ~whole)
        steps = self._steps(faces[mixed], blends[mixed])
        large = steps.max(axis=1) > 1
        if 2 * large.sum() > _MOST_PIECES:
            self.coarse |= bool(np.median(steps.max(axis=1)) > 4)
            large[:] = False
        small, split = mixed[~large], mixed[large]
        whole[small], pieces = self._clip(faces[small], blends[small])
        if len(split):
            a, b, c = _rolled(blends[split], steps[large].argmax(axis=1))
            halves = np.concatenate([np.stack([a, (a + b) / 2, c], 1), np.stack([(a + b) / 2, b, c], 1)])
            owners = np.tile(faces[split], 2)
            kept, smaller = self._cut(owners, halves)
            whole[split] = kept.reshape(2, -1).all(axis=0)
            kept &= ~np.tile(whole[split], 2)
            pieces += [(owners[kept], halves[kept]), *smaller]
        return whole, pieces

    def _steps(self, faces: Array, blends: Array) -> Array:
        """The length of each edge, in steps."""
        edges = blends[:, _NEXT] - blends
        spans = length(edges @ self._corners[faces])
        texels: Array = np.zeros(blends.shape[:2])
        for grid in self._grids:
            texels = np.maximum(texels, length(edges @ grid[faces]))
        fewest: Array = spans / _COARSEST * (texels > 1e-3)
        return texels.clip(fewest, spans / _FINEST)

    def _clip(self, faces: Array, blends: Array) -> tuple[Array, list[Pieces]]:
        """As `_cut`, where the outline crosses a triangle once at most, and straight."""
        solid = self._opacity(faces, blends) > 0.5
        one, two = solid.sum(axis=1) == 1, solid.sum(axis=1) == 2
        a, b, c = _rolled(blends[one], solid[one].argmax(axis=1))
        pieces = [(faces[one], np.stack([a, self._edge(faces[one], a, b), self._edge(faces[one], a, c)], 1))]
        a, b, c = _rolled(blends[two], solid[two].argmin(axis=1))
        after, before = self._edge(faces[two], b, a), self._edge(faces[two], c, a)
        pieces += [(faces[two], np.stack(corners, 1)) for corners in ((after, b, c), (after, c, before))]
        real = [np.linalg.det(corners) > 1e-12 for _, corners in pieces]
        return solid.all(axis=1), [(owners[kept], corners[kept]) for (owners, corners), kept in zip(pieces, real)]

    def _edge(self, faces: Array, solid: Array, clear: Array) -> Array:
        """The last solid point between each two."""
        for _ in range(6):
            middle = (solid + clear) / 2
            inside = self._opacity(faces, middle[:, None]) > 0.5
            solid, clear = np.where(inside, middle, solid), np.where(inside, clear, middle)
        return solid

    def _counts(self) -> list[Array]:
        """Summed-area tables of the texels that may be clear, and of those that may be solid."""
        if len(self._pictures) != 1 or len(self._stored) > 1 or any(each.kind != "alpha" for each in self._stored):
            return []

        def solid(extreme: np.ufunc) -> Array:
            def given(source: Picture | Stored) -> Array:
                if isinstance(source, Picture):
                    return source.linear(source.texels)
                return extreme.reduce(self._patch.stored[source], axis=(0, 1))

            return np.broadcast_to(evaluate(self._alpha, given)[..., 0] > 0.5, self._pictures[0].texels.shape[:2])

        low, high = solid(np.minimum), solid(np.maximum)
        masks = ~(low & high), low | high
        return [np.pad(mask.cumsum(0, np.int32).cumsum(1, np.int32), ((1, 0), (1, 0))) for mask in masks]

    def _bounds(self, faces: Array, blends: Array) -> tuple[Array, Array]:
        """Which triangles are surely solid, and which may be so somewhere."""
        if not self._tables:
            return np.zeros(len(faces), bool), np.ones(len(faces), bool)
        picture, places, ranges = self._pictures[0], blends @ self._grids[0][faces], []
        for axis, (count, wrap) in enumerate(zip(picture.texels.shape[1::-1], picture.wrap)):
            ends = np.array([np.floor(places[..., axis].min(1)), np.ceil(places[..., axis].max(1))], int)
            inside = (wrap == "extend") | (ends[0] // count == ends[1] // count)
            ends = np.sort(wrapped(ends, count, wrap), axis=0)
            ranges += [np.where(inside, ends[0], 0), np.where(inside, ends[1] + 1, count)]
        left, right, top, bottom = ranges
        clear, solid = (t[bottom, right] - t[top, right] - t[bottom, left] + t[top, left] for t in self._tables)
        return clear == 0, solid > 0


def _rolled(blends: Array, first: Array) -> list[Array]:
    """The three corners of each triangle, starting from the given one."""
    return [blends[np.arange(len(blends)), (first + step) % 3] for step in range(3)]
