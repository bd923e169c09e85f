"""ARSynth's network: two stacks whose heatmaps are latent, supervised only through their soft-argmax."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthrender.train.batches import Batch
from synthrender.train.networks.base import mean_over
from synthrender.train.networks.heatmaps import centroid, probabilities
from synthrender.train.networks.hourglass import Stacks

_TRUSTED_MISS = 0.08
_SHARPNESS = 4
"""Scales the latent maps, which would otherwise take long to grow a peak."""


class ARSynth(Stacks):
    stacks, blocks = 2, 1
    # A soft-argmax points somewhere even in an empty window, and only examples teach it to doubt that.
    astray = 0.12

    def __init__(self, landmarks: int, size: int, width: int) -> None:
        super().__init__(landmarks, size, width)
        # A latent map's height means nothing, so confidence is learnt apart, and sends no gradient back.
        self.trust = nn.Sequential(
            nn.AvgPool2d(4), nn.Conv2d(width, 64, 3, padding=1), nn.ReLU(), nn.Conv2d(64, landmarks, 1)
        )

    def locate(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps, features = self.heatmaps(pixels)
        chances = probabilities(_SHARPNESS * maps[-1])
        return centroid(chances), self._trust(features, chances).sigmoid()

    def loss(self, pixels: Tensor, batch: Batch) -> Tensor:
        maps, features = self.heatmaps(pixels)
        chances = [probabilities(_SHARPNESS * each) for each in maps]
        misses = torch.stack([(centroid(each) - batch.points).norm(dim=-1) for each in chances])
        deserved = (-((misses[-1].detach() / _TRUSTED_MISS) ** 2)).exp() * batch.known
        trust = self._trust(features.detach(), chances[-1].detach())
        doubt = functional.binary_cross_entropy_with_logits(trust, deserved, reduction="none")
        return 10 * mean_over(misses.mean(0), batch.known) + 0.1 * mean_over(doubt, batch.known | batch.absent)

    def _trust(self, features: Tensor, chances: Tensor) -> Tensor:
        return 16 * (self.trust(features) * functional.avg_pool2d(chances, 4)).sum((2, 3))
