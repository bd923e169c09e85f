"""Between B×K×H×W heatmaps and points. A cell stands for its centre."""

import torch
from torch import Tensor


def bells(points: Tensor, side: int, spread: float) -> Tensor:
    """Gaussians of height 1 and `spread` cells."""
    across, down = (-((_offsets(points, side) / spread) ** 2) / 2).exp().unbind(2)
    return down[..., None] * across[..., None, :]


def probabilities(logits: Tensor) -> Tensor:
    return logits.float().flatten(2).softmax(-1).view(logits.shape)


def centroid(maps: Tensor) -> Tensor:
    centres = _centres(maps.shape[-1], maps)
    margins = torch.stack([maps.sum(2), maps.sum(3)], dim=2).clamp(min=1e-12)
    return (margins * centres).sum(-1) / margins.sum(-1)


def around_peak(maps: Tensor, reach: float) -> Tensor:
    """The maps, faded out beyond `reach` cells of their highest peak, so that a rival peak does not drag the point.

    The fade is centred between cells, so the point glides when the peak passes from one cell to the next.
    """
    side = maps.shape[-1]
    peaks = maps.flatten(2).argmax(-1)
    centre = (torch.stack([peaks % side, peaks // side], dim=-1) + 0.5) / side
    for _ in range(2):
        across, down = (reach + 1 - _offsets(centre.detach(), side).abs()).clamp(0, 1).unbind(2)
        near = maps * down[..., None] * across[..., None, :]
        centre = centroid(near)
    return near


def _centres(side: int, like: Tensor) -> Tensor:
    return (torch.arange(side, device=like.device) + 0.5) / side


def _offsets(points: Tensor, side: int) -> Tensor:
    """B×K×2×side: from each point to every column and row, in cells."""
    return (_centres(side, points) - points[..., None]) * side
