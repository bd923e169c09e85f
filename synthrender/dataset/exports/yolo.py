"""Ultralytics' pose layout: images/SPLIT, labels/SPLIT and data.yaml."""

from pathlib import Path
from typing import Any

import numpy as np

from synthrender.dataset.exports.parts import Layout, Portion
from synthrender.dataset.exports.source import Source
from synthrender.dataset.exports.text import write_yaml

SHARED = ["data.yaml"]


def layout(name: str, alone: bool) -> Layout:
    return Layout(f"images/{name}", [], f"labels/{name}")


def write(sources: list[Source], parts: list[Portion], folder: Path, home: Path) -> None:
    for source in sources:
        size = np.array(source.part.size)
        (folder / source.part.layout.label(0)).parent.mkdir(parents=True)
        for sample, _, instances in source.pictures(folder):
            lines = []
            for each in instances:
                box = np.concatenate([(each.box[:2] + each.box[2:] / 2) / size, each.box[2:] / size]).clip(0, 1)
                points = (f"{x:.6f} {y:.6f} {seen}" for (x, y), seen in zip(each.points / size, each.visibility))
                lines.append(" ".join(["0", *(f"{number:.6f}" for number in box), *points]) + "\n")
            (folder / source.part.layout.label(sample.index)).write_text("".join(lines), "utf-8")

    # Ultralytics insists on the keys train and val. With no `path`, it looks beside this file.
    data: dict[str, Any] = {"train": None, "val": None}
    for split in dict.fromkeys(part.split for part in parts):
        paths = [part.layout.pictures for part in parts if part.split == split]
        data[split] = paths[0] if len(paths) == 1 else paths
    names, sides = sources[0].skeleton.names, sources[0].skeleton.sides
    data["kpt_shape"] = [len(names), 3]
    # Without it, Ultralytics mirrors nothing.
    if sides.mirrorable and sides.pairs:
        data["flip_idx"] = sides.flip
    write_yaml(folder / SHARED[0], data | {"names": {0: parts[0].category}, "kpt_names": {0: names}})
