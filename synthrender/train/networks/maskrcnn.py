"""torchvision's Keypoint R-CNN on a ResNet-50 with a feature pyramid."""

from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from torchvision.models.detection import KeypointRCNN
from torchvision.models.detection.backbone_utils import resnet_fpn_backbone
from torchvision.models.detection.image_list import ImageList
from torchvision.models.detection.keypoint_rcnn import KeypointRCNNHeads, KeypointRCNNPredictor
from torchvision.ops import roi_align

from synthrender.errors import SynthrenderError
from synthrender.train.batches import Batch
from synthrender.train.networks.base import Network
from synthrender.train.networks.heatmaps import around_peak, centroid, probabilities

_PROPOSALS, _REACH = 16, 4
_WEIGHTS = "model.safetensors"


class MaskRCNN(Network):
    def __init__(self, landmarks: int, size: int, width: int, backbone: str | None) -> None:
        super().__init__(size=size, width=width, backbone=None)
        pyramid = resnet_fpn_backbone(
            backbone_name="resnet50", weights=None, norm_layer=torch.nn.BatchNorm2d, trainable_layers=5
        )
        if backbone:
            _load(pyramid.body, backbone)
        # A window holds one subject, so far fewer proposals do than in a whole photo.
        self.rcnn = KeypointRCNN(
            pyramid,
            num_classes=2,
            min_size=size,
            max_size=size,
            rpn_pre_nms_top_n_train=50,
            rpn_post_nms_top_n_train=32,
            box_batch_size_per_image=16,
            keypoint_head=KeypointRCNNHeads(pyramid.out_channels, (width,) * 8),
            keypoint_predictor=KeypointRCNNPredictor(width, landmarks),
        )
        # torchvision's loss cannot take maps that are stored channels last.
        self.rcnn.roi_heads.keypoint_predictor.register_forward_hook(lambda _, __, maps: maps.contiguous().float())

    def loss(self, pixels: Tensor, batch: Batch) -> Tensor:
        size, subject = self.arguments["size"], torch.ones(1, dtype=torch.int64, device=pixels.device)
        keypoints = torch.cat([batch.points * size, batch.known[..., None]], dim=-1)
        targets = [
            {"boxes": box[None] * size, "labels": subject, "keypoints": points[None]}
            for box, points in zip(batch.boxes, keypoints)
        ]
        return torch.stack(list(self.rcnn(list(pixels), targets).values())).sum()

    def locate(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """The best detection alone. Without suppression every shape is fixed, so this exports to ONNX."""
        size, heads, pixels = self.arguments["size"], self.rcnn.roi_heads, self.standardised(pixels)
        levels = list(self.rcnn.backbone(pixels).values())
        proposals = self._proposals(pixels, levels).clamp(0, size)
        classes, deltas = heads.box_predictor(heads.box_head(self._pooled(levels, proposals, 7)))
        scores, best = classes.float().softmax(-1)[:, 1].view(-1, _PROPOSALS).max(1)
        boxes = heads.box_coder.decode_single(deltas[:, 4:].float(), proposals.flatten(0, 1)).view(-1, _PROPOSALS, 4)
        box = _rows(boxes, best[:, None]).clamp(0, size)
        logits = heads.keypoint_predictor(heads.keypoint_head(self._pooled(levels, box, 14)))
        near = around_peak(probabilities(logits), _REACH)
        points = torch.lerp(box[..., :2], box[..., 2:], centroid(near))
        return points / size, scores[:, None] * near.sum((2, 3)).clamp(max=1)

    def _proposals(self, pixels: Tensor, levels: list[Tensor]) -> Tensor:
        rpn = self.rcnn.rpn
        anchors = rpn.anchor_generator(ImageList(pixels, [pixels.shape[-2:]]), levels)[0]
        scores, deltas = (
            torch.cat([level.permute(0, 2, 3, 1).flatten(1) for level in output], dim=1).float()
            for output in rpn.head(levels)
        )
        best = scores.topk(_PROPOSALS).indices
        deltas = _rows(deltas.unflatten(1, (-1, 4)), best).flatten(0, 1)
        return rpn.box_coder.decode_single(deltas, anchors[best.flatten()]).view(-1, _PROPOSALS, 4)

    def _pooled(self, levels: list[Tensor], boxes: Tensor, side: int) -> Tensor:
        """Each of B×N boxes from the level that suits its size (Lin et al. 2017, equation 1)."""
        owners = torch.ones_like(boxes[..., :1]).cumsum(0) - 1
        regions = torch.cat([owners, boxes], dim=-1).flatten(0, 1)
        area = (regions[:, 3] - regions[:, 1]) * (regions[:, 4] - regions[:, 2])
        suited = (2 + (area.clamp(min=1).sqrt() / 224).log2() + 1e-6).floor().clamp(0, 3)[:, None, None, None]
        pooled = [
            roi_align(level, regions, side, 0.25 / 2**number, sampling_ratio=2) * (suited == number)
            for number, level in enumerate(levels[:4])
        ]
        return torch.stack(pooled).sum(0)


def _rows(boxes: Tensor, chosen: Tensor) -> Tensor:
    return boxes.gather(1, chosen[..., None].expand(-1, -1, 4))


def _load(resnet: Any, name: str) -> None:
    try:
        weights = load_file(Path(name, _WEIGHTS) if Path(name).is_dir() else hf_hub_download(name, _WEIGHTS))
        resnet.load_state_dict({key: value for key, value in weights.items() if not key.startswith("fc.")})
    except (OSError, ValueError, SafetensorError) as error:
        raise SynthrenderError(f"cannot load the backbone {name}: {' '.join(str(error).split())}") from None
    except RuntimeError:
        raise SynthrenderError(f"the backbone {name} is not a ResNet-50 as timm or torchvision saves it") from None
