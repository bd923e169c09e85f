"""The square of a picture that a network sees. Inside it, coordinates run from 0 to 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from synthrender.geometry.vectors import Array, turn

_BOX_MARGIN, _LANDMARK_MARGIN = 1.2, 1.45
_LEAST_SIDE = 8


@dataclass(frozen=True, eq=False)
class Window:
    centre: Array
    side: float
    degrees: float = 0
    mirrored: bool = False
    stretch: float = 1

    @classmethod
    def on_box(cls, box: Array) -> "Window":
        return cls(box[:2] + box[2:] / 2, max(float(box[2:].max()) * _BOX_MARGIN, _LEAST_SIDE))

    @classmethod
    def on_landmarks(cls, points: Array) -> "Window":
        low, high = points.min(axis=0), points.max(axis=0)
        return cls((low + high) / 2, max(float((high - low).max()) * _LANDMARK_MARGIN, _LEAST_SIDE))

    @cached_property
    def _axes(self) -> Array:
        return turn(2, self.degrees)[:2, :2] * [self.stretch * (1 - 2 * self.mirrored), 1 / self.stretch] * self.side

    def to_picture(self, points: Array) -> Array:
        return (points - 0.5) @ self._axes.T + self.centre

    def from_picture(self, pixels: Array) -> Array:
        return (pixels - self.centre) @ np.linalg.inv(self._axes).T + 0.5

    def cut(self, picture: Image.Image, size: int) -> Array:
        """size×size×3, black beyond the picture's edges."""
        axes, corner = self._axes / size, self.to_picture(np.zeros(2))
        # Interpolation alone would alias where the window shrinks the picture.
        if (factor := round(self.side / size)) > 1:
            reach = abs(self._axes).sum(axis=1) / 2 + factor
            low = ((self.centre - reach).clip(0, np.array(picture.size) - 1) // factor * factor).astype(int)
            high = np.ceil(self.centre + reach).clip(low + 1, picture.size).astype(int)
            picture = picture.reduce(factor, (*low.tolist(), *high.tolist()))
            axes, corner = axes / factor, (corner - low) / factor
        matrix = np.column_stack([axes, corner]).ravel().tolist()
        return np.asarray(picture.transform((size, size), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR))
