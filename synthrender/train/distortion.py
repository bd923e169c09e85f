"""Changes how a batch looks, so that a network cannot lean on what only renders have. No pixel moves."""

import torch
from torch import Tensor
from torch.nn import functional


def distort(pixels: Tensor) -> Tensor:
    """`pixels` are B×3×H×W, from 0 to 1."""
    count, side, device = len(pixels), pixels.shape[-1], pixels.device

    def normal(spread: float, channels: int = 1) -> Tensor:
        return spread * torch.randn(count, channels, 1, 1, device=device)

    def chance(share: float) -> Tensor:
        return (torch.rand(count, 1, 1, 1, device=device) < share).float()

    def patch(least: float, most: float) -> Tensor:
        centre, extent = torch.rand(2, 2, count, 1, 1, device=device)
        rows, columns = (torch.linspace(0, 1, side, device=device) - centre).abs() < least + (most - least) * extent
        return rows[..., None] & columns[..., None, :]

    pixels = torch.lerp(pixels, functional.avg_pool2d(pixels, 3, 1, 1), chance(0.4) * normal(0.8).clamp(-1, 1))
    grey = pixels.mean(1, keepdim=True)
    pixels = torch.lerp(grey, pixels, normal(0.3).exp() * (1 - chance(0.08)))
    # Another picture of the batch, faintly, lends its clutter; a patch of it, fully, stands for whatever is in the way.
    intrusion = torch.maximum(chance(0.25) * normal(0.12).abs().clamp(max=0.25), chance(0.3) * patch(0.04, 0.16))
    pixels = torch.lerp(pixels, pixels.roll(1, 0).flip(2), intrusion)
    mean = grey.mean((2, 3), keepdim=True)
    pixels = torch.lerp(mean, pixels, normal(0.15).exp()) * (normal(0.15) + normal(0.05, 3)).exp()
    return (pixels + chance(0.3) * normal(0.025) * torch.randn_like(grey)).clamp(0, 1)
