"""A piece of cloth that can be cut along smooth lines, and then worn by the posed body."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from synthrender.geometry.rig import Posed
from synthrender.geometry.vectors import Array


@dataclass(frozen=True, eq=False)
class Cloth:
    """Each of its points is a blend of the points that it was first laid out with."""

    faces: Array
    """F×3."""
    blend: sparse.csr_array
    """N×V: from the first points to its own."""

    @classmethod
    def over(cls, faces: Array, count: int) -> "Cloth":
        used, faces = _renumbered(faces, count)
        return cls(faces, sparse.eye_array(count, format="csr", dtype=np.float32)[used])

    def within(self, *fields: Array) -> "Cloth":
        """The part where every field, given at the first points, is above 0."""
        cloth = self
        for field in fields:
            cloth = cloth._cut(field)
        return cloth

    def seam(self, field: Array) -> sparse.csr_array:
        """Blends for both ends of each stitch along the line where the field is 0."""
        values = self.blend @ field
        *_, ends, blend = self._crossings(values, self._corners_inside(values))
        return blend[ends.T.ravel()]

    def hems(self) -> sparse.csr_array:
        """Blends for both ends of each free edge."""
        starts, ends = self.faces.ravel().astype(np.int64), self.faces[:, [1, 2, 0]].ravel().astype(np.int64)
        # On a free edge, a point's neighbours before and after it do not cancel out.
        count = self.blend.shape[0]
        marks = np.sqrt(np.arange(count) + 2)
        on_hem = abs(np.bincount(starts, marks[ends], count) - np.bincount(ends, marks[starts], count)) > 1e-9
        chosen = on_hem[starts] & on_hem[ends]
        starts, ends = starts[chosen], ends[chosen]
        free = ~np.isin(starts * count + ends, ends * count + starts, assume_unique=True)
        return self.blend[np.column_stack([starts[free], ends[free]]).ravel()]

    def _corners_inside(self, values: Array) -> Array:
        inside = (values > 0).view(np.uint8)
        return inside.take(self.faces[:, 0]) + inside.take(self.faces[:, 1]) + inside.take(self.faces[:, 2])

    def _crossings(self, values: Array, kept: Array) -> tuple[Array, Array, Array, sparse.csr_array]:
        """For the triangles that the line crosses: whether one corner is inside, their corners with the odd one first,
        and the numbers of the new points on its two edges. Last, the blends of those points.
        """
        crossed = np.flatnonzero((kept == 1) | (kept == 2))
        single, faces = kept[crossed] == 1, self.faces[crossed]
        odd = ((values[faces] > 0) == single[:, None]).argmax(axis=1)
        corners = np.take_along_axis(faces, (odd[:, None] + np.arange(3)) % 3, axis=1).T.astype(np.int64)
        keys = np.minimum(corners[0], corners[1:]) * len(values) + np.maximum(corners[0], corners[1:])
        edges, ids = np.unique(keys, return_inverse=True)
        low, high = np.divmod(edges, len(values))
        share = values[low] / (values[low] - values[high])
        rows = np.column_stack([1 - share, share]).ravel(), np.column_stack([low, high]).ravel()
        between = sparse.csr_array((*rows, 2 * np.arange(len(edges) + 1)), shape=(len(edges), len(values)))
        return single, corners, ids.reshape(2, -1), between @ self.blend

    def _cut(self, field: Array) -> "Cloth":
        values = self.blend @ field
        kept = self._corners_inside(values)
        single, (a, b, c), ends, added = self._crossings(values, kept)
        ab, ac = ends + len(values)
        pieces = [np.column_stack(corners) for corners in ((a, ab, ac), (ab, b, c), (ab, c, ac))]
        whole = self.faces.compress(kept == 3, axis=0)
        faces = np.vstack([whole, pieces[0][single], pieces[1][~single], pieces[2][~single]])
        used, faces = _renumbered(faces, len(values) + added.shape[0])
        return replace(self, faces=faces, blend=sparse.vstack([self.blend, added], format="csr")[used])


def _renumbered(faces: Array, count: int) -> tuple[Array, Array]:
    """The points that the faces use, and the faces in terms of those alone."""
    used = np.zeros(count, bool)
    used[faces] = True
    return np.flatnonzero(used), (used.cumsum() - 1).take(faces)


def carried(posed: Posed, unposed: Array, points: Array, carriers: Array) -> Array:
    """Move points as the body moved the vertices that carry them. `unposed` are its vertices before."""
    offsets = (points - unposed.take(carriers, 0)).astype(np.float32)
    return posed.vertices.take(carriers, 0) + np.einsum("vab,vb->va", posed.vertex_turns.take(carriers, 0), offsets)
