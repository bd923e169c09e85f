"""Stands a model on the origin, in metres, facing +x."""

from dataclasses import dataclass

import numpy as np

from synthrender.errors import SynthrenderError, unknown
from synthrender.geometry.vectors import Array, cross

_AXES = {sign + name: np.eye(3)[axis] * (-1 if sign else 1) for axis, name in enumerate("xyz") for sign in ("", "-")}
_SMALLEST, _LARGEST = 0.03, 30
"""Metres. A model beyond these is probably in other units than its file says."""
_LARGEST_IN_CENTIMETRES = 500
"""It parts a horse or a camel in centimetres from a cat in millimetres."""


def facing(forward: str, up: str) -> Array:
    for axis in (forward, up):
        if axis.lower().lstrip("+") not in _AXES:
            raise unknown("axis", axis, _AXES)
    x, z = (_AXES[axis.lower().lstrip("+")] for axis in (forward, up))
    if x @ z:
        raise SynthrenderError("forward and up must be different axes")
    return np.array([x, cross(z, x), z])


@dataclass(frozen=True, eq=False)
class Placing:
    rotation: Array
    scale: float
    shift: Array
    doubt: str
    """What to tell the user, if the units are not sure."""

    @classmethod
    def of(cls, points: Array, rotation: Array, metres_per_unit: float, height: float | None) -> "Placing":
        points = points @ rotation.T
        low, extent = points.min(axis=0), np.ptp(points, axis=0)
        scale, doubt = metres_per_unit, ""
        if height is not None:
            if extent[2] <= 1e-6 * extent.max():
                raise SynthrenderError("the model is flat, so it takes no height; check up=")
            scale = height / extent[2]
        elif (size := scale * extent.max()) > _LARGEST:
            name, parts = ("centimetres", 100) if size <= _LARGEST_IN_CENTIMETRES else ("millimetres", 1000)
            scale /= parts
            doubt = (
                f"it would be {size:,.0f} m long, so it is taken to be in {name}, and {scale * extent[2]:.3g} m high"
            )
        elif size < _SMALLEST:
            doubt = f"it is only {size:.2g} m long"
        shift = -scale * (low + extent * [0.5, 0.5, 0])
        return cls(rotation, float(scale), shift, doubt and f"{doubt}; give height= in metres to settle that")

    def offsets(self, offsets: Array) -> Array:
        return offsets @ (self.scale * self.rotation.T).astype(offsets.dtype)

    def points(self, points: Array) -> Array:
        return self.offsets(points) + self.shift.astype(points.dtype)
