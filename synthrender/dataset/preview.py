"""Contact sheets and clips, with landmarks and skeleton drawn."""

import io
from collections.abc import Iterable
from contextlib import closing
from fractions import Fraction
from itertools import islice, takewhile
from pathlib import Path

from PIL import Image

from synthrender.checks import one_of
from synthrender.dataset.files import publish_own, require_replaceable
from synthrender.dataset.layer_pictures import layer_picture, with_legend
from synthrender.dataset.reader import Dataset
from synthrender.dataset.sheets import encoded, sheet_of, tile
from synthrender.errors import SynthrenderError, unknown
from synthrender.limits import LAYERS

_STILL, _ANIMATED, _VIDEO = (".png", ".jpg", ".jpeg"), (".gif", ".webp"), ".mp4"
_MAX_PIXELS = 300_000_000


def preview(
    dataset: Dataset,
    path: Path,
    start: int,
    count: int | None,
    side: int,
    labels: bool | None,
    layer: str | None = None,
) -> None:
    """A .gif, .webp or .mp4 file gets the clip that `start` is in, from there on; any other a contact sheet.

    Unless `labels` says otherwise, landmarks are drawn on pictures and not on a `layer`.
    """
    layer = None if layer is None else _stored_layer(dataset, layer)
    suffix = path.suffix.lower()
    if suffix not in (*_STILL, *_ANIMATED, _VIDEO):
        raise unknown("picture type", suffix, (*_STILL, *_ANIMATED, _VIDEO))
    if start >= len(dataset):
        raise SynthrenderError(f"{dataset.folder} holds {len(dataset)} samples, so there is none at {start}")
    require_replaceable(path)
    positions = range(start, len(dataset))[: count or 24] if suffix in _STILL else _clip(dataset, start, count)
    if suffix != _VIDEO and len(positions) * side**2 > _MAX_PIXELS:
        raise SynthrenderError(f"{len(positions)} tiles of {side} pixels are too many; lower -n or --tile")
    skeleton = dataset.skeleton if (not layer if labels is None else labels) else None
    samples = (dataset[position] for position in positions)
    tiles = (
        tile(each, skeleton, side, layer_picture(each, layer, dataset.skeleton, side) if layer else None)
        for each in samples
    )
    kind, fps = Image.registered_extensions().get(suffix, ""), dataset.manifest.settings["fps"]
    if suffix == _VIDEO:
        content = _video(tiles, fps)
    elif suffix in _ANIMATED:
        content = encoded(next(tiles), kind, save_all=True, append_images=[*tiles], duration=round(1000 / fps), loop=0)
    else:
        sheet = sheet_of([*tiles])
        content = encoded(with_legend(sheet, dataset.part_names) if layer == "parts" else sheet, kind, quality=90)
    publish_own(path, content)


def _stored_layer(dataset: Dataset, name: str) -> str:
    layer, stored = one_of("layer", name, LAYERS), dataset.manifest.layers
    if layer not in stored:
        raise SynthrenderError(
            f"{dataset.folder} has no layer {layer} (it has: {', '.join(stored) or 'none'}); "
            f"render a new folder with --layers {layer}"
        )
    return layer


def _clip(dataset: Dataset, start: int, count: int | None) -> list[int]:
    first = dataset[start]
    positions = takewhile(lambda position: dataset[position].clip == first.clip, range(start, len(dataset)))
    return list(islice((position for position in positions if dataset[position].view == first.view), count))


def _video(tiles: Iterable[Image.Image], fps: float) -> bytes:
    from synthrender.pictures.recorder import Recorder

    with closing(Recorder(file := io.BytesIO(), Fraction(fps).limit_denominator(1001))) as recorder:
        for frame, picture in enumerate(tiles):
            recorder.add(picture, frame / fps)
    return file.getvalue()
