"""A photo is read as a viewer shows it, whatever its format."""

import io
import struct

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

from synthrender import SynthrenderError
from synthrender.pictures.photos import read_photo, stored_layout

RAMP = np.linspace(0, 1, 64 * 48).reshape(64, 48).T
COLOR_RAMP = np.dstack([RAMP, RAMP[:, ::-1], RAMP**2])
QUARTERS = Image.fromarray(np.uint8([[[220, 30, 30], [30, 200, 30]], [[30, 30, 220], [230, 230, 230]]])).resize(
    (96, 64), Image.Resampling.NEAREST
)


def error(path, expected):
    photo, expected = np.asarray(read_photo(path), float), np.atleast_3d(expected)
    assert photo.shape[:2] == expected.shape[:2]
    return abs(photo - expected).mean()


def exif(orientation):
    tags = Image.Exif()
    tags[0x112] = orientation
    return tags.tobytes()


def linear_profile(space):
    """An ICC profile with a gamma of 1, under which 128 shows as 188."""
    curve, white = b"curv" + bytes(8), b"XYZ " + struct.pack(">4x3i", 63190, 65536, 54061)
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    tags = {b"wtpt": white, b"kTRC": curve}
    for name in ("red", "green", "blue") if space == b"RGB " else ():
        colorant = [round(65536 * value) for value in getattr(srgb.profile, f"{name}_colorant")[0]]
        tags[f"{name[0]}XYZ".encode()] = b"XYZ " + struct.pack(">4x3i", *colorant)
        tags[f"{name[0]}TRC".encode()] = curve
    table, body = b"", b""
    for name, content in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(content))
        body += content
    rest = srgb.tobytes()[4:16] + space + srgb.tobytes()[20:128] + struct.pack(">I", len(tags)) + table + body
    return struct.pack(">I", 4 + len(rest)) + rest


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.heic", "a.jpg", "a.png", "a.tif", "deep.tif", "a.webp"])
def test_a_photo_is_turned_upright_once(tmp_path, name, orientation):
    path, shown = tmp_path / name, QUARTERS.copy()
    shown.info["exif"] = exif(orientation)
    if name == "a.heic":
        pillow_heif.from_bytes("RGB", QUARTERS.size, QUARTERS.tobytes()).save(path, exif=exif(orientation))
    elif name == "deep.tif":
        tifffile.imwrite(path, np.asarray(QUARTERS) / 255, photometric="rgb", extratags=[(274, "H", 1, orientation)])
    else:
        QUARTERS.save(path, exif=exif(orientation))
    assert error(path, ImageOps.exif_transpose(shown)) < 5
    size, turn = stored_layout(path)
    assert read_photo(path).size == (size[::-1] if turn > 4 else size)


def test_heic_of_tiles_or_ten_bits_is_read_whole(tmp_path):
    large = QUARTERS.resize((192, 128), Image.Resampling.NEAREST)
    pillow_heif.from_pillow(large).save(tmp_path / "tiles", tile_size=64)
    assert b"grid" in (tmp_path / "tiles").read_bytes() and error(tmp_path / "tiles", large) < 3
    pillow_heif.from_bytes("RGB;16", (64, 48), (COLOR_RAMP * 65535).astype("<u2").tobytes()).save(tmp_path / "a.hif")
    assert error(tmp_path / "a.hif", 255 * COLOR_RAMP) < 3


@pytest.mark.parametrize(
    ("primaries", "transfer", "stored", "shown"),
    [(12, 13, (187, 105, 62), (200, 100, 50)), (9, 18, (97,) * 3, (101,) * 3), (9, 16, (97,) * 3, (101,) * 3)],
)
def test_wide_and_hdr_heic_is_brought_to_srgb(tmp_path, primaries, transfer, stored, shown):
    """In both kinds of HDR a signal of 38% is a grey card, at 26 nits where white is 203."""
    codes = {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 6}
    pillow_heif.from_pillow(Image.new("RGB", (64, 64), stored)).save(tmp_path / "a.heic", full_range_flag=1, **codes)
    assert error(tmp_path / "a.heic", np.full((64, 64, 3), shown)) < 2


