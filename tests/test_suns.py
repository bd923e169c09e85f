"""An HDRI gives all its light, however small and bright its sun."""

import struct
import subprocess
import sys

import imagecodecs
import numpy as np
import pytest

import synthrender
from synthrender import kit
from synthrender.blender.suns import BRIGHTEST, with_suns_spread
from synthrender.scene.colors import to_linear


def sunny(width, sun, row=0.25):
    sky = np.full((width // 2, width, 3), 0.3, np.float32)
    sky[int(row * width / 2), 1] = sun
    return sky


def on_the_ground(sky):
    angle = (np.arange(len(sky)) + 0.5) / len(sky) * np.pi
    return np.average(sky.mean(axis=(1, 2)), weights=np.sin(angle) * np.cos(angle).clip(0))


@pytest.mark.parametrize(("row", "strength"), [(0, 1), (0.25, 1), (0.25, 20)])
def test_a_sun_is_spread_under_the_limit_and_keeps_its_light(row, strength):
    sky = sunny(1024, 5e6, row)
    spread = with_suns_spread(sky, strength)
    assert spread.max() * strength <= BRIGHTEST
    assert on_the_ground(spread) == pytest.approx(on_the_ground(sky), rel=0.03)
    assert np.unravel_index(spread[..., 0].argmax(), (512, 1024)) == (int(row * 512), 1)


def test_a_sky_that_needs_no_change_gets_none():
    for sky in (sunny(512, 20), np.zeros((2, 4, 3)), np.full((2, 4, 3), 1e4)):
        assert with_suns_spread(sky, 1) is sky


@pytest.mark.parametrize("engine", ["cycles", pytest.param("eevee", marks=pytest.mark.slow)])
def test_the_ground_gets_all_the_light(tmp_path, engine):
    (tmp_path / "large.hdr").write_bytes(imagecodecs.rgbe_encode(large := sunny(2560, 2.0**22), header=True))
    skies = [
        kit.Sky(tmp_path / "large.hdr", 33, 0.5 / on_the_ground(large)),
        kit.Sky(sunny(512, 3e5), 100, 0.5 / on_the_ground(sunny(512, 3e5))),
        kit.Sky(np.full((4, 8, 3), 1e6), 0, 0.5e-6),
    ]

    @kit.recipe(kit.DOG_OPTIONS, size=16)
    def floor(draw):
        camera, ground = kit.Camera.looking_at((0, -1, 3), (0, 0, 0), 20, draw.size), kit.box((0, 0, -1), (4, 4, 2))
        dog = kit.dog(draw).moved((0, 0, -5))
        return kit.Scene([dog], camera, skies[draw.index], props=[ground], film=kit.Film(metering=0))

    for sample in synthrender.render(floor, tmp_path / "set", count=3, engine=engine, workers=1):
        assert to_linear(sample.image / 255).mean() == pytest.approx(0.5, rel=0.1), sample.index


def write_exr(path, grey):
    """Uncompressed half floats. Blender's own writer would not keep an infinity."""
    height, width = grey.shape
    window = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name + struct.pack("<xi4x2i", 1, 1, 1) for name in (b"B", b"G", b"R")) + bytes(1)
    attributes = {"channels chlist": channels, "compression compression": bytes(1), "lineOrder lineOrder": bytes(1)}
    data = b"v/1\x01\2\0\0\0"
    for name, value in {**attributes, "dataWindow box2i": window, "displayWindow box2i": window}.items():
        data += name.replace(" ", "\0").encode() + struct.pack("<xi", len(value)) + value
    rows = [struct.pack("<2i", y, 6 * width) + 3 * row.astype("<f2").tobytes() for y, row in enumerate(grey)]
    offsets = len(data) + 1 + 8 * height + len(rows[0]) * np.arange(height)
    path.write_bytes(data + bytes(1) + offsets.astype("<u8").tobytes() + b"".join(rows))


def test_an_overflowed_sun_is_as_bright_as_a_half_float_also_when_shrunk(tmp_path):
    sky = np.ones((32, 64))
    sky[20, 20], sky[5, 5] = np.inf, np.nan
    write_exr(tmp_path / "a.exr", sky)
    code = """import os; from synthrender.blender.pictures import read_linear
print(*(read_linear(os.path.abspath("a.exr"), widest).mean() for widest in (64, 24)), flush=True); os._exit(0)"""
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    assert list(map(float, said.split()[-2:])) == pytest.approx([1 + 65504 / sky.size] * 2, rel=0.01)
