"""Finds one subject without a box, and follows it from frame to frame."""

import os
from typing import NamedTuple

import numpy as np
from PIL import Image

from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array, length, mix
from synthrender.train.detector import Detector, load_detector, look
from synthrender.train.smoothing import Smoother
from synthrender.train.window import Window

_SURE = 0.7
"""A window with this mean confidence ends the search."""
_LOST_SHARE = 0.6
_SEARCH_SECONDS = 0.5
_SLACK = 0.06
"""The window stays put until the subject has strayed by this share of it, since moving it adds jitter."""


class Sighting(NamedTuple):
    points: Array
    """K×2 pixels."""
    confidence: Array
    window: Window


def find_subject(detector: Detector, picture: Image.Image) -> Sighting:
    """Look at the whole picture, then at ever smaller tiles while in doubt, closing in on the best of each."""
    best = None
    for tiles in (1, 2, 4):
        sighting = _best(detector, picture, _tiles(np.array(picture.size), tiles))
        for _ in range(2):
            closer = _best(detector, picture, [_framed(sighting)])
            sighting = closer if _sureness(closer) > 0.9 * _sureness(sighting) else sighting
        # A small window on a part of the subject can look sure too, so it has to be clearly better.
        if best is None or _sureness(sighting) > 1.15 * _sureness(best):
            best = sighting
        if _sureness(best) >= _SURE:
            break
    return best or sighting


class Tracker:
    """Landmarks for the frames of one video, given in order."""

    def __init__(self, model: str | os.PathLike[str] | Detector, smooth: bool = True, device: str = "auto") -> None:
        self.detector = load_detector(model, device) if isinstance(model, str | os.PathLike) else model
        self.names, self.smooth = self.detector.names, smooth
        self._window: Window | None = None
        self._size = (0, 0)
        self._time = self._searched = self._usual = 0.0

    def __call__(self, frame: Array | Image.Image, time: float) -> tuple[Array, Array]:
        """K×2 pixels and K confidences, for H×W×3 RGB bytes taken at `time` seconds."""
        if not isinstance(frame, Image.Image) and (frame.dtype != np.uint8 or frame.shape[2:] != (3,)):
            raise SynthrenderError(f"a frame must be H×W×3 uint8, not {frame.shape} {frame.dtype}")
        picture = frame if isinstance(frame, Image.Image) else Image.fromarray(frame)
        if picture.mode.startswith(("I", "F")):
            raise SynthrenderError(f"a frame must have 8 bits a channel, not mode {picture.mode}; scale it first")
        picture = picture if picture.mode == "RGB" else picture.convert("RGB")
        if picture.size != self._size:
            self._size, self._window = picture.size, None
        sighting = _best(self.detector, picture, [self._window]) if self._window else None
        if sighting is None or self._should_search(sighting, time):
            found, self._searched = find_subject(self.detector, picture), time
            if sighting is None or _sureness(found) > 1.15 * _sureness(sighting):
                sighting, self._usual = found, _sureness(found)
                self._smoother = Smoother(found.points)
        self._usual = max(mix(self._usual, _sureness(sighting), 0.02), _sureness(sighting))
        self._window = _eased(sighting.window, _framed(sighting))
        seconds, self._time = max(time - self._time, 1e-3), time
        points = self._smoother.follow(sighting.points, seconds, sighting.window.side)
        return points if self.smooth else sighting.points, sighting.confidence

    def _should_search(self, sighting: Sighting, time: float) -> bool:
        """At once when the subject is lost, and now and then while the model doubts that it is there."""
        waited = time - self._searched
        if _sureness(sighting) < _LOST_SHARE * self._usual:
            return waited > _SEARCH_SECONDS / 5
        return _sureness(sighting) < _SURE * _LOST_SHARE and waited > _SEARCH_SECONDS


def _sureness(sighting: Sighting) -> float:
    """Of the surer half, since the rest may be hidden or out of the frame."""
    return float(np.sort(sighting.confidence)[len(sighting.confidence) // 2 :].mean())


def _best(detector: Detector, picture: Image.Image, windows: list[Window]) -> Sighting:
    points, confidence = look(detector, [(picture, window) for window in windows])
    return max(map(Sighting, points, confidence, windows), key=_sureness)


def _tiles(size: Array, across: int) -> list[Window]:
    side = size.max() / across
    steps = [np.linspace(min(side, each) / 2, each - min(side, each) / 2, _count(each / side)) for each in size]
    return [Window(np.array([x, y]), 1.15 * side) for x in steps[0] for y in steps[1]]


def _count(sides: float) -> int:
    return 1 + max(int(np.ceil(1.4 * (sides - 1.1))), 0)


def _framed(sighting: Sighting) -> Window:
    window = Window.on_landmarks(sighting.points[sighting.confidence >= 0.3 * sighting.confidence.max()])
    return Window(window.centre, float(np.clip(window.side, 0.4 * sighting.window.side, 1.5 * sighting.window.side)))


def _eased(window: Window, wanted: Window) -> Window:
    """Moved only as far as brings it back within the slack."""
    shift, slack = wanted.centre - window.centre, _SLACK * window.side
    centre = window.centre + shift * max(1 - slack / (float(length(shift)) + 1e-9), 0)
    return Window(centre, float(np.clip(window.side, wanted.side - slack, wanted.side + 2 * slack)))
