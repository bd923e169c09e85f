"""Writes one HDF5 shard, and checks one."""

import hashlib
import io
import json
import os
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from synthrender.dataset.files import publish
from synthrender.dataset.manifest import MANIFEST, Manifest, unstated_kind
from synthrender.dataset.opening import open_shard
from synthrender.dataset.spans import shard_name
from synthrender.errors import SynthrenderError
from synthrender.limits import LAYERS, PIXEL_BYTES

SHARED = "faces"
"""The one dataset that is the same for all samples, and so has no row for each."""
_LARGE = ("images", "vertices", *PIXEL_BYTES)
_UNDEFINED = ("surface", "flow")
"""These read as NaN wherever nothing was written."""
_TEXTS = ("params", "bodies")
_SEAL_BYTES = 512
"""HDF5's own checksums cover data but not attributes, so the user block holds the whole file's length and digest."""
_ROWS_PER_CHUNK = 8


class ShardWriter:
    """Collects consecutive samples in memory."""

    def __init__(self, manifest: Manifest, versions: dict[str, str]) -> None:
        self._buffer = io.BytesIO()
        self._file = h5py.File(self._buffer, "w", userblock_size=_SEAL_BYTES)
        self.rows: list[dict[str, Any]] = []
        self._file.attrs.update(
            format_version=manifest.format_version,
            landmark_names=np.array(manifest.landmark_names, h5py.string_dtype()),
            edges=np.reshape(manifest.edges, (-1, 2)).astype(np.int64),
            flip=manifest.flip,
            pairs=json.dumps(manifest.pairs),
            kind=manifest.kind,
            joint_names=np.array(manifest.joint_names, h5py.string_dtype()),
            joint_parents=np.array(manifest.joint_parents, np.int64),
            part_names=np.array(manifest.part_names, h5py.string_dtype()),
            recipe=manifest.recipe,
            settings=json.dumps(manifest.settings),
            seed=manifest.seed,
            split=manifest.split,
            engine=manifest.engine,
            quality=manifest.quality,
            fingerprint=manifest.fingerprint,
            versions=json.dumps(versions),
        )

    def add(self, sample: dict[str, Any]) -> None:
        # A recipe without subjects has no landmarks or vertices, and HDF5 no empty chunks.
        large = [name for name in _LARGE if name in sample and sample[name].size]
        for name in large:
            self._append(name, sample[name])
        if SHARED in sample and not self.rows:
            self._file.create_dataset(SHARED, data=sample[SHARED], fletcher32=bool(sample[SHARED].size))
        self.rows.append({name: value for name, value in sample.items() if name not in (*large, SHARED)})

    def _append(self, name: str, values: NDArray[Any]) -> None:
        if name not in self._file:
            shape, fill = values.shape, np.nan if name in _UNDEFINED else None
            layout = {"maxshape": (None, *shape), "chunks": (1, *shape), "fletcher32": True, "fillvalue": fill}
            # Grainy pictures and vertices barely shrink, and unpacking them would slow every read several times.
            packing = {"compression": "gzip", "compression_opts": 1, "shuffle": True} if name in PIXEL_BYTES else {}
            self._file.create_dataset(name, (0, *shape), values.dtype, **layout, **packing)
        self._file[name].resize(len(self.rows) + 1, axis=0)
        if name not in _UNDEFINED or not np.isnan(values).all():
            self._file[name][-1] = values

    def save(self, folder: Path) -> None:
        for name in self.rows[0]:
            values = [row[name] for row in self.rows]
            # Text of variable length cannot carry a checksum.
            column = np.array(values, "S" if name in _TEXTS else None)
            layout = {"chunks": (min(len(column), _ROWS_PER_CHUNK), *column.shape[1:]), "fletcher32": True}
            packing = "gzip" if name in _TEXTS else None
            self._file.create_dataset(name, data=column, compression=packing, **layout if column.size else {})
        self._file.close()
        content = self._buffer.getbuffer()
        content[:_SEAL_BYTES] = _seal(len(content), hashlib.sha256(content[_SEAL_BYTES:]).hexdigest())
        publish(folder / shard_name(range(self.rows[0]["index"], self.rows[-1]["index"] + 1)), content)


def _seal(length: int, digest: str) -> bytes:
    return f"synthrender shard {length} {digest}\n".encode().ljust(_SEAL_BYTES, b"\0")


def length_fault(path: Path) -> str | None:
    """The quick check: is the file as long as when it was written?"""
    try:
        with path.open("rb", buffering=0) as file:
            words, length = file.read(_SEAL_BYTES).split(), os.fstat(file.fileno()).st_size
    except OSError as error:
        return f"cannot be read ({error.strerror})"
    if length < _SEAL_BYTES:
        return "is cut off"
    if len(words) < 4 or words[0] != b"synthrender" or not words[2].isdigit():
        return "is damaged"
    return None if int(words[2]) == length else "is cut off" if int(words[2]) > length else "is damaged"


def content_fault(path: Path, span: range, manifest: Manifest) -> str | None:
    """The full check: is every byte as written, and is it this dataset's shard for this span?"""
    if fault := length_fault(path):
        return fault
    with path.open("rb") as file:
        seal = file.read(_SEAL_BYTES)
        if seal != _seal(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest()):
            return "is damaged"
    with open_shard(path) as shard:
        return identity_fault(shard, span, manifest)


def identity_fault(shard: h5py.File, span: range, manifest: Manifest) -> str | None:
    names = ("fingerprint", "seed", "split", "engine", "quality")
    if any(shard.attrs[name] != getattr(manifest, name) for name in names) or (
        list(shard["images"].shape[2:0:-1]) != manifest.size
    ):
        return "belongs to another dataset"
    if len(shard["index"]) != len(span) or shard["index"][0] != span.start:
        return "holds other samples than its name says"
    _require_unedited(shard, manifest)
    return None


def _require_unedited(shard: h5py.File, manifest: Manifest) -> None:
    """The shard is this dataset's, so where the two disagree it is the manifest that is wrong."""
    names = ("landmark_names", "edges", "flip", "joint_names", "joint_parents")
    stored = {name: shard.attrs[name].tolist() for name in names}
    stored["pairs"] = json.loads(shard.attrs.get("pairs", "[]"))
    stored["part_names"] = list(shard.attrs.get("part_names", ()))
    stored["kind"] = shard.attrs.get("kind") or unstated_kind(stored["landmark_names"])
    stored["layers"] = [layer for layer, column in LAYERS.items() if column in shard]
    for name, value in stored.items():
        if getattr(manifest, name) != value:
            raise SynthrenderError(f"{MANIFEST} has been edited: the shards' {name} are {json.dumps(value)}")
