"""The ways to wear hair."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Hairstyle:
    length: float
    """Metres, as are `volume`, `curl` and `tie`."""
    volume: float = 0.008
    """How far off the scalp the outermost hair lies."""
    weight: float = 1
    """At 0 it stands out from the head; at 1 it hangs."""
    forward: float = 0
    """The share of the side hair that falls in front of the shoulders."""
    curl: float = 0
    tie: tuple[float, float, float] | None = None
    """Where it is gathered, from the centre of the skull."""
    bundle: Literal["loose", "braid", "bun"] = "loose"
    """What becomes of it past the tie."""


HAIRSTYLES = {
    "pixie": Hairstyle(0.06, 0.012, weight=0.6),
    "bob": Hairstyle(0.21, 0.013),
    "shoulder_length": Hairstyle(0.3, 0.012, forward=0.5, curl=0.003),
    "long": Hairstyle(0.47),
    "over_shoulders": Hairstyle(0.46, 0.01, forward=1),
    "wavy": Hairstyle(0.42, 0.018, forward=0.7, curl=0.011),
    "curly": Hairstyle(0.27, 0.035, weight=0.8, forward=0.4, curl=0.015),
    "afro": Hairstyle(0.04, 0.01, weight=0, curl=0.009),
    "ponytail": Hairstyle(0.28, 0.005, tie=(-0.1, 0, 0.015)),
    "braid": Hairstyle(0.36, 0.005, tie=(-0.075, 0, -0.06), bundle="braid"),
    "bun": Hairstyle(0.2, 0.005, tie=(-0.085, 0, 0.055), bundle="bun"),
}
