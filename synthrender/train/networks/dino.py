"""The default: a pretrained DINOv2 with a light convolutional head."""

from typing import Any

from torch import Tensor, nn
from transformers import AutoConfig, Dinov2Config, Dinov2Model, logging

from synthrender.errors import SynthrenderError
from synthrender.train.batches import Batch
from synthrender.train.networks.base import Network, mean_over
from synthrender.train.networks.heatmaps import around_peak, bells, centroid, probabilities

_SPREAD, _REACH = 0.8, 2
_BACKBONE_LR_SHARE = 0.03
_AIM_WEIGHT = 20
"""Of the distance to the label, beside the heatmap's cross-entropy."""


class Dino(Network):
    def __init__(self, landmarks: int, size: int, width: int, backbone: str | dict[str, Any]) -> None:
        body = _pretrained(backbone) if isinstance(backbone, str) else Dinov2Model(Dinov2Config.from_dict(backbone))
        config = {name: value for name, value in body.config.to_dict().items() if not name.startswith("_")}
        super().__init__(size=size, width=width, backbone=config)
        self.body, self.grid = body, size // body.config.patch_size
        self.stem = nn.Sequential(nn.Dropout(0.1), _block(body.config.hidden_size, width, 1))
        self.context = nn.ModuleList(_block(width, width, 3, dilation) for dilation in (1, 2, 4))
        self.maps = nn.Sequential(nn.Conv2d(width, landmarks * 4, 3, padding=1), nn.PixelShuffle(2))

    def tune(self, blocks: int) -> None:
        """Train only this many of the backbone's last blocks."""
        layers = self.body.encoder.layer
        self.body.requires_grad_(False)
        layers[max(len(layers) - blocks, 0) :].requires_grad_(True)

    def groups(self) -> list[tuple[list[nn.Parameter], float]]:
        head = [each for part in (self.stem, self.context, self.maps) for each in part.parameters()]
        return [(head, 1), ([each for each in self.body.parameters() if each.requires_grad], _BACKBONE_LR_SHARE)]

    def locate(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        near = around_peak(probabilities(self._logits(pixels)), _REACH)
        return centroid(near), near.sum((2, 3)).clamp(max=1)

    def loss(self, pixels: Tensor, batch: Batch) -> Tensor:
        logits = self._logits(pixels).float()
        # An absent landmark is taught as being anywhere, which lowers its confidence.
        wanted = bells(batch.points, 2 * self.grid, _SPREAD).where(batch.known[..., None, None], 1).flatten(2)
        surprise = -(logits.flatten(2).log_softmax(-1) * wanted).sum(-1) / wanted.sum(-1)
        miss = (centroid(around_peak(probabilities(logits), _REACH)) - batch.points).norm(dim=-1)
        aim = mean_over(miss.clamp(max=0.05), batch.known)
        return mean_over(surprise, batch.known + 0.3 * batch.absent) + _AIM_WEIGHT * aim

    def _logits(self, pixels: Tensor) -> Tensor:
        tokens = self.body(self.standardised(pixels)).last_hidden_state[:, 1:]
        features = self.stem(tokens.unflatten(1, (self.grid, self.grid)).permute(0, 3, 1, 2))
        for block in self.context:
            features = features + block(features)
        return self.maps(features)


def _block(inputs: int, outputs: int, kernel: int, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, padding=kernel // 2 * dilation, dilation=dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


def _pretrained(name: str) -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        if (kind := AutoConfig.from_pretrained(name, trust_remote_code=False).model_type) != "dinov2":
            raise SynthrenderError(f"the backbone {name} is a {kind} model, not a DINOv2")
        return Dinov2Model.from_pretrained(name).float()
    except (OSError, ValueError) as error:
        raise SynthrenderError(f"cannot load the backbone {name}: {' '.join(str(error).split())}") from None
