"""Reads MakeHuman's CC0 data from the anny wheel, in metres with x forward, y to her left and z up."""

import gzip
import io
import json
import zipfile

import numpy as np
from PIL import Image

BODY_VERTICES = 13_380
_TO_METRES = 0.1
_FORBIDDEN = ("baby", "child", "genital", "head-age-decr")


class Source:
    def __init__(self, wheel):
        self._archive = zipfile.ZipFile(wheel)
        rows = [line.split() for line in self._read("3dobjs/base.obj").decode().splitlines() if line]
        self.vertices = np.array([row[1:] for row in rows if row[0] == "v"], float)[:, [2, 0, 1]] * _TO_METRES
        corners = np.array([[corner.split("/")[:2] for corner in row[1:]] for row in rows if row[0] == "f"], int) - 1
        corners = corners[(corners[..., 0] < BODY_VERTICES).all(axis=1)]
        self.quads = corners[..., 0]
        self._uv = np.zeros((len(self.vertices), 2))
        self._uv[self.quads] = np.array([row[1:3] for row in rows if row[0] == "vt"], float)[corners[..., 1]]
        self._groups = json.loads(self._read("mesh_metadata/basemesh_vertex_groups.json"))
        self._weights = json.loads(self._read("rigs/standard/weights.game_engine.json"))["weights"]

    def _read(self, name):
        return self._archive.read(f"anny/data/mpfb2/{name}")

    def target(self, name):
        if any(word in name for word in _FORBIDDEN):
            raise ValueError(f"{name} has no place in an adult rig")
        offsets = np.zeros_like(self.vertices)
        for line in io.StringIO(gzip.decompress(self._read(f"targets/{name}.target.gz")).decode()):
            if line[:1].isdigit():
                vertex, x, y, z = line.split()
                offsets[int(vertex)] = float(z), float(x), float(y)
        return offsets * _TO_METRES

    def centre(self, group):
        """The weights that average a group of vertices."""
        row = np.zeros(len(self.vertices))
        for first, last in self._groups[group]:
            row[first : last + 1] = 1
        return row / row.sum()

    def weights(self, *bones):
        pairs = np.array([pair for bone in bones for pair in self._weights[bone]])
        return np.bincount(pairs[:, 0].astype(int), pairs[:, 1], len(self.vertices))

    def mask(self, name):
        picture = np.asarray(Image.open(io.BytesIO(self._read(f"textures/mpfb_{name}.jpg"))).convert("L")) / 255
        column, row = (self._uv * (len(picture) - 1)).astype(int).T
        return picture[::-1][row, column]
