"""One labelled picture."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from synthrender.errors import SynthrenderError

if TYPE_CHECKING:
    from synthrender.scene.body import Body

_KEYS = {"images": "image", "params": "params_json", "bodies": "bodies_json"}
"""For the shard's datasets that have another name here."""
_STORED_AS = {key: stored for stored, key in _KEYS.items()}


class Sample(Mapping[str, Any]):
    """Fields are read when first asked for. S is the most subjects in a picture, K the number of landmarks.

    As a mapping it holds arrays, numbers and text alone. So PyTorch collates samples into one of tensors.
    """

    index: int
    image: NDArray[Any]
    """H×W×3 uint8 sRGB."""
    landmarks: NDArray[Any]
    """S×K×2 pixels; (0, 0) is the top-left corner of the top-left pixel."""
    landmarks_3d: NDArray[Any]
    visibility: NDArray[Any]
    """S×K: 0 outside the image, 1 hidden, 2 visible."""
    occluder: NDArray[Any]
    bbox: NDArray[Any]
    intrinsics: NDArray[Any]
    extrinsics: NDArray[Any]
    subject_id: NDArray[Any]
    clip: int
    frame: int
    view: int
    params: dict[str, Any]
    bodies: "list[Body | None]"
    """One for each subject that is there; None for one that the recipe altered or made by itself."""
    joints_3d: NDArray[Any] | None
    mask: NDArray[Any] | None
    depth: NDArray[Any] | None
    normal: NDArray[Any] | None
    parts: NDArray[Any] | None
    surface: NDArray[Any] | None
    flow: NDArray[Any] | None
    vertices: NDArray[Any] | None
    faces: NDArray[Any] | None

    def __init__(self, stored: Mapping[str, Any], skeleton: Mapping[str, Any] | None = None) -> None:
        """`skeleton` has the manifest's fields that describe the subject."""
        self._stored, self._skeleton = stored, skeleton

    def __getattr__(self, name: str) -> Any:
        if name not in Sample.__annotations__:
            raise AttributeError(f"a sample has no {name!r}; it has: {', '.join(Sample.__annotations__)}")
        value = self._read(_KEYS.get(name, name))
        if name == "params":
            value = _each(json.loads, value)
        elif name == "bodies":
            value = _each(_bodies, value)
        setattr(self, name, value)
        return value

    @property
    def part_names(self) -> list[str]:
        """What each value of `parts` stands for. A batch has none: take its dataset's."""
        return list(self._skeleton["part_names"]) if self._skeleton else []

    def whole_bodies(self) -> "list[Body]":
        """`bodies`, for a use that needs every one."""
        if None in self.bodies:
            raise SynthrenderError(
                f"sample {self.index} has a subject that its recipe altered, so no body describes it"
            )
        return [body for body in self.bodies if body]

    def __getitem__(self, key: str) -> Any:
        value = getattr(self, key) if key in Sample.__annotations__ else self._read(key)
        if value is None:
            raise KeyError(key)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(_KEYS.get(name, name) for name in (*self._stored, "bodies")))

    def __len__(self) -> int:
        return len([*iter(self)])

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return Sample, (dict(self._stored), self._skeleton)

    def __repr__(self) -> str:
        return f"<Sample {self.index}>"

    def _repr_png_(self) -> bytes | None:
        """For notebooks: the picture with its landmarks. A batch has none."""
        from synthrender.dataset.sheets import encoded, tile

        return encoded(tile(self, self._skeleton, max(*self.image.shape, 256)), "PNG") if self._skeleton else None

    def _read(self, key: str) -> Any:
        value = self._stored.get(_STORED_AS.get(key, key))
        if value is None and key in _STORED_AS:
            # A batch has these names already. Older shards lack bodies, and may be batched with newer ones.
            value = self._stored.get(key, "")
        return value.decode() if isinstance(value, bytes) else int(value) if isinstance(value, np.integer) else value


def _each(decode: Callable[[str], Any], texts: Any) -> Any:
    """A batch has a text for each of its samples."""
    return [*map(decode, texts)] if isinstance(texts, list | tuple) else decode(texts)


def _bodies(text: str) -> list[Any]:
    from synthrender.bodies.files import bodies_from_json

    if not text:
        raise SynthrenderError("this sample stores no bodies; render it again with synthrender 0.3 or later")
    return bodies_from_json(text)
