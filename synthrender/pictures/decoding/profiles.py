"""Brings colours to sRGB, from an ICC profile or from the code points (ITU-T H.273) that HEIF and video carry."""

import io
from contextlib import suppress
from functools import cache

import numpy as np
from PIL import Image, ImageCms, ImageFilter

from synthrender.geometry.vectors import Array
from synthrender.scene.colors import to_linear, to_srgb

_ICC_SPACES = {"L": "GRAY", "RGB": "RGB", "CMYK": "CMYK"}
_SRGB = ((0.64, 0.33), (0.3, 0.6), (0.15, 0.06))
_WIDE_GAMUTS = {9: ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046)), 12: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))}
"""The red, green and blue of BT.2020 and Display P3."""
_D65 = (0.3127, 0.329)
_PQ, _HLG = 16, 18
_WHITE_NITS, _HLG_PEAK_NITS = 203, 1000
_SHOULDER = 0.6
_STEPS = 65


def from_icc(picture: Image.Image, profile: object) -> Image.Image:
    """As in any viewer, a profile that is damaged or made for another kind of picture counts for nothing."""
    if profile and isinstance(profile, bytes):
        with suppress(OSError, ValueError, ImageCms.PyCMSError):
            colors = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if colors.profile.xcolor_space.strip() == _ICC_SPACES.get(picture.mode):
                srgb = ImageCms.createProfile("sRGB")
                return ImageCms.profileToProfile(picture, colors, srgb, outputMode="RGB") or picture
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def from_code_points(picture: Image.Image, primaries: int, transfer: int) -> Image.Image:
    if primaries not in _WIDE_GAMUTS and transfer not in (_PQ, _HLG):
        return picture
    return picture.filter(_table(primaries, transfer))


@cache
def _table(primaries: int, transfer: int) -> ImageFilter.Color3DLUT:
    signal = np.mgrid[:_STEPS, :_STEPS, :_STEPS][::-1].reshape(3, -1).T / (_STEPS - 1)
    to_xyz = _to_xyz(_WIDE_GAMUTS.get(primaries, _SRGB))
    if transfer == _PQ:
        light = _pq_nits(signal) / _WHITE_NITS
    else:
        light = _hlg_nits(signal, to_xyz[1]) / _WHITE_NITS if transfer == _HLG else to_linear(signal)
    light = light @ np.linalg.solve(_to_xyz(_SRGB), to_xyz).T
    if transfer in (_PQ, _HLG):
        # Highlights are eased into white, and keep their hue.
        peak, room = light.max(axis=1, keepdims=True).clip(_SHOULDER), 1 - _SHOULDER
        light *= (1 - room**2 / (peak - _SHOULDER + room)) / peak
    return ImageFilter.Color3DLUT(_STEPS, to_srgb(light).astype(np.float32))


def _to_xyz(primaries: tuple[tuple[float, float], ...]) -> Array:
    *colors, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*primaries, _D65))
    return np.transpose(colors) * np.linalg.solve(np.transpose(colors), white)


def _pq_nits(signal: Array) -> Array:
    root = signal ** (1 / 78.84375)
    return 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)


def _hlg_nits(signal: Array, luma: Array) -> Array:
    scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return _HLG_PEAK_NITS * scene * (scene @ luma)[:, None] ** 0.2
