"""What `--quality` means."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quality:
    paths: int
    """Cycles samples per pixel."""
    bounces: int
    denoiser: str
    passes: int
    """Eevee samples per pixel."""
    detail: float
    """Scales the number of strands."""


QUALITIES = {
    "draft": Quality(paths=1, bounces=1, denoiser="FAST", passes=2, detail=0.5),
    "standard": Quality(paths=2, bounces=1, denoiser="FAST", passes=4, detail=1),
    "high": Quality(paths=32, bounces=3, denoiser="HIGH", passes=32, detail=2),
}
