"""One view with its axes, and with dots whose labels keep clear of each other."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from synthrender.dataset.atlas.views import Orthograph
from synthrender.geometry.vectors import Array, length

_LEFT, _TOP, _RIGHT, _BOTTOM = 84, 40, 24, 56
_TEXT, _DOT = 16, 3
_SPACING = 44
"""Pixels between numbered points."""
_TICK_SPACING = 56
_NUMBER_COLOR = "#101c80"


@cache
def font(size: int) -> Any:
    return ImageFont.load_default(size)


class Panel:
    def __init__(self, view: Orthograph, title: str) -> None:
        self.view = view
        width, height = view.size
        self.image = Image.new("RGB", (_LEFT + width + _RIGHT, _TOP + height + _BOTTOM), "white")
        self.image.paste(Image.fromarray(view.picture), (_LEFT, _TOP))
        self._pen = ImageDraw.Draw(self.image, "RGBA")
        self._pen.text((_LEFT, 10), title, "black", font(20))
        self._taken = np.zeros((height, width), bool)
        self._ruler(0)
        self._ruler(1)
        self._pen.rectangle((_LEFT - 1, _TOP - 1, _LEFT + width, _TOP + height), outline="grey")

    def number(self) -> dict[int, Array]:
        """Numbers the midline first, and then vertices far from all so far that face the view. Returns their pixels."""
        rest, (ids, facing) = self.view.rest, self.view.choosable()
        # Of those that share a few pixels, one will do.
        pixels = self.view.project(rest.vertices[ids])[:, :2]
        on_midline = abs(rest.vertices[ids, 1]) * self.view.scale < 0.5
        order = np.argsort(~on_midline, kind="stable")
        thinned = order[np.unique(pixels[order] // 4, axis=0, return_index=True)[1]]
        ids, pixels, facing, on_midline = (each[thinned] for each in (ids, pixels, facing, on_midline))
        gaps, numbered = np.full(len(ids), 1e9), {}
        while (apart := gaps >= _SPACING).any():
            among = apart & on_midline if (apart & on_midline).any() else apart
            best = (np.minimum(gaps, 1.5 * _SPACING) * facing * among).argmax()
            gaps[best] = 0
            if self._is_free(*(pixels[best] - _DOT), *(pixels[best] + _DOT)) and self._label(
                pixels[best], rest.number_of(ids[best]), _NUMBER_COLOR, 0
            ):
                self.dot(pixels[best], _NUMBER_COLOR)
                numbered[int(ids[best])] = pixels[best]
                gaps = np.minimum(gaps, length(pixels - pixels[best]))
        return numbered

    def dot(self, pixel: Array, color: str, radius: int = _DOT, solid: bool = True) -> None:
        centre = tuple(pixel + (_LEFT - 0.5, _TOP - 0.5))
        self._pen.circle(centre, radius, color if solid else None, None if solid else color, 2)
        self._take(*(pixel - radius - (6, 0)), *(pixel + radius))

    def name(self, pixel: Array, text: str, color: str) -> bool:
        """Whether there was room."""
        return self._label(pixel, text, color, 16)

    def _label(self, pixel: Array, text: str, color: str, steps: int) -> bool:
        half = np.array([font(_TEXT).getlength(text) + 6, _TEXT + 1]) / 2
        for start in self._starts(pixel, steps):
            centre = start + half * np.sign((start - pixel).round(3))
            if self._is_free(*(centre - half), *(centre + half)):
                if steps:
                    self._pen.line([tuple(each + (_LEFT, _TOP)) for each in (pixel, start)], color)
                place = tuple(centre + (_LEFT, _TOP))
                self._pen.text(place, text, color, font(_TEXT), "mm", stroke_width=2, stroke_fill="white")
                self._take(*(centre - half), *(centre + half + (6, 0)))
                return True
        return False

    def _starts(self, pixel: Array, steps: int) -> Iterator[Array]:
        """Where a label may begin: a number to the right of its dot, and a name ever farther off in any direction."""
        if not steps:
            yield pixel + (_DOT + 1, 0)
        turns = np.radians(np.arange(0, 360, 22.5))
        ways = np.column_stack([np.cos(turns), np.sin(turns)])
        outwards = ways[np.argsort(-ways @ (pixel - np.divide(self.view.size, 2)), kind="stable")]
        yield from (pixel + way * (10 + 16 * step) for step, way in product(range(steps), outwards))

    def _is_free(self, left: float, top: float, right: float, bottom: float) -> bool:
        inside = min(left, top) >= 0 and right <= self.view.size[0] and bottom <= self.view.size[1]
        return inside and not self._taken[int(top) : int(bottom), int(left) : int(right)].any()

    def _take(self, left: float, top: float, right: float, bottom: float) -> None:
        self._taken[max(int(top), 0) : int(bottom), max(int(left), 0) : int(right)] = True

    def _ruler(self, along: int) -> None:
        """Grid lines at round coordinates, for the picture's width (0) or its height (1)."""
        view, pen, (width, height) = self.view, self._pen, self.view.size
        axis, least = int(abs(view.axes[along]).argmax()), _TICK_SPACING / view.scale
        power = int(np.floor(np.log10(least)))
        step = next(each * 10.0**power for each in (1, 2, 5, 10) if each * 10.0**power >= least)
        for count in range(int(np.ceil(view.low[axis] / step)), int(np.floor(view.high[axis] / step)) + 1):
            at, text = view.project(np.full(3, count * step))[along], f"{count * step:.6g}"
            if along:
                pen.line((_LEFT - 5, _TOP + at, _LEFT + width, _TOP + at), "#00000028")
                pen.text((_LEFT - 8, _TOP + at), text, "black", font(_TEXT), "rm")
            else:
                pen.line((_LEFT + at, _TOP, _LEFT + at, _TOP + height + 5), "#00000028")
                pen.text((_LEFT + at, _TOP + height + 8), text, "black", font(_TEXT), "mt")
        place = (14, _TOP + height / 2) if along else (_LEFT + width / 2, _TOP + height + 38)
        pen.text(place, "xyz"[axis], "black", font(22), "mm")
