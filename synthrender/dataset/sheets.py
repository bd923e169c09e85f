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


def tile(sample: "Sample", skeleton: Mapping[str, Any] | None, side: int) -> Image.Image:
    """Without a skeleton, the bare picture."""
    picture = Image.fromarray(sample.image)
    size = np.array(picture.size) * side // max(picture.size)
    points = sample.landmarks * (size / picture.size)
    picture = picture.resize(tuple(size), Image.Resampling.LANCZOS)
    if skeleton:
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
