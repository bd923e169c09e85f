"""Mesh operations that the bake scripts share."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from synthrender.geometry.body_parts import BodyParts


def neighbour_mean(faces, count):
    """The matrix that replaces each vertex's value by the mean of its neighbours'."""
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    links = sparse.csr_array((np.ones(len(starts)), (starts, ends)), shape=(count, count))
    links = ((links + links.T) > 0).astype(float)
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1)) @ links)


def smoothed(values, mean, rounds):
    for _ in range(rounds):
        values = (values + mean @ values) / 2
    return values


def filled(vertices, mean, free):
    """Replace the free vertices by a membrane stretched between the rest."""
    energy = sparse.csr_array(sparse.eye_array(len(vertices)) - mean)
    result = vertices.copy()
    result[free] = spsolve(energy[free][:, free].tocsc(), -energy[free][:, ~free] @ vertices[~free])
    return result


def strongest(weights, kept=4):
    """Keep each vertex's few largest weights."""
    weights = np.where(weights >= np.sort(weights, axis=1)[:, -kept, None], weights, 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def baked_parts(shares):
    """The entries of a baked file that `body_parts` reads, from each part's share in every vertex."""
    return BodyParts.from_shares(list(shares), sparse.csr_array(np.column_stack(list(shares.values())))).as_fields()


def named_places(regions, sites, slopes):
    """The entries of a baked file that `Rig.load` reads as regions, sites and slopes."""
    return {
        **{f"region.{name}": mask if mask.dtype == bool else mask.astype(np.float32) for name, mask in regions.items()},
        **{f"site.{name}": np.array([site.centre, site.radii], float) for name, site in sites.items()},
        **{f"slope.{name}": np.array([slope.axis, slope.start, slope.end], float) for name, slope in slopes.items()},
    }
