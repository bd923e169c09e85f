"""Contact sheets and animations, with landmarks and skeleton drawn."""

import io
import math
from itertools import takewhile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from synthrender.dataset.files import publish_own, require_replaceable
from synthrender.dataset.overlay import draw_landmarks
from synthrender.dataset.reader import Dataset
from synthrender.dataset.sample import Sample
from synthrender.errors import SynthrenderError, unknown

_STILL, _MOVING = (".png", ".jpg", ".jpeg"), (".gif", ".webp")
_MAX_PIXELS = 300_000_000


def preview(dataset: Dataset, path: Path, start: int, count: int | None, tile: int, labels: bool) -> None:
    """A .gif or .webp file gets the clip that `start` is in, from there on; any other a contact sheet."""
    suffix = path.suffix.lower()
    if suffix not in _STILL + _MOVING:
        raise unknown("picture type", suffix, _STILL + _MOVING)
    if start >= len(dataset):
        raise SynthrenderError(f"{dataset.folder} holds {len(dataset)} samples, so there is none at {start}")
    require_replaceable(path)
    first = dataset[start]
    if suffix in _MOVING:
        clip = takewhile(lambda s: s.clip == first.clip, map(dataset.__getitem__, range(start, len(dataset))))
        samples = [sample for sample in clip if sample.view == first.view][:count]
    else:
        samples = dataset[start : start + (count or 24)]
    if len(samples) * tile**2 > _MAX_PIXELS:
        raise SynthrenderError(f"{len(samples)} tiles of {tile} pixels are too many; lower -n or --tile")
    tiles = [_tile(sample, dataset, tile, labels) for sample in samples]
    file, kind = io.BytesIO(), Image.registered_extensions()[suffix]
    if suffix in _MOVING:
        duration = round(1000 / dataset.manifest.settings["fps"])
        tiles[0].save(file, kind, save_all=True, append_images=tiles[1:], duration=duration, loop=0)
    else:
        _sheet(tiles).save(file, kind, quality=90)
    publish_own(path, file.getbuffer())


def _sheet(tiles: list[Image.Image]) -> Image.Image:
    columns = min(len(tiles), math.ceil(math.sqrt(len(tiles) * 1.5)))
    width, height = tiles[0].size
    sheet = Image.new("RGB", (columns * width, math.ceil(len(tiles) / columns) * height))
    for place, tile in enumerate(tiles):
        sheet.paste(tile, (place % columns * width, place // columns * height))
    return sheet


def _tile(sample: Sample, dataset: Dataset, side: int, labels: bool) -> Image.Image:
    picture = Image.fromarray(sample.image)
    size = np.array(picture.size) * side // max(picture.size)
    scale = size / picture.size
    picture = picture.resize(tuple(size), Image.Resampling.LANCZOS)
    if not labels:
        return picture
    names, pairs = dataset.landmark_names, dataset.manifest.pairs
    draw_landmarks(picture, names, dataset.edges, sample.landmarks * scale, sample.visibility, pairs)
    ImageDraw.Draw(picture).text((3, 1), str(sample.index), "white", stroke_width=1, stroke_fill="black")
    return picture
