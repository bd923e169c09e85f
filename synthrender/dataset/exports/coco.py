"""COCO keypoints: boxes, keypoints, skeleton, and masks where the dataset has that layer."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synthrender.dataset.exports.source import Instance, Source
from synthrender.dataset.sample import Sample


def write(sources: list[Source], folder: Path, home: Path) -> None:
    if len(sources) == 1:
        _write_one(sources[0], folder / "annotations.json", folder / "images")
    else:
        for source in sources:
            _write_one(source, folder / f"annotations_{source.name}.json", folder / "images" / source.name)


def _write_one(source: Source, path: Path, images: Path) -> None:
    dataset = source.dataset
    width, height = dataset.manifest.size
    category = {"id": 1, "name": source.category, "supercategory": source.category, "keypoints": source.skeleton.names}
    category["skeleton"] = [[a + 1, b + 1] for a, b in source.skeleton.edges]
    info = {"description": f"synthrender {dataset.manifest.recipe} {dataset.manifest.split}"}
    # Both lists are streamed, so memory stays flat however many samples there are.
    with path.open("w") as file, tempfile.TemporaryFile("w+", dir=path.parent) as annotations:
        file.write(json.dumps({"info": info, "licenses": [], "categories": [category]})[:-1] + ', "images": [')
        count = 0
        for place, (sample, picture, instances) in enumerate(source.pictures(images)):
            image = {"id": sample.index + 1, "file_name": picture.name, "width": width, "height": height}
            file.write(("," if place else "") + "\n" + json.dumps(image))
            for instance in instances:
                count += 1
                annotation = {"id": count, "image_id": image["id"], **_annotation(sample, instance)}
                annotations.write(("," if count > 1 else "") + "\n" + json.dumps(annotation))
        file.write('], "annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        file.write("]}\n")


def _annotation(sample: Sample, instance: Instance) -> dict[str, Any]:
    points = zip(instance.points.round(3).tolist(), instance.visibility.tolist())
    annotation = {
        "category_id": 1,
        "iscrowd": 0,
        "bbox": instance.box.round(3).tolist(),
        "area": round(instance.box[2] * instance.box[3], 2),
        "keypoints": [number for point, seen in points for number in (*point, seen)],
        "num_keypoints": int(np.count_nonzero(instance.visibility)),
    }
    if sample.mask is not None:
        mask = sample.mask == instance.slot + 1
        annotation |= {"area": int(mask.sum()), "segmentation": {"size": mask.shape, "counts": _runs(mask)}}
    return annotation


def _runs(mask: NDArray[Any]) -> list[int]:
    """Run lengths down the columns, starting with background."""
    changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    return np.diff(changes, prepend=0, append=mask.size).tolist()
