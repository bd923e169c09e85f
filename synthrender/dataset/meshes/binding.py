"""Finds skinning weights for the parts that are not the skin."""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from synthrender.geometry.vectors import Array
from synthrender.scene.parts import Mesh, Part
from synthrender.scene.subject import Subject

_PASSING = ("arm", "ear", "head", "legs", "tail")
"""Regions that may come nearer to a skirt or a collar than those that wear it."""
_THINNING, _NEIGHBOURS = 8, 24


def weights_of(subject: Subject, part: Part) -> sparse.csr_array:
    """A row for each vertex of a mesh, or for each point of strands."""
    rig, cut = subject.rig, part.cut
    if cut:
        on_skin = cut.whole is None or len(cut.whole) == len(rig.vertices)
        whole = rig.weights if cut.whole is None or on_skin else _worn_loosely(subject, cut.whole)
        return sparse.vstack(cut.blends, format="csr") @ whole
    if isinstance(part, Mesh) and part.role == "clothes" and subject.body:
        return _worn_loosely(subject, part.vertices)
    # A whole strand goes with its root.
    points, each = (part.vertices, 1) if isinstance(part, Mesh) else (part.points[:, 0], part.points.shape[1])
    origins = KDTree(_skin(subject)).query(points)[1] if part.origins is None else part.origins
    return rig.weights[np.repeat(origins, each)]


def on_nearest_joints(subject: Subject, mesh: Mesh) -> sparse.csr_array:
    """For eyeballs, which have bones of their own."""
    return sparse.eye_array(len(subject.joints), format="csr")[KDTree(subject.joints).query(mesh.vertices)[1]]


def _worn_loosely(subject: Subject, points: Array) -> sparse.csr_array:
    """The mean of a wide patch of skin, so that a skirt stretches between the legs and does not tear."""
    rig = subject.rig
    passing = np.max([rig.regions[name] for name in _PASSING if name in rig.regions], axis=0)
    wearing = np.flatnonzero(passing < 0.5)[::_THINNING]
    gaps, near = KDTree(_skin(subject)[wearing]).query(points, _NEIGHBOURS + 1)
    # A neighbour's share falls to nothing as the next one takes its place.
    shares = (gaps[:, -1:] / (gaps[:, :-1] + 1e-6) - 1) ** 2
    shares /= shares.sum(axis=1, keepdims=True)
    rows = shares.ravel(), wearing[near[:, :-1]].ravel(), np.arange(len(points) + 1) * _NEIGHBOURS
    return sparse.csr_array(rows, shape=(len(points), len(rig.vertices))) @ rig.weights


def _skin(subject: Subject) -> Array:
    return subject.rig.vertices if subject.vertices is None else subject.vertices
