"""Stacked hourglasses (Newell, Yang and Deng 2016), and SyDog's two, which learn Gaussian heatmaps."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from synthrender.train.batches import Batch
from synthrender.train.networks.base import Network, mean_over
from synthrender.train.networks.heatmaps import around_peak, bells, centroid

_HALVINGS = 4
_PEAK_WEIGHT = 10
"""Nearly all of a heatmap is 0, and without this a network is slow to learn anything else."""


class _Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        narrow = outputs // 2
        self.path = nn.Sequential(*_unit(inputs, narrow, 1), *_unit(narrow, narrow, 3), *_unit(narrow, outputs, 1))
        self.skip = nn.Identity() if inputs == outputs else nn.Conv2d(inputs, outputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        return self.skip(features) + self.path(features)


def _unit(inputs: int, outputs: int, kernel: int) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2, bias=False)
    return [nn.BatchNorm2d(inputs), nn.ReLU(inplace=True), convolution]


def _blocks(width: int, count: int) -> nn.Module:
    return nn.Sequential(*(_Bottleneck(width, width) for _ in range(count)))


class _Hourglass(nn.Module):
    def __init__(self, width: int, blocks: int, halvings: int) -> None:
        super().__init__()
        inner = _Hourglass(width, blocks, halvings - 1) if halvings > 1 else _blocks(width, blocks)
        self.across = _blocks(width, blocks)
        self.below = nn.Sequential(nn.MaxPool2d(2), _blocks(width, blocks), inner, _blocks(width, blocks))

    def forward(self, features: Tensor) -> Tensor:
        return self.across(features) + functional.interpolate(self.below(features), scale_factor=2)


class Stacks(Network):
    stacks: int
    blocks: int

    def __init__(self, landmarks: int, size: int, width: int) -> None:
        super().__init__(size=size, width=width)
        self.stem = nn.Sequential(
            nn.Conv2d(3, width // 4, 7, stride=2, padding=3, bias=False),
            nn.BatchNorm2d(width // 4),
            nn.ReLU(inplace=True),
            _Bottleneck(width // 4, width // 2),
            nn.MaxPool2d(2),
            _Bottleneck(width // 2, width // 2),
            _Bottleneck(width // 2, width),
        )
        self.hourglasses = nn.ModuleList(
            nn.Sequential(
                _Hourglass(width, self.blocks, _HALVINGS),
                _blocks(width, self.blocks),
                nn.Conv2d(width, width, 1, bias=False),
                nn.BatchNorm2d(width),
                nn.ReLU(inplace=True),
            )
            for _ in range(self.stacks)
        )
        self.maps = nn.ModuleList(nn.Conv2d(width, landmarks, 1) for _ in range(self.stacks))
        self.onward = nn.ModuleList(nn.Conv2d(width + landmarks, width, 1) for _ in range(self.stacks - 1))
        for parameter in self.maps.parameters():
            nn.init.zeros_(parameter)

    def heatmaps(self, pixels: Tensor) -> tuple[list[Tensor], Tensor]:
        """Every stack's maps, at a quarter of the picture's size, and the last one's features."""
        carried, maps = self.stem(self.standardised(pixels)), []
        for stack, hourglass in enumerate(self.hourglasses):
            features = hourglass(carried)
            maps.append(self.maps[stack](features))
            if stack < len(self.onward):
                carried = carried + self.onward[stack](torch.cat([features, maps[-1]], dim=1))
        return [each.float() for each in maps], features


class _HeatmapStacks(Stacks):
    @property
    def _spread(self) -> float:
        return max(self.arguments["size"] / 128, 1)

    def locate(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.heatmaps(pixels)[0][-1]
        return centroid(around_peak(maps.clamp(min=0) ** 3, 2 * self._spread)), maps.amax((2, 3)).clamp(0, 1)

    def loss(self, pixels: Tensor, batch: Batch) -> Tensor:
        stacks = self.heatmaps(pixels)[0]
        wanted = bells(batch.points, stacks[0].shape[-1], self._spread) * batch.known[..., None, None]
        weights = 1 + _PEAK_WEIGHT * wanted
        errors = torch.stack([((maps - wanted) ** 2 * weights).sum((2, 3)) for maps in stacks]).mean(0)
        return mean_over(errors, batch.known | batch.absent) / (_PEAK_WEIGHT * self._spread**2)


class TwoStacks(_HeatmapStacks):
    stacks, blocks = 2, 2


class EightStacks(_HeatmapStacks):
    stacks, blocks = 8, 1
