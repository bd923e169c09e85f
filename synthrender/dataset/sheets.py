"""Samples as pictures with their landmarks, singly or side by side."""

import html
import io
import math
from base64 import b64encode
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageDraw

from synthrender.dataset.overlay import draw_landmarks

if TYPE_CHECKING:
    from synthrender.dataset.sample import Sample


def tile_size(sample: "Sample", side: int) -> tuple[int, int]:
    height, width = sample.image.shape[:2]
    return max(width * side // max(width, height), 1), max(height * side // max(width, height), 1)


def tile(
    sample: "Sample", skeleton: Mapping[str, Any] | None, side: int, picture: Image.Image | None = None
) -> Image.Image:
    """Without a skeleton, the bare picture. `picture` has the tile's size, and takes the place of the sample's own."""
    picture = picture or Image.fromarray(sample.image).resize(tile_size(sample, side), Image.Resampling.LANCZOS)
    if skeleton:
        points = sample.landmarks * np.divide(picture.size, sample.image.shape[1::-1])
        draw_landmarks(
            picture, skeleton["landmark_names"], skeleton["edges"], points, sample.visibility, skeleton["pairs"]
        )
        ImageDraw.Draw(picture).text((3, 1), str(sample.index), "white", stroke_width=1, stroke_fill="black")
    return picture


def sheet_of(tiles: list[Image.Image]) -> Image.Image:
    columns = min(len(tiles), math.ceil(math.sqrt(len(tiles) * 1.5)))
    width, height = tiles[0].size
    sheet = Image.new("RGB", (columns * width, math.ceil(len(tiles) / columns) * height))
    for place, each in enumerate(tiles):
        sheet.paste(each, (place % columns * width, place // columns * height))
    return sheet


def encoded(picture: Image.Image, kind: str, **options: Any) -> bytes:
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def as_html(caption: str, tiles: list[Image.Image]) -> str:
    sheet = (
        f'<img src="data:image/jpeg;base64,{b64encode(encoded(sheet_of(tiles), "JPEG")).decode()}">' if tiles else ""
    )
    return f"<p>{html.escape(caption)}</p>{sheet}"
