"""Linear blend skinning."""

import numpy as np
from scipy import sparse

from synthrender.geometry.vectors import Array


def skinned(
    points: Array, weights: sparse.csr_array | Array, rest_joints: Array, turns: Array, joints: Array
) -> tuple[Array, Array]:
    """N×3 points at rest, moved by N×J weights with the bones' world `turns` and `joints`; and each point's turn.

    It works in the points' own precision.
    """
    shifts = joints - np.einsum("jab,jb->ja", turns, rest_joints)
    point_turns = (weights @ turns.reshape(-1, 9).astype(points.dtype)).reshape(-1, 3, 3)
    return np.einsum("vab,vb->va", point_turns, points) + weights @ shifts.astype(points.dtype), point_turns
