"""What every kind of body has. `kit.build` makes a subject of one."""

import zlib
from typing import Annotated, Any, Literal, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from synthrender.geometry.vectors import turn
from synthrender.limits import MAX_SEED
from synthrender.scene.data import Data, parsed, plain, with_changes, within
from synthrender.scene.landmarks import Landmarks

_Whole = Annotated[int, within(0, MAX_SEED)]
_Metres = Annotated[float, within(-1e6, 1e6)]


class Seed(Data, frozen=True):
    """The root of any number of named random sequences."""

    root: _Whole
    key: tuple[_Whole, ...] = ()

    def stream(self, name: str) -> np.random.Generator:
        key = (*self.key, zlib.crc32(name.encode()))
        return np.random.default_rng(np.random.SeedSequence(self.root, spawn_key=key))


class Detail(Data, frozen=True):
    """How finely to build a body, for the picture that it is to appear in."""

    strands: Annotated[float, within(0.15, 6, "1 suits 256 pixels at standard quality")] = 1
    pores: bool = False
    """Whether the picture is large enough to show the skin's finest marks."""

    def count(self, usual: float) -> int:
        return int(usual * self.strands)


class Body(Data, frozen=True, kw_only=True, tag_field="kind"):
    """All that decides one subject at one moment."""

    id: _Whole
    seed: Seed
    """For the fine detail that the individual always has, such as the lie of each hair."""
    clip_seed: Seed
    """For that which lasts only a clip, such as the colour of a collar."""
    detail: Detail = Detail()
    position: tuple[_Metres, _Metres, _Metres] = (0, 0, 0)
    """In the world, after turning by `yaw` degrees about z."""
    yaw: Annotated[float, within(-1e6, 1e6)] = 0
    landmarks: Landmarks | None = None
    """In place of the built-in ones."""
    format: Literal[1] = 1

    @classmethod
    def kind(cls) -> str:
        return str(cls.__struct_config__.tag)

    @classmethod
    def from_plain(cls, content: Any) -> Self:
        """Every way to a body leads through here, so that none passes its limits."""
        return parsed(content, cls)

    def checked(self) -> Self:
        return self.from_plain(plain(self))

    def changed(self, **changes: Any) -> Self:
        """A copy with other values, each named as in its JSON: `changed(weight=1.2)`."""
        return self.from_plain(with_changes(plain(self), changes))

    def moved(self, offset: ArrayLike = (0, 0, 0), yaw: float = 0) -> Self:
        position = turn(2, yaw) @ self.position + np.asarray(offset, float)
        return msgspec.structs.replace(self, position=tuple(position.tolist()), yaw=float(self.yaw + yaw))

    def with_landmarks(self, landmarks: Landmarks) -> Self:
        return msgspec.structs.replace(self, landmarks=landmarks)

    def to_json(self) -> str:
        return msgspec.json.encode(plain(self)).decode()
