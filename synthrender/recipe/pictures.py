"""Finds and reads users' pictures, however they were saved."""

import io
import os
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps

from synthrender.errors import SynthrenderError

PHOTOS = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif")
_BEHIND_TRANSPARENCY = (128, 128, 128, 255)


def read_photo(path: Path, side: int | None = None) -> Image.Image:
    """Upright, in sRGB and opaque, with its shorter side no longer than about `side`."""
    try:
        with Image.open(path) as file:
            file.draft(None, (side, side) if side else None)
            photo, profile = ImageOps.exif_transpose(file), file.info.get("icc_profile")
        if photo.mode.startswith("I"):
            photo = Image.fromarray((np.asarray(photo) >> 8).astype(np.uint8))
        if photo.has_transparency_data:
            photo = Image.alpha_composite(Image.new("RGBA", photo.size, _BEHIND_TRANSPARENCY), photo.convert("RGBA"))
        photo = photo if photo.mode == "CMYK" else photo.convert("RGB")
        photo = photo.reduce(max(min(photo.size) // side, 1)) if side else photo
        colors = profile and ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if colors and colors.profile.xcolor_space.strip() == photo.mode:
            return ImageCms.profileToProfile(photo, colors, ImageCms.createProfile("sRGB"), outputMode="RGB") or photo
        return photo.convert("RGB")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError, ImageCms.PyCMSError) as error:
        raise SynthrenderError(f"cannot read the picture {path}: {error}") from None


def folded(name: str) -> str:
    """A file's name, whatever the system did to its case, accents and slashes."""
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


def find_pictures(top: str | Path, suffixes: tuple[str, ...] = PHOTOS) -> list[str]:
    """Paths within the folder, in the same order on any file system. Hidden files are passed over."""
    return sorted(_walk(top, suffixes), key=lambda name: (folded(name), name))


def _walk(top: str | Path, suffixes: tuple[str, ...]) -> Iterator[str]:
    seen = set()
    for folder, folders, files in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX", "@eaDir")))
        wanted = (name for name in files if name.lower().endswith(suffixes) and not name.startswith("."))
        yield from (Path(folder, name).relative_to(top).as_posix() for name in wanted)
