"""Keeps what bones and shape keys do not explain: lattices, bendy bones, preserved volume, smoothing and the like."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from synthrender.bodies.imported.animation import Animation
from synthrender.geometry.rig import Rig
from synthrender.geometry.vectors import Array, length

Playback = Callable[[float], Array]
"""From a time to the file's own vertices."""
MOST_POINTS = 6_000_000
"""Vertices times moments, in all clips together."""
_MOST_PROBES = 5


def error(rig: Rig, motion: Animation, playback: Playback, clips: int) -> float:
    """How far the worst vertex is from the file's own at a few moments, the fewer the more clips there are."""
    count, probes = len(motion.times), int(np.clip(MOST_POINTS / len(rig.vertices) / clips, 1, _MOST_PROBES))
    spread = ((np.arange(probes) + 0.4) / probes * count).astype(int)
    # Each bone, and each key, has its most extreme moment; the commonest of those are tried too.
    extremes = [abs(motion.turns - np.eye(3)).sum(axis=(2, 3)), length(motion.shifts), abs(motion.keys)]
    votes = np.bincount(np.concatenate([each.argmax(axis=0) for each in extremes]), minlength=count)
    times = motion.times[np.union1d(spread, np.argsort(-votes, kind="stable")[:probes])]
    return max(float(length(motion.posed(rig, time).vertices - playback(time)).max()) for time in times)


def bent(rig: Rig, motion: Animation, playback: Playback, share: float) -> Animation:
    """The motion with the difference stored at this share of its moments."""
    count = len(motion.times)
    times = motion.times[np.unique(np.linspace(0, count - 1, max(round(count * min(share, 1)), 2)).round().astype(int))]
    bends = np.empty((len(times), *rig.vertices.shape), np.float32)
    for bend, time in zip(bends, times):
        posed = motion.posed(rig, time)
        # Least squares, since a twist or a scale may flatten the skin.
        back = posed.vertex_turns.swapaxes(1, 2).astype(float)
        square = back @ posed.vertex_turns
        square += np.eye(3) * (1e-6 * np.trace(square, axis1=1, axis2=2)[:, None, None] + 1e-12)
        bend[:] = np.linalg.solve(square, back @ (playback(time) - posed.vertices)[..., None])[..., 0]
    return replace(motion, bend_times=times, bends=bends)
