"""Users' own HDRIs, backdrops and ground textures."""

from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.pictures.photos import PANORAMAS, PHOTOS, is_photo, read_photo
from synthrender.sampling.draw import Draw
from synthrender.sampling.folders import Folder
from synthrender.scene.scene import Sky

_WIDEST_TEXTURE = 1024


def _is_hdri(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(4).startswith((b"#?", b"v/1\x01"))
    except OSError:
        return False


def _check_hdri(path: Path) -> None:
    if not _is_hdri(path):
        raise SynthrenderError(f"cannot read the picture {path}: it does not open as Radiance HDR or OpenEXR")


_photos = partial(Folder, suffixes=PHOTOS, check=partial(read_photo, side=16), recognise=is_photo)
HDRIS = Folder(
    "hdris",
    None,
    "your own panoramas, in place of the skies",
    suffixes=PANORAMAS,
    check=_check_hdri,
    recognise=_is_hdri,
)
GROUNDS = _photos("grounds", None, "your own textures, in place of the grounds")
BACKDROPS = _photos("backdrops", None, "your own photos, in place of the surroundings")


def _drawn(draw: Draw, option: Folder) -> Path | None:
    draw.require([option])
    if not (name := draw[option.name]):
        return None
    draw.uses("skies from HDRIs" if option is HDRIS else "grounds and backdrops from photos")
    return draw.settings[option.name].path(name)


def own_sky(draw: Draw) -> Sky | None:
    path = _drawn(draw, HDRIS)
    return Sky(path, draw.stream("own sky").uniform(0, 360), levelled=True) if path else None


def own_ground(draw: Draw) -> Array | None:
    path = _drawn(draw, GROUNDS)
    return _texture(path) if path else None


@lru_cache(maxsize=4)
def _texture(path: Path) -> Array:
    return np.asarray(ImageOps.contain(read_photo(path, _WIDEST_TEXTURE), (_WIDEST_TEXTURE, _WIDEST_TEXTURE)))


def own_backdrop(draw: Draw) -> Array | None:
    """A random crop of one of the photos, at the picture's size."""
    if not (path := _drawn(draw, BACKDROPS)):
        return None
    rng, size = draw.stream("backdrop"), np.array(draw.size)
    photo = read_photo(path, 2 * max(draw.size))
    extent = size * min(photo.size / size) * rng.uniform(0.7, 0.999)
    corner = (photo.size - extent) * rng.random(2)
    return np.asarray(photo.resize(draw.size, Image.Resampling.LANCZOS, (*corner, *(corner + extent))))
