"""A DeepLabCut project: config.yaml, and labeled-data/SPLIT with its images and CollectedData table."""

import csv
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from synthrender.dataset.exports.parts import Layout, Portion
from synthrender.dataset.exports.source import Source, say
from synthrender.dataset.exports.text import cell, write_yaml
from synthrender.errors import SynthrenderError

SHARED = ["config.yaml"]
_SCORER = "synthrender"
# DeepLabCut 2 has no defaults for these. They are the values that it gives a new project.
_SETTINGS: dict[str, Any] = {
    **{"start": 0, "stop": 1, "numframes2pick": 20},
    **{"skeleton_color": "black", "pcutoff": 0.6, "dotsize": 12, "alphavalue": 0.7, "colormap": "rainbow"},
    **{"TrainingFraction": [0.95], "iteration": 0, "default_net_type": "resnet_50", "snapshotindex": -1},
    **{"batch_size": 8, "cropping": False, "corner2move2": [50, 50], "move2corner": True},
}


def layout(name: str, alone: bool) -> Layout:
    """DeepLabCut makes the .h5 and then reads only that, so an old one must not lie beside new pictures."""
    table = f"labeled-data/{name}/CollectedData_{_SCORER}"
    return Layout(f"labeled-data/{name}", [f"{table}.csv", f"{table}.h5"])


def write(sources: list[Source], parts: list[Portion], folder: Path, home: Path) -> None:
    skeleton, slots = sources[0].skeleton, max(len(source.dataset[0].bbox) for source in sources)
    names, individuals = [cell(name) for name in skeleton.names], [f"individual{slot + 1}" for slot in range(slots)]
    for name, safe in zip(skeleton.names, names):
        if "\n" in name or "\r" in name or (slots == 1 and "individuals" in name):
            raise SynthrenderError(f"DeepLabCut misreads a table with the landmark name {name!r}; use another format")
        if safe != name:
            say(f"The landmark {name} is named {safe}, so that no spreadsheet runs it as a formula")
    columns = [(_SCORER, who, name, axis) for who in individuals for name in names for axis in "xy"]
    header = [[title, *row] for title, row in zip(("scorer", "individuals", "bodyparts", "coords"), zip(*columns))]
    if slots == 1:
        del header[1]
    for source in sources:
        _write_table(source, header, slots, folder)

    width, height = parts[0].size
    config: dict[str, Any] = {
        "Task": parts[0].category,
        "scorer": _SCORER,
        "date": "{0:%b}{0.day}".format(date.today()),
        "multianimalproject": slots > 1,
        "project_path": str(home),
        # DeepLabCut finds the labelled folders by these names, and needs no video for that.
        "video_sets": {f"videos/{part.name}.avi": {"crop": "0, {}, 0, {}".format(*part.size)} for part in parts},
        **(_several(names, individuals) if slots > 1 else {"bodyparts": names, "default_augmenter": "default"}),
        "skeleton": [[names[a], names[b]] for a, b in skeleton.edges],
        **_SETTINGS,
        **{"x1": 0, "x2": width, "y1": 0, "y2": height},
    }
    write_yaml(folder / SHARED[0], config)
    (folder / "videos").mkdir()


def _several(names: list[str], individuals: list[str]) -> dict[str, Any]:
    return {
        "identity": False,
        "individuals": individuals,
        "uniquebodyparts": [],
        "multianimalbodyparts": names,
        "bodyparts": "MULTI!",
        "default_augmenter": None,
        "default_track_method": "ellipse",
    }


def _write_table(source: Source, header: list[list[str]], slots: int, folder: Path) -> None:
    (path := folder / source.part.layout.files[0]).parent.mkdir(parents=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerows(header)
        for _, picture, instances in source.pictures(folder):
            points = np.full((slots, len(source.skeleton.names), 2), np.nan)
            for each in instances:
                # Hidden points are left out, for want of a flag. The origin is the first pixel's centre.
                points[each.slot] = np.where(each.visibility[:, None] == 2, each.points - 0.5, np.nan)
            table.writerow([picture, *("" if np.isnan(value) else f"{value:.3f}" for value in points.ravel().tolist())])
