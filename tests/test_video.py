"""Video is read as a player shows it. These need the `train` extra."""

from fractions import Fraction

import av
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from test_photo_formats import COLOR_RAMP, QUARTERS, RAMP

from synthrender import SynthrenderError
from synthrender.pictures.recorder import Recorder
from synthrender.train.footage import footage_in, of_one_size


def write(path, frames, codec="libx264", prepare=None, options=None, **settings):
    frames = [av.VideoFrame.from_image(each) if isinstance(each, Image.Image) else each for each in frames]
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as container:
        stream = container.add_stream(codec, 25, options or {})
        for name, value in {"width": frames[0].width, "height": frames[0].height, **settings}.items():
            setattr(stream.codec_context, name, value)
        if prepare:
            prepare(stream)
        for frame in (*frames, None):
            container.mux(stream.encode(frame))
    return path


def play(path):
    with footage_in(path) as video:
        return [np.asarray(picture, float) for picture, _ in of_one_size(video, path)], video.damage


def assert_shows(path, *pictures, within=5):
    frames, damage = play(path)
    assert len(frames) == len(pictures) and not damage
    for frame, picture in zip(frames, map(np.atleast_3d, pictures)):
        assert frame.shape[:2] == picture.shape[:2] and abs(frame - picture).mean() < within


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_frame_is_stretched_then_turned_and_mirrored(tmp_path, degrees, mirrored):
    write(
        tmp_path / "a.mov",
        [QUARTERS],
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
        sample_aspect_ratio=Fraction(3, 2),
    )
    shown = QUARTERS.resize((144, 64)).rotate(degrees, expand=True)
    assert_shows(tmp_path / "a.mov", ImageOps.mirror(shown) if mirrored else shown)


def test_the_codecs_crop_and_the_containers_are_heeded(tmp_path):
    write(tmp_path / "a.mp4", [QUARTERS], options={"x264-params": "crop-rect=10,6,0,0"})
    assert_shows(tmp_path / "a.mp4", QUARTERS.crop((10, 6, 96, 64)))
    data = write(tmp_path / "a.mkv", [QUARTERS], "ffv1", color_range=1, colorspace=6).read_bytes()
    # PixelCropLeft and PixelCropBottom take the place of all that follows PixelHeight in the Video element.
    width = data.index(b"\xb0\x81\x60\xba\x81\x40")
    start, end = width + 6, width + (data[width - 1] & 127)
    spare = end - start - 7
    crop = b"\x54\xaa\x81\x08\x54\xcc" + bytes([128 + spare]) + (20).to_bytes(spare)
    (tmp_path / "a.mkv").write_bytes(data[:start] + crop + data[end:])
    assert_shows(tmp_path / "a.mkv", QUARTERS.crop((20, 0, 96, 56)))


@pytest.mark.parametrize(("matrix", "red", "blue"), [(1, 0.2126, 0.0722), (6, 0.299, 0.114), (9, 0.2627, 0.0593)])
@pytest.mark.parametrize("full", [False, True])
def test_the_stated_matrix_and_range_are_used(tmp_path, matrix, red, blue, full):
    r, g, b = np.moveaxis(np.asarray(QUARTERS) / 255, -1, 0)
    y = red * r + (1 - red - blue) * g + blue * b
    black, span, swing = (0, 255, 255) if full else (16, 219, 224)
    planes = [black + span * y, 128 + swing * (b - y) / (2 - 2 * blue), 128 + swing * (r - y) / (2 - 2 * red)]
    frame = av.VideoFrame.from_ndarray(np.round(planes).astype(np.uint8), "yuv444p")
    frame.colorspace, frame.color_range = matrix, 1 + full
    write(tmp_path / "a.mkv", [frame], "ffv1", pix_fmt="yuv444p", colorspace=matrix, color_range=1 + full)
    assert_shows(tmp_path / "a.mkv", QUARTERS, within=1)


def test_a_phones_hdr_is_brought_to_srgb(tmp_path):
    frame = av.VideoFrame.from_image(Image.new("RGB", (32, 32), (191,) * 3))
    write(tmp_path / "a.mov", [frame], color_trc=18, color_primaries=9)
    assert_shows(tmp_path / "a.mov", np.full((32, 32), 231), within=4)


