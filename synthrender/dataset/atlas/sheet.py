"""Lays out the numbered views, the joints and the landmarks on one sheet."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from synthrender.dataset.atlas.panels import Panel, font
from synthrender.dataset.atlas.views import VIEWS, Orthograph
from synthrender.geometry.rest_shape import RestShape
from synthrender.geometry.vectors import Array

_WHOLE, _ZOOMED = 1100, 640
"""Pixels: the shape's longest side, and a zoomed view."""
_BORDER, _ROOM_FOR_NAMES = 56, 150
_OPPOSITE_VIEWS = (("front", "back"), ("left", "right"), ("above", "below"))
_SIDE_COLORS = {"left": "#c85000", "right": "#0078b4", "": "#1e7a1e"}
_KEY = (
    "Metres: x is forward, y is to the subject's own left, and z is up. A number belongs to the dot on its left.",
    "Larger dots are landmarks: left orange, right blue, others green. Hollow ones are inside, or on the far side.",
)


class Marks(NamedTuple):
    names: Sequence[str]
    places: Array
    sides: Sequence[str]
    given: Collection[str] = ()
    """The user's own, which the numbered views show too."""


class Atlas:
    def __init__(self, rest: RestShape, zoom: tuple[Array, float] | None = None) -> None:
        """`zoom` is the centre and the side of a cube to show alone."""
        self.rest, self.zoom = rest, zoom
        # A woman is not shown from beneath.
        names = [name for name in VIEWS if name != "below" or rest.rig.skeleton.kind != "human"]
        if zoom:
            centre, span = zoom
            box = centre - span / 2, centre + span / 2, _ZOOMED / span
        else:
            box = _around(rest.surface.points, rest.size, _BORDER)
        self.views = {name: Orthograph(rest, name, *box, cut=bool(zoom)) for name in names}

    def sheet(self, title: str, landmarks: Marks) -> Image.Image:
        rest = self.rest
        bones = np.flatnonzero(np.isin(rest.rig.bones, rest.joint_names) & ~rest.beneath_briefs(rest.joints))
        joints = Marks([rest.rig.bones[b] for b in bones], rest.joints[bones], [rest.bone_sides.side[b] for b in bones])
        numbered = [self._numbered(view, landmarks) for view in self.views.values()]
        named = self._named("Joints", joints), self._named("Landmarks", landmarks)
        opposites = (numbered[start : start + 2] for start in range(0, len(numbered), 2))
        rows = _shelves([*opposites, *filter(None, named)])
        tops = np.cumsum([120] + [max(picture.height for picture in row) for row in rows]).tolist()
        width = max(1000, *(sum(picture.width for picture in row) for row in rows))
        pen = ImageDraw.Draw(sheet := Image.new("RGB", (width, tops[-1]), "white"))
        pen.text((20, 14), title, "black", font(28))
        pen.text((20, 58), "\n".join(_KEY), "black", font(18))
        for row, top in zip(rows, tops):
            for picture, left in zip(row, np.cumsum([0] + [picture.width for picture in row]).tolist()):
                sheet.paste(picture, (left, top))
        return sheet

    def _numbered(self, view: Orthograph, landmarks: Marks) -> Image.Image:
        panel = Panel(view, _from(view))
        _dots(panel, landmarks, view.holds(landmarks.places) & np.isin(landmarks.names, [*landmarks.given]))
        panel.number()
        return panel.image

    def _named(self, title: str, marks: Marks) -> list[Image.Image]:
        """From both of the shape's broadest sides. Each name is written on the side that it is nearer to."""
        rest, views = self.rest, self.views
        held = views["left"].holds(marks.places) | (self.zoom is None)
        if not held.any():
            return []
        pair = _OPPOSITE_VIEWS[np.ptp(rest.surface.points, axis=0)[: 3 if "below" in views else 2].argmin()]
        if not self.zoom:
            size = max(np.ptp(marks.places, axis=0).max(), rest.size / 2)
            box = _around(marks.places, size * 1.25, _ROOM_FOR_NAMES)
            views = {name: Orthograph(rest, name, *box) for name in pair}
        first, second = (views[name].burial(marks.places) for name in pair)
        behind = first > 1.3 * second + 2
        return [
            _with_names(Panel(views[name], f"{title}: {_from(views[name]).lower()}"), marks, chosen)
            for name, chosen in zip(pair, (held & ~behind, held & behind))
            if chosen.any()
        ]


def _around(points: Array, size: float, border: int) -> tuple[Array, Array, float]:
    scale = _WHOLE / size
    return points.min(axis=0) - border / scale, points.max(axis=0) + border / scale, scale


def _from(view: Orthograph) -> str:
    return f"From {view.name}" if view.name in ("above", "below") else f"From the {view.name}"


def _dots(panel: Panel, marks: Marks, chosen: Array) -> None:
    pixels, seen = panel.view.project(marks.places), panel.view.burial(marks.places) == 0
    for place in sorted(np.flatnonzero(chosen).tolist(), key=lambda place: -pixels[place, 2]):
        panel.dot(pixels[place, :2], _SIDE_COLORS[marks.sides[place]], 5, seen[place])


def _with_names(panel: Panel, marks: Marks, chosen: Array) -> Image.Image:
    _dots(panel, marks, chosen)
    pixels, unnamed = panel.view.project(marks.places)[:, :2], 0
    for place in np.flatnonzero(chosen).tolist():
        # The font has few letters beyond English ones. The command's table has every name by its place.
        text = name if (name := marks.names[place]).isascii() else f"({place}) {name}"
        unnamed += not panel.name(pixels[place], text, _SIDE_COLORS[marks.sides[place]])
    if unnamed:
        corner, note = (panel.image.width - 24, 14), f"no room for {unnamed} names; zoom in"
        ImageDraw.Draw(panel.image).text(corner, note, "red", font(16), "ra")
    return panel.image


def _shelves(groups: list[list[Image.Image]]) -> list[list[Image.Image]]:
    """Rows for a sheet that is about as wide as it is high. A group stays together."""
    area = sum(picture.width * picture.height for group in groups for picture in group)
    rows: list[list[Image.Image]] = []
    for group in groups:
        if not rows or sum(picture.width for picture in rows[-1] + group) > 1.45 * area**0.5:
            rows.append([])
        rows[-1] += group
    return rows
