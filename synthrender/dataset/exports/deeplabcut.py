"""DeepLabCut: labeled-data/SPLIT with its images and CollectedData table, and a config.yaml."""

import csv
import json
from pathlib import Path

import numpy as np

from synthrender.dataset.exports.source import Source

_SCORER = "synthrender"


def write(sources: list[Source], folder: Path, home: Path) -> None:
    skeleton = sources[0].skeleton
    slots = max(len(source.dataset[0].bbox) for source in sources)
    individuals = [f"individual{slot + 1}" for slot in range(slots)]
    columns = [(_SCORER, who, name, axis) for who in individuals for name in skeleton.names for axis in "xy"]
    header = [[title, *row] for title, row in zip(("scorer", "individuals", "bodyparts", "coords"), zip(*columns))]
    if slots == 1:
        del header[1]
    for source in sources:
        images = folder / "labeled-data" / source.name
        images.mkdir(parents=True)
        with (images / f"CollectedData_{_SCORER}.csv").open("w", newline="", encoding="utf-8") as file:
            table = csv.writer(file, lineterminator="\n")
            table.writerows(header)
            for _, picture, instances in source.pictures(images):
                points = np.full((slots, len(skeleton.names), 2), np.nan)
                for each in instances:
                    # Hidden points are left out, for want of a flag. The origin is the first pixel's centre.
                    points[each.slot] = np.where(each.visibility[:, None] == 2, each.points - 0.5, np.nan)
                cells = ["" if np.isnan(value) else f"{value:.3f}" for value in points.ravel().tolist()]
                table.writerow([picture.relative_to(folder).as_posix(), *cells])

    parts = {
        "individuals": individuals,
        "uniquebodyparts": [],
        "multianimalbodyparts": skeleton.names,
        "bodyparts": "MULTI!",
    }
    config = {
        "Task": sources[0].category,
        "scorer": _SCORER,
        "multianimalproject": slots > 1,
        "project_path": str(home),
        "video_sets": {
            f"videos/{source.name}.avi": {"crop": "0, {}, 0, {}".format(*source.dataset.manifest.size)}
            for source in sources
        },
        **(parts if slots > 1 else {"bodyparts": skeleton.names}),
        "skeleton": [[skeleton.names[a], skeleton.names[b]] for a, b in skeleton.edges],
    }
    # JSON values are YAML too, and quote any text safely.
    (folder / "config.yaml").write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in config.items()))