def test_the_overlay_states_its_colours(tmp_path):
    recorder = Recorder(tmp_path / "a.mp4", Fraction(25))
    recorder.add(QUARTERS, 0)
    recorder.close()
    assert_shows(tmp_path / "a.mp4", QUARTERS)
    with av.open(str(tmp_path / "a.mp4")) as container:
        assert next(container.decode(video=0)).colorspace == 6


@pytest.mark.parametrize(
    ("name", "layout", "white"),
    [
        *[("a.mkv", "gray16le", white) for white in (1023, 4095, 65535)],
        *[("a.nut", "rgb48le", 4095), ("a.nut", "gbrpf32le", 255), ("a.tif", "gray16le", 4095)],
    ],
)
def test_deep_frames_share_one_white(tmp_path, name, layout, white):
    ramp = COLOR_RAMP if "gray" not in layout else RAMP
    stored = [(ramp * white * light).astype("f4" if "f32" in layout else "u2", order="C") for light in (0.05, 1, 0.2)]
    if name == "a.tif":
        tifffile.imwrite(tmp_path / name, np.stack(stored), photometric="minisblack")
    else:
        frames = [av.VideoFrame.from_ndarray(samples, layout) for samples in stored]
        codec = "rawvideo" if "rgb" in layout else "ffv1"
        write(tmp_path / name, frames, codec, options={"strict": "-2", "level": "4"}, pix_fmt=layout)
    assert_shows(tmp_path / name, *(255 * ramp * light for light in (0.05, 1, 0.2)), within=1)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP", "TIFF"])
def test_an_animation_plays_whole(tmp_path, kind):
    pictures = [QUARTERS, ImageOps.mirror(QUARTERS), ImageOps.flip(QUARTERS)]
    pictures[0].save(tmp_path / "a", kind, save_all=True, append_images=pictures[1:], duration=[100, 300, 100])
    assert_shows(tmp_path / "a", *pictures)
    with footage_in(tmp_path / "a") as video:
        assert [time for _, time in video] == pytest.approx([0, 0.04, 0.08] if kind == "TIFF" else [0, 0.1, 0.4])


def test_content_tells_a_photo_from_a_video(tmp_path):
    for kind in ("JPEG", "PNG", "JPEG2000", "PPM", "WEBP", "TIFF", "PCX", "ICO"):
        for name in ("photo", "photo.mp4", "photo%d.dat"):
            QUARTERS.save(tmp_path / name, kind)
            assert footage_in(tmp_path / name) is None, (kind, name)
    assert_shows(write(tmp_path / "a.mov", [QUARTERS] * 2).rename(tmp_path / "a.png"), *[QUARTERS] * 2)
    QUARTERS.save(tmp_path / "a.jpg")
    (tmp_path / "camera").write_bytes((tmp_path / "a.jpg").read_bytes() * 30)
    assert_shows(tmp_path / "camera", *[QUARTERS] * 30)


def test_cover_art_is_no_video(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        cover = container.add_stream("png", width=96, height=64, pix_fmt="rgb24")
        cover.disposition = av.stream.Disposition.attached_pic
        sound = container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*cover.encode(av.VideoFrame.from_image(QUARTERS)), *sound.encode(silence), *sound.encode()])
    with pytest.raises(SynthrenderError, match="neither a photo nor a video"):
        play(tmp_path / "a.mp4")


def test_a_change_of_size_is_fitted_and_named(tmp_path):
    parts = [write(tmp_path / "a.h264", [each]).read_bytes() for each in (QUARTERS, QUARTERS.resize((32, 32)))]
    (tmp_path / "a.h264").write_bytes(b"".join(parts))
    with pytest.warns(UserWarning, match="from 96x64 to 32x32"):
        assert_shows(tmp_path / "a.h264", QUARTERS, ImageOps.pad(QUARTERS.resize((64, 64)), (96, 64)), within=9)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".flv"])
def test_damage_is_named_and_the_rest_is_read(tmp_path, suffix):
    noise = np.random.default_rng(0).integers(0, 256, (60, 32, 32, 3), np.uint8)
    path = write(tmp_path / f"a{suffix}", map(Image.fromarray, noise), gop_size=5)
    data, third = path.read_bytes(), path.stat().st_size // 3
    frames, damage = play(path)
    assert (len(frames), damage) == (60, None)
    for broken in (data[: 2 * third], data[:third] + bytes(third // 2) + data[third + third // 2 :]):
        path.write_bytes(broken)
        frames, damage = play(path)
        assert 30 < len(frames) < 60 and "damaged" in damage
