"""Each layer of a sample as a picture to look at."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from synthrender.dataset.overlay import draw_landmarks
from synthrender.dataset.sample import Sample
from synthrender.dataset.sheets import tile, tile_size

_SENSITIVITY = np.array([1, 1.1, 0.8])
_NEAR_TO_FAR = np.array([[255, 245, 170], [245, 140, 50], [190, 50, 110], [80, 30, 140], [20, 25, 70]])
_CHECK = 0.04
"""Metres."""
_SLOW, _FAST = 0.001, 0.08
"""Shares of the picture's longer side. Between them, flow's colours deepen with its logarithm."""
_LIGHT = np.array([-0.3, -0.5, -0.8])
_LEGEND_ROW = 16


def layer_picture(sample: Sample, layer: str, skeleton: Mapping[str, Any], side: int) -> Image.Image:
    size = tile_size(sample, side)
    if layer == "joints":
        return _joints(sample, skeleton, tile(sample, None, side))
    colors = _form(sample, size) if layer == "vertices" else _PAINTERS[layer](sample[layer], sample.image)
    resampling = Image.Resampling.NEAREST if size[0] >= colors.shape[1] else Image.Resampling.BOX
    return Image.fromarray(colors.clip(0, 255).astype(np.uint8)).resize(size, resampling)


def with_legend(sheet: Image.Image, names: Sequence[str]) -> Image.Image:
    """Names the colours of `parts`, beneath the sheet."""
    names = [" ".join(name.split()) for name in names]
    width = _LEGEND_ROW + 12 + int(max(map(ImageDraw.Draw(sheet).textlength, names)))
    columns = max(sheet.width // width, 1)
    rows = math.ceil((len(names) - 1) / columns)
    whole = Image.new("RGB", (sheet.width, sheet.height + rows * _LEGEND_ROW))
    whole.paste(sheet)
    pen = ImageDraw.Draw(whole)
    for place, (name, color) in enumerate(zip(names[1:], _palette()[1:].tolist())):
        x, y = place // rows * width + 2, sheet.height + place % rows * _LEGEND_ROW + 2
        pen.rectangle((x, y, x + _LEGEND_ROW - 4, y + _LEGEND_ROW - 4), tuple(color))
        pen.text((x + _LEGEND_ROW, y), name, "white")
    return whole


def _hues(turns: NDArray[Any]) -> NDArray[Any]:
    """Pure colours, from red at 0 through green and blue."""
    return 255 * (abs((6 * turns[..., None] + [0, 4, 2]) % 6 - 3) - 1).clip(0, 1)


@cache
def _palette() -> NDArray[Any]:
    """Each colour is the furthest from those before it, and from the greys that the picture shows in."""
    colors = np.mgrid[:256:9j, :256:9j, :256:9j].reshape(3, -1).T.clip(0, 255).astype(int)
    seen = colors * _SENSITIVITY
    apart = np.min([np.linalg.norm(seen - grey * _SENSITIVITY, axis=1) for grey in (0, 40, 80, 255)], axis=0)
    chosen = [0]
    for _ in range(255):
        chosen.append(int(apart.argmax()))
        apart = np.minimum(apart, np.linalg.norm(seen - seen[chosen[-1]], axis=1))
    return colors[chosen]


def _over(image: NDArray[Any], colors: NDArray[Any], where: NDArray[Any]) -> NDArray[Any]:
    """The picture shows dimly elsewhere."""
    return np.where(where[..., None], colors, 0.3 * image.mean(axis=2, keepdims=True))


def _numbered(numbers: NDArray[Any], image: NDArray[Any]) -> NDArray[Any]:
    return _over(image, _palette()[numbers], numbers > 0)


def _depth(depth: NDArray[Any], _: NDArray[Any]) -> NDArray[Any]:
    """By rank, which shows relief both near and far."""
    finite = np.isfinite(depth)
    ranks = np.searchsorted(np.sort(depth[finite]), depth) / max(int(finite.sum()), 1)
    stops = np.linspace(0, 1, len(_NEAR_TO_FAR))
    return np.stack([np.interp(ranks, stops, channel) for channel in _NEAR_TO_FAR.T], axis=-1) * finite[..., None]


def _normal(normal: NDArray[Any], _: NDArray[Any]) -> NDArray[Any]:
    """Red to the right, green upwards and blue towards us, as in a normal map."""
    return 127.5 * (1 + normal * [1, -1, -1]) * normal.any(axis=2, keepdims=True)


def _surface(surface: NDArray[Any], image: NDArray[Any]) -> NDArray[Any]:
    points = np.nan_to_num(surface)
    checks = np.floor(points / _CHECK + 0.5).sum(axis=2, keepdims=True) % 2
    return _over(image, (150 + 105 * np.sin(points * [6, 9, 6])) * (1 - 0.25 * checks), ~np.isnan(surface[..., 0]))


def _flow(flow: NDArray[Any], image: NDArray[Any]) -> NDArray[Any]:
    """The hue is the direction, and white stands still. The scale is fixed, so that frames can be compared."""
    x, y = np.nan_to_num(flow).transpose(2, 0, 1)
    speed = np.hypot(x, y)[..., None] / max(x.shape)
    strength = np.minimum(np.log1p(speed / _SLOW) / math.log1p(_FAST / _SLOW), 1)
    colors = 255 + (_hues(np.arctan2(y, x) / (2 * np.pi)) - 255) * strength
    return _over(image, colors, ~np.isnan(flow[..., 0]))


_PAINTERS = {
    "mask": _numbered,
    "parts": _numbered,
    "depth": _depth,
    "normal": _normal,
    "surface": _surface,
    "flow": _flow,
}


def _joints(sample: Sample, skeleton: Mapping[str, Any], picture: Image.Image) -> Image.Image:
    clip = sample["joints_3d"] @ sample.intrinsics.T
    ahead = clip[..., 2] > 1e-3
    points = clip[..., :2] / np.where(ahead, clip[..., 2], 1)[..., None]
    points *= np.divide(picture.size, sample.image.shape[1::-1])
    bones = [(parent, bone) for bone, parent in enumerate(skeleton["joint_parents"]) if parent >= 0]
    draw_landmarks(picture, skeleton["joint_names"], bones, points, 2 * ahead)
    return picture


def _form(sample: Sample, size: tuple[int, int]) -> NDArray[Any]:
    """The skin alone, grey on a plain ground: it is never laid over a photo."""
    from synthrender.labels.layers import pixel_layers
    from synthrender.labels.targets import as_target
    from synthrender.scene.camera import Camera
    from synthrender.scene.parts import Mesh

    scale = np.diag([*np.divide(size, sample.image.shape[1::-1]), 1])
    camera = Camera(scale @ sample.intrinsics, np.eye(4), size)
    skins = [as_target(Mesh(each, sample["faces"]), camera) for each in sample["vertices"][sample.subject_id >= 0]]
    layers = pixel_layers(skins, [1] * len(skins), camera, ["mask", "normal"])
    return np.where(layers["mask"], 135 + 100 * (layers["normal"] @ _LIGHT), 25)[..., None].repeat(3, axis=2)
