"""A piece of cloth that can be cut along smooth lines, and then worn by the posed body."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from synthrender.scene.rig import Body
from synthrender.scene.vectors import Array


@dataclass(frozen=True, eq=False)
class Cloth:
    """Each of its points is a blend of the points that it was first laid out with."""

    faces: Array
    blend: sparse.csr_array

    @classmethod
    def over(cls, faces: Array, count: int) -> "Cloth":
        used, faces = np.unique(faces, return_inverse=True)
        return cls(faces.reshape(-1, 3), sparse.eye_array(count, format="csr", dtype=np.float32)[used])

    def within(self, *fields: Array) -> "Cloth":
        """The part where every field, given at the first points, is above 0."""
        cloth = self
        for field in fields:
            cloth = cloth._cut(field)[0]
        return cloth

    def seam(self, field: Array) -> sparse.csr_array:
        """Blends for both ends of each stitch along the line where the field is 0."""
        cloth, ends = self._cut(field)
        return cloth.blend[ends.ravel()]

    def hems(self) -> sparse.csr_array:
        """Blends for both ends of each free edge."""
        starts, ends = self.faces.ravel().astype(np.int64), self.faces[:, [1, 2, 0]].ravel().astype(np.int64)
        count = self.blend.shape[0]
        free = ~np.isin(starts * count + ends, ends * count + starts, assume_unique=True)
        return self.blend[np.column_stack([starts[free], ends[free]]).ravel()]

    def _cut(self, field: Array) -> tuple["Cloth", Array]:
        values = self.blend @ field
        inside = (values > 0)[self.faces]
        kept = inside.sum(axis=1)
        crossed = (kept == 1) | (kept == 2)
        # Each crossed triangle is turned so that its odd corner comes first.
        single = kept[crossed] == 1
        odd = (inside[crossed] == single[:, None]).argmax(axis=1)
        a, b, c = np.take_along_axis(self.faces[crossed], (odd[:, None] + np.arange(3)) % 3, axis=1).T
        count = len(values)
        edges, ids = np.unique(
            [np.minimum(a, end).astype(np.int64) * count + np.maximum(a, end) for end in (b, c)], return_inverse=True
        )
        low, high = np.divmod(edges, count)
        share = values[low] / (values[low] - values[high])
        added = sparse.diags_array(1 - share) @ self.blend[low] + sparse.diags_array(share) @ self.blend[high]
        ab, ac = ids.reshape(2, -1) + count
        pieces = [np.column_stack(corners) for corners in ((a, ab, ac), (ab, b, c), (ab, c, ac))]
        faces = np.vstack([self.faces[kept == 3], pieces[0][single], pieces[1][~single], pieces[2][~single]])
        used, faces = np.unique(faces, return_inverse=True)
        blend = sparse.vstack([self.blend, added], format="csr")[used]
        return replace(self, faces=faces.reshape(-1, 3), blend=blend), np.searchsorted(used, np.column_stack([ab, ac]))


def carried(body: Body, unposed: Array, points: Array, carriers: Array | slice = slice(None)) -> Array:
    """Move points as the body moved the vertices that carry them. `unposed` are its vertices before."""
    return body.vertices[carriers] + np.einsum("vab,vb->va", body.vertex_turns[carriers], points - unposed[carriers])