@pytest.mark.parametrize(
    ("mode", "name"),
    [("L", "a.jpg"), ("LA", "a.png"), ("P", "a.png"), ("RGBA", "a.png"), ("RGB", "a.heic"), ("L", "a.tif")],
)
def test_a_colour_profile_is_heeded(tmp_path, mode, name):
    picture = Image.new("L", (64, 64), 128).convert(mode)
    picture = pillow_heif.from_pillow(picture) if name == "a.heic" else picture
    picture.save(tmp_path / name, icc_profile=linear_profile(b"GRAY" if mode[0] == "L" else b"RGB "))
    assert error(tmp_path / name, np.full((64, 64), 188)) < 2


def test_lab_is_converted(tmp_path):
    spaces = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    ImageCms.profileToProfile(QUARTERS, *spaces, outputMode="LAB").save(tmp_path / "a.tif")
    assert error(tmp_path / "a.tif", QUARTERS) < 3


@pytest.mark.parametrize("profile", [b"rubbish" * 40, linear_profile(b"RGB ")[:200], linear_profile(b"GRAY")], ids=len)
def test_a_bad_profile_or_bad_exif_counts_for_nothing(tmp_path, profile):
    QUARTERS.save(tmp_path / "a.jpg", icc_profile=profile, exif=b"Exif\0\0rubbish!")
    assert error(tmp_path / "a.jpg", QUARTERS) < 3


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 2}], ids=str)
def test_a_jpeg_may_lack_its_end_marker_but_none_of_its_picture(tmp_path, options):
    file, path = io.BytesIO(), tmp_path / "a.jpg"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 48, 3), np.uint8)).save(file, "JPEG", **options)
    data = file.getvalue()
    for ending in (b"", b"\xff", bytes(50), b"\xff\xd9 and a trailer"):
        path.write_bytes(data[:-2] + ending)
        assert error(path, Image.open(file)) == 0
    markers = [place for place in range(len(data) - 2) if data[place] == 0xFF and data[place + 1]]
    for length in (*range(1, len(data) - 4, 23), *markers):
        path.write_bytes(data[:length])
        with pytest.raises(SynthrenderError, match="cannot read the picture"):
            read_photo(path)


def save_deep(path, samples):
    if path.suffix == ".tif":
        tifffile.imwrite(path, samples, photometric="rgb" if samples.ndim == 3 else "minisblack", compression="lzw")
    elif path.suffix == ".ppm":
        path.write_bytes(b"P%d 64 48 65535\n" % (3 + samples.ndim) + samples.astype(">u2").tobytes())
    else:
        imagecodecs.imwrite(path, np.ascontiguousarray(samples))


