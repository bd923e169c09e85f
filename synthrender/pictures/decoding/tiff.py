"""TIFF, in which laboratory cameras and camera makers store all manner of samples."""

from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from synthrender.geometry.vectors import Array
from synthrender.pictures.decoding.levels import Levels
from synthrender.pictures.decoding.stills import Stills

RAW_ADVICE = "it is a camera's raw file; develop it to JPEG or TIFF"


class Tiff(Stills):
    """Pillow opens only some kinds of sample, and takes a raw file's thumbnail for the picture."""

    def __init__(self, path: Path, file: Any) -> None:
        self.path, self._file, self.format = path, file, "TIFF"
        self._pages = [page for page in file.pages if not page.is_reduced and not page.is_mask]
        if not file.pages or _lacks_pages(file):
            raise ValueError("it is damaged or cut off")
        first = file.pages.first
        if not self._pages or first.is_dng or first.photometric == 32803:
            raise ValueError(RAW_ADVICE)
        self.seek(0)

    @property
    def count(self) -> int:
        return len(self._pages)

    def seek(self, number: int) -> None:
        self._page = page = self._pages[number]
        if max(map(sum, zip(page.dataoffsets, page.databytecounts)), default=0) > self._file.filehandle.size:
            raise ValueError("it is cut off")

    @property
    def seconds(self) -> float:
        return (self._file.imagej_metadata or {}).get("finterval", 0)

    @property
    def orientation(self) -> int:
        return int(self._page.tags.valueof("Orientation", 1))

    @property
    def stored_size(self) -> tuple[int, int]:
        return self._page.imagewidth, self._page.imagelength

    def _turn_left(self, deep: bool) -> int:
        # Pillow turns a TIFF as it loads it.
        return self.orientation if deep else 1

    @property
    def _profile(self) -> bytes | None:
        return self._page.tags.valueof("InterColorProfile")

    def _decoded(self, side: int | None) -> Image.Image:
        # Given a name, Pillow maps the file into memory, and then muddles the rows of a picture on its side.
        with self.path.open("rb") as stream:
            file = Image.open(stream, formats=["TIFF"])
            file.seek(self._page.index)
            return file.copy()

    def _deep_samples(self) -> Array | None:
        page = self._page
        if page.photometric > 2 or page.dtype in (np.uint8, bool):
            return None
        if page.imagewidth * page.imagelength > 2 * (Image.MAX_IMAGE_PIXELS or np.inf):
            raise ValueError("it has too many pixels: {}x{}".format(*self.stored_size))
        samples = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
        colors = 3 if page.photometric == 2 else 1
        if page.axes not in ("YX", "YXS", "SYX") or page.samplesperpixel > colors + 1:
            raise ValueError("it holds other channels than grey, or red, green and blue")
        return samples[..., :colors] if page.extrasamples == (0,) else samples

    def _stated_white(self) -> int | None:
        if self._page.bitspersample < 16 or self._profile:
            return 2**self._page.bitspersample - 1
        # Writers give the largest sample here as often as the largest possible, and 65535 whatever the camera.
        white = int(np.max(self._page.tags.valueof("MaxSampleValue", 0)))
        return white if white in (1023, 4095, 16383) else None

    def _from_deep(self, samples: Array, levels: Levels | None) -> Image.Image:
        picture = super()._from_deep(samples, levels)
        white_is_zero = self._page.photometric == 0 and picture.mode == "L"
        return picture.point(range(255, -1, -1)) if white_is_zero else picture


def _lacks_pages(tiff: Any) -> bool:
    """In a whole file, the last page points to no other."""
    tiff.filehandle.seek(tiff.pages.next_page_offset)
    return any(tiff.filehandle.read(tiff.tiff.offsetsize))
