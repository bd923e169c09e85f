"""Wavefront OBJ with y up and sRGB colours at its vertices. Textures go beside it, with an MTL file that names them."""

import os
import re
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from synthrender.dataset.meshes.gathering import Y_UP, NamedSubject
from synthrender.dataset.meshes.tints import baked, png, with_gain_in_texture
from synthrender.geometry.vectors import Array
from synthrender.scene.colors import to_srgb
from synthrender.scene.parts import Mesh


def obj_files(subjects: list[NamedSubject], path: Path) -> dict[Path, bytes]:
    # Most readers show either the texture or the vertices' colours, and the skin's tell more.
    meshes = {
        each.name: baked(each.mesh) if each.is_skin else each.mesh for subject in subjects for each in subject.meshes
    }
    stem, files = _plain_stem(path), {}
    blocks, materials, vertices, places = [], [], 1, 1
    # A material holds until the next, so the meshes that have none come first.
    for name, mesh in sorted(meshes.items(), key=lambda item: item[1].uv is not None):
        mesh = _repeating(with_gain_in_texture(mesh, mesh.colors.max(axis=0)))
        points = np.hstack([mesh.vertices @ Y_UP.T, to_srgb(mesh.colors)])
        blocks += [f"o {name}\n", _lines("v %.7f %.7f %.7f %.4f %.4f %.4f", points), f"s {int(mesh.smooth)}\n"]
        if mesh.uv is None or mesh.material.texture is None:
            blocks.append(_lines("f %d %d %d", mesh.faces + vertices))
        else:
            uv, numbers = np.unique(mesh.uv.reshape(-1, 2).astype(float).round(6), axis=0, return_inverse=True)
            corners = np.stack([mesh.faces + vertices, numbers.reshape(-1, 3) + places], axis=-1)
            blocks += [_lines("vt %.6f %.6f", uv), f"usemtl {name}\n", _lines("f %d/%d %d/%d %d/%d", corners)]
            picture = path.with_name(f"{stem}_{name}.png")
            materials.append(f"newmtl {name}\nKd 1 1 1\nKs 0 0 0\nmap_Kd {picture.name}\n")
            files[picture] = png(mesh.material.texture)
            places += len(uv)
        vertices += len(points)
    if materials:
        files[path.with_name(f"{stem}.mtl")] = "\n".join(materials).encode()
        blocks.insert(0, f"mtllib {stem}.mtl\n")
    return files | {path: "".join(["# metres, y up\n", *blocks]).encode()}


def _plain_stem(path: Path) -> str:
    """The format has neither quotes nor an encoding. A checksum keeps apart the names that would become alike."""
    stem = re.sub(r"^-|[^\w.-]", "_", path.stem, flags=re.ASCII)
    return stem if f"{stem}.obj" == path.name else f"{stem}_{zlib.crc32(os.fsencode(path.name)):08x}"


def _repeating(mesh: Mesh) -> Mesh:
    """Readers only repeat a texture, so any other way of going on beyond its edges is painted into it."""
    if mesh.uv is None or mesh.material.texture is None:
        return mesh
    texture, uv = mesh.material.texture, mesh.uv.astype(float)
    for axis, wrap in enumerate(mesh.material.wrap):
        along, size, margins = uv[..., axis], texture.shape[1 - axis], [(0, 0)] * 3
        if wrap == "repeat" or 0.5 / size <= along.min() <= along.max() <= 1 - 0.5 / size:
            continue
        if wrap == "mirror":
            before, after = 0, size
        else:
            along = along.clip(-1, 2)
            before, after = (int(max(beyond, 0) * size) + 2 for beyond in (-along.min(), along.max() - 1))
        # Rows run downwards, and v upwards.
        margins[1 - axis] = (after, before) if axis else (before, after)
        texture = np.pad(texture, margins, "symmetric") if wrap == "mirror" else np.pad(texture, margins, "edge")
        uv[..., axis] = (along * size + before) / (before + size + after)
    return replace(mesh, uv=uv, material=replace(mesh.material, texture=texture))


def _lines(pattern: str, rows: Array) -> str:
    return f"{pattern}\n" * len(rows) % tuple(rows.ravel().tolist())
