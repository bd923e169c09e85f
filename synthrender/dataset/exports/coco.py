"""COCO keypoints: boxes, keypoints, skeleton, tracks in clips, and masks where the dataset has that layer."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from synthrender import __version__
from synthrender.dataset.exports.mmpose import metainfo
from synthrender.dataset.exports.parts import Layout, Portion
from synthrender.dataset.exports.source import Instance, Source
from synthrender.dataset.sample import Sample

SHARED = ["metainfo.py"]


def layout(name: str, alone: bool) -> Layout:
    return Layout("images", ["annotations.json"]) if alone else Layout(f"images/{name}", [f"annotations_{name}.json"])


def write(sources: list[Source], parts: list[Portion], folder: Path, home: Path) -> None:
    for source in sources:
        _write_one(source, folder)
    (folder / SHARED[0]).write_text(metainfo(parts[0].category, sources[0].skeleton), "utf-8")


def _write_one(source: Source, folder: Path) -> None:
    manifest, name, (width, height) = source.dataset.manifest, source.part.category, source.part.size
    category: dict[str, Any] = {"id": 1, "name": name, "supercategory": name, "keypoints": source.skeleton.names}
    category["skeleton"] = [[a + 1, b + 1] for a, b in source.skeleton.edges]
    # The version tells our reader that the keypoints are pixel indices. Exports without one count from the corner.
    info: dict[str, Any] = {
        "description": f"synthrender {manifest.recipe} {manifest.split}",
        "synthrender": __version__,
    }
    # By these and `subject_id`, training knows the individuals that it must not validate on.
    info |= {"seed": manifest.seed, "split": manifest.split}
    category["keypoint_flip_map"] = source.skeleton.sides.stated
    videos: dict[tuple[int, int], int] = {}
    tracks: dict[tuple[int, int], int] = {}
    # Both long lists are streamed, so they take no memory however many samples there are.
    with (
        (folder / source.part.layout.files[0]).open("w", encoding="utf-8") as file,
        tempfile.TemporaryFile("w+", encoding="utf-8", dir=folder) as annotations,
    ):
        file.write(json.dumps({"info": info, "licenses": [], "categories": [category]})[:-1] + ', "images": [')
        count = 0
        for place, (sample, picture, instances) in enumerate(source.pictures(folder)):
            image = {"id": sample.index + 1, "file_name": picture.rpartition("/")[2], "width": width, "height": height}
            if source.has_clips:
                video = videos.setdefault((sample.clip, sample.view), len(videos) + 1)
                image |= {"video_id": video, "frame_id": sample.frame}
            file.write(("," if place else "") + "\n" + json.dumps(image))
            for instance in instances:
                count += 1
                annotation = {"id": count, "image_id": image["id"], **_annotation(sample, instance)}
                if source.has_clips:
                    annotation |= {
                        "video_id": video,
                        "track_id": tracks.setdefault(instance.individual, len(tracks) + 1),
                    }
                annotations.write(("," if count > 1 else "") + "\n" + json.dumps(annotation))
        if videos:
            about = {"width": width, "height": height, "fps": manifest.settings["fps"]}
            listed = ({"id": number, "name": "clip{}_view{}".format(*shot), **about} for shot, number in videos.items())
            file.write('], "videos": [\n' + ",\n".join(map(json.dumps, listed)))
        file.write('], "annotations": [')
        annotations.seek(0)
        shutil.copyfileobj(annotations, file)
        file.write("]}\n")


def _annotation(sample: Sample, instance: Instance) -> dict[str, Any]:
    # COCO's keypoints are pixel indices, while its boxes count from the picture's corner as ours do.
    indices = np.where(instance.visibility[:, None], instance.points - 0.5, 0)
    points = zip(indices.round(3).tolist(), instance.visibility.tolist())
    annotation = {
        "category_id": 1,
        "subject_id": instance.individual[0],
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
