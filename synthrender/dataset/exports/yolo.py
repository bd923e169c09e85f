"""Ultralytics' pose layout: images/SPLIT, labels/SPLIT and data.yaml."""

import json
from pathlib import Path

import numpy as np

from synthrender.dataset.exports.source import Source


def write(sources: list[Source], folder: Path, home: Path) -> None:
    splits: dict[str, list[str]] = {}
    for source in sources:
        splits.setdefault(source.dataset.manifest.split, []).append(f"images/{source.name}")
        size, labels = np.array(source.dataset.manifest.size), folder / "labels" / source.name
        labels.mkdir(parents=True)
        for _, picture, instances in source.pictures(folder / "images" / source.name):
            lines = []
            for each in instances:
                box = np.concatenate([(each.box[:2] + each.box[2:] / 2) / size, each.box[2:] / size]).clip(0, 1)
                points = (f"{x:.6f} {y:.6f} {seen}" for (x, y), seen in zip(each.points / size, each.visibility))
                lines.append(" ".join(["0", *(f"{number:.6f}" for number in box), *points]) + "\n")
            (labels / picture.name).with_suffix(".txt").write_text("".join(lines))
    skeleton, first = sources[0].skeleton, next(iter(splits.values()))
    # Ultralytics insists on both train and val. With no `path`, it looks beside this file.
    folders = {
        split: paths[0] if len(paths) == 1 else paths
        for split, paths in ({"train": first, "val": first} | splits).items()
    }
    entries = {**folders, "kpt_shape": [len(skeleton.names), 3], "flip_idx": skeleton.flip}
    lines = [f"{key}: {json.dumps(value)}" for key, value in entries.items()]
    lines += ["names:", f"  0: {json.dumps(sources[0].category)}", "kpt_names:", f"  0: {json.dumps(skeleton.names)}"]
    (folder / "data.yaml").write_text("\n".join(lines) + "\n")
