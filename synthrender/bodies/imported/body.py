"""One subject of a user's model, as data."""

from typing import Annotated, Any, Self

from synthrender.checks import canonical
from synthrender.scene.body import Body
from synthrender.scene.data import within

_Key = Annotated[float, within(-10, 10)]


def shape_option(key: str) -> str:
    return f"shape_{canonical(key)}"


class ModelBody(Body, frozen=True, tag="model"):
    model: str
    """The file's name."""
    identity: str
    """A digest of the file, and of how it was loaded."""
    clip: str
    time: Annotated[float, within(0, 1e9, "seconds into the clip, which loops")]
    jitter: Annotated[float, within(0, 60, "degrees by which each bone strays from the animation")]
    scale: Annotated[float, within(0.01, 100, "of the whole model")]
    fur_length: Annotated[float, within(0, 0.5, "as a share of the model's height")]
    shapes: tuple[tuple[str, _Key], ...]
    """Each shape key's option and value. The others are as the file has them."""

    def changed(self, **changes: Any) -> Self:
        """A shape key is named as its option is: `shape_NAME`."""
        keys = {name: changes.pop(name) for name in [*changes] if name.startswith("shape_")}
        return super().changed(**{"shapes": sorted((dict(self.shapes) | keys).items())} | changes)
