"""A dataset's manifest: what it is, and how many samples are planned."""

import hashlib
import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from synthrender.dataset.files import publish
from synthrender.errors import SynthrenderError

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_BUILT_IN = {2756051229: "quadruped", 1335157847: "human"}
"""By the checksum of their landmarks' names."""


def unstated_kind(landmark_names: list[str]) -> str:
    """A dataset that does not state its kind has exactly a built-in set of landmarks, or a model's."""
    return _BUILT_IN.get(zlib.crc32(" ".join(landmark_names).encode()), "model")


@dataclass(frozen=True)
class Manifest:
    recipe: str
    settings: dict[str, Any]
    seed: int
    split: str
    size: list[int]
    quality: str
    layers: list[str]
    sources: dict[str, str]
    """What samples are made from: synthrender's version, each generator's revision, and digests of users' files."""
    engine: str
    count: int
    shard_size: int
    landmark_names: list[str]
    edges: list[list[int]]
    flip: list[int]
    joint_names: list[str]
    joint_parents: list[int]
    pairs: list[list[str]] = field(default_factory=list)
    """The left and right landmarks that the recipe stated, whatever their spelling."""
    kind: str = "model"
    """That of the skeleton."""
    part_names: list[str] = field(default_factory=list)
    """What each value of the layer `parts` stands for, if it is there."""
    format_version: int = FORMAT_VERSION

    @property
    def fingerprint(self) -> str:
        identity = [self.recipe, self.settings, self.sources]
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()

    def write(self, folder: Path, replace: bool) -> None:
        publish(folder / MANIFEST, json.dumps(asdict(self), indent=1).encode(), replace)

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        if not path.is_file():
            cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
            raise SynthrenderError(f"{folder} is not a synthrender dataset: {cause}")
        try:
            fields = json.loads(path.read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise SynthrenderError(
                    f"{folder} has format {fields['format_version']}; upgrade synthrender to read it"
                )
            return cls(**{"kind": unstated_kind(fields["landmark_names"])} | fields)
        except OSError as error:
            raise SynthrenderError(f"cannot read {path}: {error.strerror}") from None
        except (ValueError, KeyError, TypeError):
            raise SynthrenderError(f"{path} is damaged, or belongs to another program") from None
