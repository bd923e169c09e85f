"""Finds and reads users' pictures, however they were saved."""

import os
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image

from synthrender.errors import SynthrenderError
from synthrender.pictures.decoding.opening import RAW, opening

PHOTOS = (
    ".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif", ".heic", ".heif", ".hif",
    ".jp2", ".ppm", ".pgm", ".tga",
)  # fmt: skip
PANORAMAS = (".exr", ".hdr")
_VIDEOS = (
    ".3gp", ".asf", ".avi", ".dv", ".flv", ".h264", ".h265", ".hevc", ".heics", ".m2ts", ".m4v", ".mjpeg", ".mjpg",
    ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".seq", ".ts", ".vob", ".webm", ".wmv", ".y4m",
)  # fmt: skip
_OTHER_PICTURES = (".cine", ".czi", ".dcm", ".dpx", ".fits", ".jxl", ".jxr", ".lif", ".nd2", ".psd", ".svg", ".xcf")
_PICTURE_LIKE = (*PHOTOS, *PANORAMAS, *RAW, *_VIDEOS, *_OTHER_PICTURES)
_NAMED_AT_MOST = 10


class SeveralFrames(SynthrenderError):
    """An animation or a stack of pages, where one photo was wanted."""


def read_photo(path: Path, side: int | None = None) -> Image.Image:
    """Upright, in sRGB and opaque, with its shorter side no longer than about `side`."""
    with opening(path) as stills:
        if stills.count > 1 or stills.is_video:
            raise SeveralFrames(f"cannot use {path} as one photo: it holds several frames; save each as a file")
        return stills.read(side)


def stored_layout(path: Path) -> tuple[tuple[int, int], int]:
    """The photo's size before it is turned upright, and the EXIF orientation that turns it. Nothing is decoded."""
    with opening(path) as stills:
        return stills.stored_size, stills.orientation


def is_photo(path: Path) -> bool:
    """By its content."""
    try:
        with opening(path):
            return True
    except SynthrenderError:
        return False


def folded(name: str) -> str:
    """A file's name, whatever the system did to its case, accents and slashes."""
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")


def find_pictures(top: str | Path, suffixes: tuple[str, ...] = PHOTOS) -> list[str]:
    """Paths within the folder, in the same order on any file system. Hidden files are passed over."""
    return [name for name in _names(top) if name.lower().endswith(suffixes)]


def survey(
    top: str | Path, suffixes: tuple[str, ...] = PHOTOS, recognise: Callable[[Path], bool] = is_photo
) -> tuple[list[str], list[str]]:
    """The pictures, also those under another suffix or none, and then what only looks like one, such as a video."""
    pictures, others = [], []
    for name in _names(top):
        path, lower = Path(top, name), name.lower()
        if lower.endswith(suffixes) or (not lower.endswith(_VIDEOS) and path.is_file() and recognise(path)):
            pictures.append(name)
        elif lower.endswith(_PICTURE_LIKE):
            others.append(name)
    return pictures, others


def listed(names: list[str]) -> str:
    more = len(names) - _NAMED_AT_MOST
    return ", ".join(names[:_NAMED_AT_MOST]) + (f" and {more:,} more" if more > 0 else "")


def warn_left_out(top: str | Path, names: list[str], wanted: str) -> None:
    if names:
        warnings.warn(f"left out of {top}, which is read for {wanted} only: {listed(names)}", stacklevel=2)


def _names(top: str | Path) -> list[str]:
    return sorted(_walk(top), key=lambda name: (folded(name), name))


def _walk(top: str | Path) -> Iterator[str]:
    seen = set()
    for folder, folders, files in os.walk(top, onerror=_warn_unlisted, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX", "@eaDir")))
        yield from (Path(folder, name).relative_to(top).as_posix() for name in files if not name.startswith("."))


def _warn_unlisted(error: OSError) -> None:
    warnings.warn(f"cannot look for pictures in {error.filename}: {error.strerror}", stacklevel=2)
