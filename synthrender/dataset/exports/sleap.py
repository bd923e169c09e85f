"""SLEAP: labels.slp, with one video of images for each dataset."""

from pathlib import Path

import numpy as np

from synthrender.dataset.exports.source import Source
from synthrender.errors import SynthrenderError


def write(sources: list[Source], folder: Path, home: Path) -> None:
    try:
        import sleap_io
    except ImportError:
        raise SynthrenderError("the sleap format needs `pip install sleap-io`, the extra named sleap") from None

    names, edges = sources[0].skeleton.names, sources[0].skeleton.edges
    skeleton = sleap_io.Skeleton(names, [(names[a], names[b]) for a, b in edges], name=sources[0].category)
    skeleton.add_symmetries([(names[a], names[b]) for a, b in enumerate(sources[0].skeleton.flip) if a < b])
    videos, frames = [], []
    for source in sources:
        width, height = source.dataset.manifest.size
        files = [str(home / "images" / source.name / source.file_name(index)) for index in source.dataset.indices()]
        about = {"filename": files[0], "filenames": files, "shape": (len(files), height, width, 3), "grayscale": False}
        about |= {"type": "ImageVideo", "height_": height, "width_": width, "channels_": 3}
        videos.append(sleap_io.Video(files, backend_metadata=about, open_backend=False))
        for number, (_, _, instances) in enumerate(source.pictures(folder / "images" / source.name)):
            animals = []
            for each in instances:
                # SLEAP's origin is the first pixel's centre. A hidden point keeps its place, marked not visible.
                points = np.where(each.visibility[:, None], each.points - 0.5, np.nan)
                animals.append(sleap_io.Instance.from_numpy(points, skeleton))
                animals[-1].points["visible"] = each.visibility == 2
            frames.append(sleap_io.LabeledFrame(videos[-1], number, animals))
    sleap_io.save_slp(sleap_io.Labels(frames, videos, [skeleton]), str(folder / "labels.slp"), verbose=False)
