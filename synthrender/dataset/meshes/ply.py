"""Binary PLY: one mesh in the world's frame, with sRGB colours at its vertices."""

from pathlib import Path

import numpy as np

from synthrender.dataset.meshes.gathering import NamedSubject
from synthrender.dataset.meshes.tints import baked
from synthrender.scene.colors import to_bytes, to_srgb
from synthrender.scene.parts import merge

_VERTEX = np.dtype([("place", "<f4", 3), ("color", "u1", 3), ("part", "<i4")])
_FACE = np.dtype([("corners", "u1"), ("vertices", "<i4", 3)])


def ply_files(subjects: list[NamedSubject], path: Path) -> dict[Path, bytes]:
    parts = [each for subject in subjects for each in subject.meshes]
    mesh = merge([baked(each.mesh) for each in parts])
    vertices, faces = np.empty(len(mesh.vertices), _VERTEX), np.empty(len(mesh.faces), _FACE)
    vertices["place"], vertices["color"] = mesh.vertices, to_bytes(to_srgb(mesh.colors))
    vertices["part"] = np.repeat(np.arange(len(parts)), [len(each.mesh.vertices) for each in parts])
    faces["corners"], faces["vertices"] = 3, mesh.faces
    header = [
        "ply",
        "format binary_little_endian 1.0",
        "comment metres, z up",
        *(f"comment part {number} {each.name}" for number, each in enumerate(parts)),
        f"element vertex {len(vertices)}",
        *(f"property float {axis}" for axis in "xyz"),
        *(f"property uchar {channel}" for channel in ("red", "green", "blue")),
        "property int part",
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return {path: "\n".join(header).encode() + vertices.tobytes() + faces.tobytes()}
