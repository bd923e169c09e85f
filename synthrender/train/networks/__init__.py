"""The networks, and what each is trained with unless told otherwise."""

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synthrender.train.networks.base import Network


@dataclass(frozen=True)
class Design:
    home: str
    size: int
    size_step: int
    width: int
    lr: float
    batch_size: int
    epochs: int
    backbone: str | None = None


DESIGNS = {
    "dino": Design("dino:Dino", 224, 14, 128, 2e-3, 16, 16, "facebook/dinov2-small"),
    "hourglass2": Design("hourglass:TwoStacks", 256, 64, 256, 1e-3, 16, 40),
    "hourglass8": Design("hourglass:EightStacks", 256, 64, 256, 1e-3, 16, 40),
    "arsynth": Design("arsynth:ARSynth", 256, 64, 256, 1e-3, 8, 40),
    "maskrcnn": Design("maskrcnn:MaskRCNN", 256, 32, 512, 4e-4, 8, 20, "timm/resnet50.a1_in1k"),
}


def build(model: str, landmarks: int, **arguments: Any) -> "Network":
    """Only the libraries that this network needs are imported."""
    module, name = DESIGNS[model].home.split(":")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)(landmarks, **arguments)
