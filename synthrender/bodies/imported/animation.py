"""An animation clip: poses at enough moments that those between them can be interpolated."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from synthrender.geometry.rig import Form, Pose, Posed, Rig
from synthrender.geometry.vectors import Array, cross, dot, length, mix, unit

_TEST_AT = 0.35
"""Half way between two rotations is where all ways of interpolating them agree."""
_KEY_TOLERANCE = 2e-3
_MOST_ADDED = 20_000
_BATCH = 256


@dataclass(frozen=True, eq=False)
class Animation:
    times: Array
    """In seconds, rising from 0."""
    turns: Array
    shifts: Array
    keys: Array
    keyed: Array
    """Which shape keys the clip sets."""
    bend_times: Array | None = None
    bends: Array | None = None
    """What bones and keys do not explain, such as a lattice's work: offsets of the unposed vertices."""

    @property
    def seconds(self) -> float:
        return float(self.times[-1])

    def looped(self, time: float) -> float:
        return time % self.seconds if time > self.seconds > 0 else time

    def at(self, time: float) -> tuple[Pose, Array]:
        ends, share = _between(self.times, time)
        turns = _turned(self.turns[ends[0]].astype(float), self.turns[ends[1]], share)
        shifts, keys = self.shifts[ends].astype(float), self.keys[ends]
        return Pose(turns, mix(shifts[0], shifts[1], share)), mix(keys[0], keys[1], share)

    def form(self, rig: Rig, time: float, keys: Array) -> Form:
        form = rig.shaped(dict(zip(rig.key_names, keys)))
        if self.bends is None or self.bend_times is None:
            return form
        ends, share = _between(self.bend_times, time)
        return replace(form, vertices=form.vertices + mix(self.bends[ends[0]], self.bends[ends[1]], share))

    @property
    def moved_keys(self) -> Array:
        return self.keyed & self.keys.any(axis=0)

    def posed(self, rig: Rig, time: float) -> Posed:
        """As the file has it."""
        pose, keys = self.at(time)
        return self.form(rig, time, keys).posed(pose)

    def placed(self, rotation: Array, scale: float, bones: Array) -> "Animation":
        """For the rig turned and scaled as a whole, and with only these bones."""
        rotation, linear = rotation.astype(np.float32), (scale * rotation.T).astype(np.float32)
        turns, shifts = rotation @ self.turns[:, bones] @ rotation.T, self.shifts[:, bones] @ linear
        return replace(self, turns=turns, shifts=shifts, bends=None if self.bends is None else self.bends @ linear)


def _between(times: Array, time: float) -> tuple[list[int], float]:
    before, share = divmod(float(np.interp(time, times, np.arange(len(times)))), 1)
    return [int(before), min(int(before) + 1, len(times) - 1)], share


def _turned(start: Array, end: Array, share: float) -> Array:
    """Matrices part of the way along the arc between two. Blending them would shorten whatever turns."""
    step = end @ start.swapaxes(-1, -2)
    sine = (step[..., [2, 0, 1], [1, 2, 0]] - step[..., [1, 2, 0], [2, 0, 1]]) / 2
    cosine = (np.trace(step, axis1=-2, axis2=-1) - np.sqrt((step**2).sum((-1, -2)) / 3)) / 2
    arc = (unit(sine) * np.arctan2(length(sine), cosine)[..., None]).reshape(-1, 3)
    part, back = (Rotation.from_rotvec(arc * amount).as_matrix().reshape(start.shape) for amount in (share, -1))
    return part @ mix(start, back @ end, share)


def inverses(matrices: Array) -> Array:
    """Of 3×3 matrices, some of which may be scaled to nothing."""
    flat = abs(dot(cross(matrices[..., 0], matrices[..., 1]), matrices[..., 2])) < 1e-30
    found = np.linalg.inv(np.where(flat[..., None, None], np.eye(3), matrices))
    found[flat] = np.linalg.pinv(matrices[flat])
    return found


def pose_of(turns: Array, joints: Array, parents: Array, rest: Array) -> Pose:
    """The reverse of `Form.solve`, for one moment or many. `rest` holds the unposed joints."""
    back = inverses(turns)[..., parents, :, :]
    local = back @ turns
    shifts = (back @ (joints - joints[..., parents, :])[..., None])[..., 0] - (rest - rest[parents])
    local[..., 0, :, :], shifts[..., 0, :] = turns[..., 0, :, :], joints[..., 0, :] - rest[0]
    return Pose(local, shifts)


@dataclass(frozen=True, eq=False)
class Sampler:
    play: Callable[[float], tuple[Array, Array, Array]]
    """From a frame to every bone's turn and joint in the world, and the shape keys' values."""
    parents: Array
    joints: Array
    reach: Array
    """How far each bone's skin, and that of the bones that it carries, extends from its joint."""
    tolerance: float

    def sampled(self, frames: Array, shortest: float) -> tuple[list[Array], bool]:
        """Frames, turns, shifts and keys: at the frames given, and wherever else interpolation would go astray.

        Also whether that was reached within the limit on their number.
        """
        known = self._played(frames)[:4]
        doubted, most = np.arange(len(frames) - 1), 2 * len(frames) + _MOST_ADDED
        while len(doubted := doubted[np.diff(known[0])[doubted] > shortest]) and len(known[0]) < most:
            found = [self._astray(known, doubted[at : at + _BATCH]) for at in range(0, len(doubted), _BATCH)]
            count, joined = len(known[0]), [np.concatenate(each) for each in zip(known, *found)]
            order = np.argsort(joined[0], kind="stable")
            known, added = [each[order] for each in joined], np.flatnonzero(order >= count)
            doubted = np.union1d(added - 1, added)
        return known, not len(doubted)

    def _played(self, frames: Array) -> list[Array]:
        """Last comes how much each bone's parent is enlarged."""
        batches = []
        for at in range(0, len(frames), _BATCH):
            turns, joints, keys = map(np.array, zip(*map(self.play, frames[at : at + _BATCH])))
            pose, sizes = pose_of(turns, joints, self.parents, self.joints), length(turns).max(axis=-1)
            batches.append(
                [each.astype(np.float32) for each in (pose.turns, pose.shifts, keys, sizes[:, self.parents])]
            )
        return [frames, *map(np.concatenate, zip(*batches))]

    def _astray(self, known: list[Array], gaps: Array) -> list[Array]:
        frames, shifts, keys = (mix(known[kind][gaps], known[kind][gaps + 1], _TEST_AT) for kind in (0, 2, 3))
        *true, sizes = self._played(frames)
        turns = _turned(known[1][gaps], known[1][gaps + 1], _TEST_AT)
        errors = sizes * (length(turns - true[1]).max(axis=-1) * self.reach + length(shifts - true[2]))
        wrong = (errors > self.tolerance).any(axis=1) | (abs(keys - true[3]) > _KEY_TOLERANCE).any(axis=1)
        return [each[wrong] for each in true]
