"""The parts of an export, such as train and val. A hidden list of them lets a later export add another split."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

PARTS = ".synthrender-parts"


@dataclass(frozen=True)
class Layout:
    """Where one part goes, relative to the export's folder."""

    pictures: str
    files: list[str]
    labels: str | None = None
    """The folder for one text file to each picture."""

    def picture(self, index: int) -> str:
        return f"{self.pictures}/{index:09}.png"

    def label(self, index: int) -> str:
        return f"{self.labels}/{index:09}.txt"

    @property
    def prefixes(self) -> list[str]:
        """How its paths start. Every index has a leading zero, which tells a picture from a folder beside it."""
        return [*self.files, *(f"{folder}/0" for folder in (self.pictures, self.labels) if folder)]


@dataclass(frozen=True)
class Portion:
    name: str
    split: str
    origin: str
    """The split that it was rendered as: train, for samples that were set aside as val."""
    category: str
    size: list[int]
    layout: Layout


def write_parts(folder: Path, kind: Any, parts: list[Portion]) -> None:
    (folder / PARTS).write_text(json.dumps({"kind": kind, "parts": [asdict(part) for part in parts]}), "utf-8")


def lasting_parts(folder: Path, kind: Any, new: Collection[Portion]) -> tuple[list[Portion], list[Portion]]:
    """Of an earlier export of this `kind`: the parts that can stay beside the new ones, and those that cannot."""
    try:
        stored = json.loads((folder / PARTS).read_bytes())
        parts = [Portion(**part | {"layout": Layout(**part["layout"])}) for part in stored["parts"]]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return [], []
    splits, taken = {part.split for part in new}, {prefix for part in new for prefix in part.layout.prefixes}
    others = [part for part in parts if part.origin not in splits and (folder / part.layout.pictures).is_dir()]
    fitting = [part for part in others if part.split not in splits and taken.isdisjoint(part.layout.prefixes)]
    lasting = fitting if stored["kind"] == kind else []
    return lasting, [part for part in others if part not in lasting]
