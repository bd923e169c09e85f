"""Opens a picture's file by its content, whatever its name."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pi_heif
from PIL import Image

from synthrender.errors import SynthrenderError
from synthrender.pictures.decoding.stills import FAULTS, Stills
from synthrender.pictures.decoding.tiff import RAW_ADVICE, Tiff

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "AVIF", "HEIF", "JPEG2000", "PPM", "PSD", "QOI", "TGA")
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
RAW = (
    ".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf", ".gpr", ".iiq", ".kdc", ".mef", ".mos", ".mrw", ".nef",
    ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw", ".x3f",
)  # fmt: skip


class NoPicture(SynthrenderError):
    """The file is in no format that is read here."""


@contextmanager
def opening(path: Path) -> Iterator[Stills]:
    """Whatever goes wrong with the file, here or within the block, is reported by its name."""
    try:
        if _head(path).startswith(_TIFF_STARTS):
            import tifffile

            if path.suffix.lower() in RAW or _head(path)[8:11] == b"CR\2":
                raise ValueError(RAW_ADVICE)
            with tifffile.TiffFile(path, is_lsm=False, is_scanimage=False) as tiff:
                yield Tiff(path, tiff)
        else:
            with _identified(path) as file:
                yield Stills(path, file)
    except FAULTS as error:
        reason = " ".join(str(getattr(error, "strerror", None) or error).split())
        raise SynthrenderError(f"cannot read the picture {path}: {reason}") from None


def _identified(path: Path) -> Image.Image:
    Image.init()
    try:
        return Image.open(path, formats=[name for name in _FORMATS if name in Image.OPEN])
    except Image.UnidentifiedImageError:
        if path.suffix.lower() in RAW or _head(path)[4:12] == b"ftypcrx ":
            raise ValueError(RAW_ADVICE) from None
        raise NoPicture(
            f"cannot read the picture {path}: it is damaged, or its format is not one of those read"
        ) from None


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(12)
