"""Unpack the HDRIs of npm's @pmndrs/assets 1.7.0 into assets/skies.

npm pack @pmndrs/assets@1.7.0 && python assets/bake_skies.py pmndrs-assets-1.7.0.tgz

Their lossy compression leaves a few negative pixels. The loader clamps those, as it does in any HDRI.
"""

import base64
import sys
import tarfile
from pathlib import Path

import bpy
import numpy as np

from synthrender.blender.pictures import Canvas, read_linear

_LOW_SUN = np.array([1.5, 1.25, 1])


def mend_sun(path):
    """In two of the files, red and green overflowed to 0 around the sun, which would light everything blue."""
    pixels = read_linear(path)
    lost = (pixels[..., 0] < 1e-3) & (pixels[..., 2] > 1)
    if pixels[lost].sum() < 1000:
        return
    rows, columns = np.nonzero(lost & (pixels[..., 2] > 100))
    block = np.s_[rows.min() // 8 * 8 : rows.max() // 8 * 8 + 8, columns.min() // 8 * 8 : columns.max() // 8 * 8 + 8]
    pixels[block] = pixels[block][..., 2:].clip(5) * _LOW_SUN
    canvas = Canvas(bpy.data.node_groups.new("sky", "ShaderNodeTree").nodes.new("ShaderNodeTexImage"), linear=True)
    canvas.show(pixels)
    settings = bpy.context.scene.render.image_settings
    settings.file_format, settings.color_mode, settings.color_depth, settings.exr_codec = "OPEN_EXR", "RGB", "16", "PIZ"
    canvas.image.save_render(str(path))


def bake(package):
    folder = Path(__file__).resolve().parent / "skies"
    folder.mkdir(exist_ok=True)
    with tarfile.open(package) as archive:
        for member in archive:
            if member.name.endswith(".exr.js") and "/hdri/" in member.name:
                path = folder / Path(member.name).stem
                path.write_bytes(
                    base64.b64decode(archive.extractfile(member).read().split(b"base64,")[1].split(b"'")[0])
                )
                mend_sun(path)


if __name__ == "__main__":
    bake(sys.argv[1])
