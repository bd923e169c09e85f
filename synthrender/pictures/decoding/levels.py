"""Finds black and white in samples of more than 8 bits, whose files seldom say how much of their range is used."""

from typing import NamedTuple

import numpy as np

from synthrender.geometry.vectors import Array
from synthrender.scene.colors import to_bytes

_CAMERA_DEPTHS = (8, 10, 12, 14, 16)
_UNDERSHOOT = 0.1
"""Negative samples within this share of the brightest are noise around black, as after subtracting a dark frame."""


class Levels(NamedTuple):
    black: float
    white: float

    @classmethod
    def of(cls, samples: Array) -> "Levels":
        """The range of the shallowest camera that could have given these samples, or else their own."""
        if samples.dtype.kind == "f":
            samples = samples[np.isfinite(samples)]
        low, high = float(samples.min(initial=0)), float(samples.max(initial=0))
        if low < -_UNDERSHOOT * high:
            return cls(low, high)
        # Eight bits that were widened to 16 are multiples of 257, however dark the picture is.
        if samples.dtype.kind == "u" and 0 < high <= 65535 and not high % 257 and not (samples % 257).any():
            return cls(0, 65535)
        if samples.dtype.kind != "f":
            return cls(0, min(_white_count(high), np.iinfo(samples.dtype).max))
        if high <= 1:
            return cls(0, 1)
        if (samples == samples.round()).all():
            return cls(0, _white_count(high))
        # A glint may be far brighter than white.
        return cls(0, max(float(np.percentile(samples, 99.9)), 1))

    def joined(self, other: "Levels") -> "Levels":
        return Levels(min(self.black, other.black), max(self.white, other.white))

    def to_bytes(self, samples: Array) -> Array:
        return to_bytes(np.fmax((samples.astype(np.float32) - self.black) / (self.white - self.black), 0))


def _white_count(brightest: float) -> int:
    bits = int(brightest).bit_length()
    return 2 ** next((depth for depth in _CAMERA_DEPTHS if depth >= bits), bits) - 1
