"""glTF's ways of passing from key to key, as enough keys that straight lines between them will do."""

import numpy as np

from synthrender.geometry.vectors import Array, dot, mix, unit

_TOLERANCE = 2e-4
"""As a share of the largest value."""
_MOST_STEPS = 64
_SHORTEST_STEP = 1e-3
"""Seconds. Blender merges keys that are much closer."""


def straightened(times: Array, values: Array, spline: bool, rotation: bool) -> tuple[Array, Array]:
    """`values` has a row for each key, or for a spline three: the tangent in, the value and the tangent out."""
    spans, keys = np.diff(times)[:, None], values[1::3] if spline else values

    def tidy(blend: Array) -> Array:
        return unit(blend) if rotation else blend

    def between(gaps: Array, shares: Array) -> Array:
        start, end, t = keys[gaps], keys[gaps + 1], shares[:, None]
        if spline:
            leaving, arriving = values[2::3][gaps] * spans[gaps], values[0::3][gaps + 1] * spans[gaps]
            return tidy(mix(start, end, t * t * (3 - 2 * t)) + t * (1 - t) * ((1 - t) * leaving - t * arriving))
        cosine = dot(unit(start), unit(end))[:, None]
        arc = np.arccos(abs(cosine).clip(0, 1)) + 1e-9
        return unit(np.sin((1 - t) * arc) * start + np.sin(t * arc) * np.where(cosine < 0, -end, end))

    every = np.arange(len(spans))
    trials = [between(every, np.full(len(every), share)) for share in (0, 0.25, 0.75, 1)]
    first, early, late, last = trials
    bow = np.maximum(abs(early - tidy(mix(first, last, 0.25))), abs(late - tidy(mix(first, last, 0.75)))).max(axis=1)
    # Halving a step quarters its error. With powers of two, the keys of different channels fall together.
    needed = np.sqrt(2 * bow / (_TOLERANCE * np.abs(trials).max() + 1e-20)).clip(1, _MOST_STEPS)
    steps = np.minimum(2 ** np.ceil(np.log2(needed)), (spans[:, 0] // _SHORTEST_STEP).clip(1)).astype(int)
    gaps = np.repeat(every, steps)
    shares = (np.arange(len(gaps)) - np.repeat(steps.cumsum() - steps, steps)) / steps[gaps]
    return np.append(times[gaps] + shares * spans[gaps, 0], times[-1]), np.vstack([between(gaps, shares), keys[-1:]])
