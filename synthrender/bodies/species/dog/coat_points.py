"""The points that a coat is worked out at: every vertex, and then every root of fur."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from synthrender.bodies.fur import Roots
from synthrender.bodies.species.dog.rig import dog_rig
from synthrender.geometry.vectors import Array, by_axis, mix, vertex_normals

_HEAD_DENSITY = 2.5
"""People look at the face, so it gets more and finer strands."""


@dataclass(frozen=True, eq=False)
class CoatPoints:
    """Positions are those of the unshaped rig, so a marking stays on its body part in any breed."""

    points: Array
    """N×3 metres."""
    folded: Array
    """The points, mirrored onto the left side."""
    normals: Array
    regions: dict[str, Array]
    """N each, from 0 to 1."""
    roots: Roots
    at_roots: slice
    """Where the roots are among the points."""

    def near(self, site: str, growth: float | Array = 1) -> Array:
        """On both sides."""
        return dog_rig().sites[site].patch(self.folded, growth)

    def on(self, slope: str) -> Array:
        return dog_rig().slopes[slope].at(self.folded)


@lru_cache(maxsize=2)
def coat_points(roots_count: int) -> CoatPoints:
    rig = dog_rig()
    density = rig.regions["furred"] * mix(1, _HEAD_DENSITY, rig.regions["head"])
    roots = Roots.on(rig, roots_count, density, rig.fields["comb"])

    def extended(values: Array) -> Array:
        return np.concatenate([values, roots.blend @ values]).astype(np.float32)

    points, normals = extended(rig.vertices), extended(vertex_normals(rig.vertices, rig.faces))
    folded = np.stack([points[:, 0], abs(points[:, 1]), points[:, 2]], axis=1)
    regions = {name: extended(region) for name, region in rig.regions.items()}
    return CoatPoints(
        by_axis(points), by_axis(folded), by_axis(normals), regions, roots, slice(len(rig.vertices), None)
    )
