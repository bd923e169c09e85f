"""Draws landmarks and their skeleton on a picture."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from numpy.typing import NDArray
from PIL import Image, ImageDraw

from synthrender.sides import Sides

_SIDE_COLORS = {"left": "#ff8c1a", "right": "#19c8ff", "": "#b6ff4d"}


def draw_landmarks(
    picture: Image.Image,
    names: Sequence[str],
    edges: Sequence[Sequence[int]],
    landmarks: NDArray[Any],
    visibility: NDArray[Any],
    pairs: Sequence[Sequence[str]] = (),
) -> None:
    """`landmarks` are S×K×2. Those of visibility 2 are solid, those of 1 hollow. `pairs` are the stated ones."""
    # Pillow draws without antialiasing, which shows only in small pictures.
    zoom = 3 if max(picture.size) <= 512 else 1
    overlay = Image.new("RGBA", (picture.width * zoom, picture.height * zoom))
    pen = ImageDraw.Draw(overlay)
    colors = _colors(tuple(names), tuple(map(tuple, pairs)))
    stroke = zoom * math.sqrt(max(picture.size) / 256)
    radius, rim = stroke * (2.2 if len(names) < 40 else 1.5), max(round(0.6 * stroke), 1)
    for points, seen in zip(landmarks * zoom - 0.5, visibility):
        for a, b in edges:
            if seen[a] and seen[b]:
                strength = "c0" if seen[a] == seen[b] == 2 else "48"
                pen.line(points[[a, b]].ravel().tolist(), colors[b] + strength, round(stroke))
        for point, flag, color in zip(points.tolist(), seen, colors):
            if flag:
                pen.circle(point, radius, color if flag == 2 else None, "black" if flag == 2 else color + "b0", rim)
    overlay = overlay.reduce(zoom) if zoom > 1 else overlay
    picture.paste(overlay, mask=overlay)


@lru_cache(maxsize=4)
def _colors(names: tuple[str, ...], pairs: tuple[tuple[str, ...], ...]) -> list[str]:
    return [_SIDE_COLORS[side] for side in Sides.of(names, pairs).side]
