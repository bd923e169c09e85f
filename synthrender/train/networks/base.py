"""What every network offers."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn

from synthrender.train.batches import Batch


class Network(nn.Module, ABC):
    """`pixels` are B×3×H×W, from 0 to 1."""

    astray = 0.0
    """The share of training windows that should miss the subject."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__()
        self.arguments = arguments
        """All that builds the network again without a download."""
        # ImageNet's, which the pretrained backbones expect.
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406])[:, None, None])
        self.register_buffer("spread", torch.tensor([0.229, 0.224, 0.225])[:, None, None])

    @abstractmethod
    def locate(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Landmarks and their confidences, both from 0 to 1."""

    @abstractmethod
    def loss(self, pixels: Tensor, batch: Batch) -> Tensor: ...

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """From B×H×W×3 bytes to landmarks in the crop's pixels, and confidences."""
        points, confidence = self.locate(as_pixels(crops))
        return points * self.arguments["size"], confidence

    def standardised(self, pixels: Tensor) -> Tensor:
        return (pixels - self.mean) / self.spread

    def groups(self) -> list[tuple[list[nn.Parameter], float]]:
        """The parameters to train, and the share of the learning rate that they get."""
        return [(list(self.parameters()), 1)]


def as_pixels(crops: Tensor) -> Tensor:
    return crops.permute(0, 3, 1, 2).float() / 255


def mean_over(values: Tensor, chosen: Tensor) -> Tensor:
    return (values * chosen).sum() / chosen.sum().clamp(min=1)