@pytest.mark.parametrize("ramp", [RAMP, COLOR_RAMP], ids=["grey", "rgb"])
@pytest.mark.parametrize("suffix", [".png", ".tif", ".ppm", ".jp2"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_a_cameras_bits_in_a_16_bit_file_run_from_black_to_white(tmp_path, ramp, suffix, bits):
    save_deep(path := tmp_path / f"a{suffix}", (ramp * (2**bits - 1)).round().astype(np.uint16))
    assert error(path, 255 * ramp) < 0.5


@pytest.mark.parametrize("ramp", [RAMP, COLOR_RAMP], ids=["grey", "rgb"])
@pytest.mark.parametrize(
    ("kind", "black", "white"),
    [
        *[("i1", -128, 127), ("i2", -32768, 32767), ("i2", -2048, 2047), ("i2", 0, 32767), ("i2", -3, 4095)],
        *[("i4", 0, 4095), ("i4", 0, 2**31 - 1), ("u4", 0, 2**32 - 1), (">u2", 0, 4095)],
        *[("f2", 0, 1), ("f4", 0, 1), ("f8", 0, 1), ("f4", -1, 1), ("f4", 0, 255), ("f4", 0, 4095)],
    ],
)
def test_signed_wide_and_float_frames_run_from_black_to_white(tmp_path, ramp, kind, black, white):
    save_deep(tmp_path / "a.tif", (black + ramp * (white - black)).astype(kind))
    assert error(tmp_path / "a.tif", 255 * ramp) < 1


def test_a_dark_picture_stays_as_dark_as_its_file_allows(tmp_path):
    path, dark = tmp_path / "a.tif", (RAMP * 12).round()
    for samples, options, shown in [
        ((RAMP * 17_000).astype("u2"), {}, RAMP * 66),
        ((RAMP * 5000).astype("u2"), {}, RAMP * 78),
        ((dark * 257).astype("u2"), {}, dark),
        ((RAMP * 3000).astype("u2"), {"iccprofile": b"of an editor"}, dark),
        ((RAMP * 200).astype("u2"), {"extratags": [(281, "H", 1, 4095)]}, dark),
        ((dark / 255).astype("f4"), {}, dark),
    ]:
        tifffile.imwrite(path, samples, **options)
        assert error(path, shown) < 0.6, options


def test_deep_tiffs_may_be_planar_inverted_transparent_or_hold_nan(tmp_path):
    path, deep = tmp_path / "a.tif", (COLOR_RAMP * 4095).astype("u2")
    tifffile.imwrite(path, deep.transpose(2, 0, 1), photometric="rgb", planarconfig="separate")
    assert error(path, 255 * COLOR_RAMP) < 0.5
    tifffile.imwrite(path, deep[..., 0], photometric="miniswhite")
    assert error(path, 255 - 255 * RAMP) < 0.5
    tifffile.imwrite(path, np.dstack([deep, np.uint16(RAMP > 0.5) * 65535]), photometric="rgb")
    assert error(path, np.where(RAMP[..., None] > 0.5, 255 * COLOR_RAMP, 128)) < 0.5
    tifffile.imwrite(path, np.where(RAMP < 0.1, np.nan, np.where(RAMP > 0.9, np.inf, RAMP)))
    assert error(path, np.where(RAMP < 0.1, 0, np.where(RAMP > 0.9, 255, 255 * RAMP))) < 0.5


def test_no_thumbnail_or_first_page_stands_in_for_the_picture(tmp_path):
    path, pixels = tmp_path / "a.tif", np.asarray(QUARTERS)
    with tifffile.TiffWriter(path) as file:
        file.write(pixels[::4, ::4], subfiletype=1)
        file.write(pixels)
    assert error(path, QUARTERS) == 0
    tifffile.imwrite(path, pixels[::4, ::4], subfiletype=1)
    with pytest.raises(SynthrenderError, match="raw file"):
        read_photo(path)
    QUARTERS.save(path, save_all=True, append_images=[QUARTERS])
    with pytest.raises(SynthrenderError, match="several frames"):
        read_photo(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(SynthrenderError, match="cut off"):
        read_photo(path)


@pytest.mark.parametrize("name", ["a.heic", "a.png", "a.tif", "a.jp2", "a.ppm", "a.webp"])
def test_a_cut_file_is_refused_by_name(tmp_path, name):
    path = tmp_path / name
    if name in ("a.heic", "a.webp"):
        (pillow_heif.from_pillow(QUARTERS) if name == "a.heic" else QUARTERS).save(path)
    else:
        save_deep(path, (COLOR_RAMP * 4095).astype("u2"))
    data = path.read_bytes()
    for length in (0, 5, 20, 100, len(data) // 2, len(data) - 30):
        path.write_bytes(data[:length])
        with pytest.raises(SynthrenderError, match=name):
            read_photo(path)
