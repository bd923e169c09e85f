"""One labelled picture."""

import json
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

_STORED_AS = {"image": "images"}


class Sample:
    """Fields are read when first asked for. S is the most subjects in a picture, K the number of landmarks."""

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
    joints_3d: NDArray[Any] | None
    mask: NDArray[Any] | None
    depth: NDArray[Any] | None
    normal: NDArray[Any] | None

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self._stored = stored

    def __getattr__(self, name: str) -> Any:
        if name not in Sample.__annotations__:
            raise AttributeError(f"a sample has no {name!r}; it has: {', '.join(Sample.__annotations__)}")
        value = self._stored.get(_STORED_AS.get(name, name))
        if name == "params":
            value = json.loads(self._stored[name])
        elif Sample.__annotations__[name] is int:
            value = int(self._stored[name])
        setattr(self, name, value)
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Sample, (dict(self._stored),)

    def __repr__(self) -> str:
        return f"<Sample {self.index}>"
