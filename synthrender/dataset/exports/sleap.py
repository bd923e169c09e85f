"""SLEAP: labels.slp, with one video of images for each clip and view, or for each dataset of stills."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from synthrender.dataset.exports.parts import Layout, Portion
from synthrender.dataset.exports.source import Source
from synthrender.errors import SynthrenderError

try:
    import sleap_io
except ImportError:
    raise SynthrenderError("the sleap format needs `pip install sleap-io`, the extra named sleap") from None

SHARED: list[str] = []
_LABELS = "labels.slp"


def layout(name: str, alone: bool) -> Layout:
    return Layout(f"images/{name}", [_LABELS])


def write(sources: list[Source], parts: list[Portion], folder: Path, home: Path) -> None:
    names, edges = sources[0].skeleton.names, sources[0].skeleton.edges
    # It turns the list that it is given into its own nodes.
    skeleton = sleap_io.Skeleton(list(names), [(names[a], names[b]) for a, b in edges], name=parts[0].category)
    skeleton.add_symmetries(sources[0].skeleton.sides.pairs)
    videos, frames = [], []
    tracks: dict[tuple[int, ...], Any] = defaultdict(lambda: sleap_io.Track(f"individual{len(tracks) + 1}"))
    for source in sources:
        shots = defaultdict(list)
        for sample, picture, instances in source.pictures(folder):
            animals = []
            for each in instances:
                # SLEAP's origin is the first pixel's centre. A hidden point keeps its place, marked not visible.
                points = np.where(each.visibility[:, None], each.points - 0.5, np.nan)
                track = tracks[source.dataset.manifest.seed, *each.individual] if source.has_clips else None
                animals.append(sleap_io.Instance.from_numpy(points, skeleton, track=track))
                animals[-1].points["visible"] = each.visibility == 2
            shots[(sample.clip, sample.view) if source.has_clips else None].append((str(home / picture), animals))
        for shot in shots.values():
            videos.append(_video([file for file, _ in shot], *source.part.size))
            frames += [sleap_io.LabeledFrame(videos[-1], number, animals) for number, (_, animals) in enumerate(shot)]
    labels = sleap_io.Labels(frames, videos, [skeleton], list(tracks.values()))
    sleap_io.save_slp(labels, str(folder / _LABELS), verbose=False)


def _video(files: list[str], width: int, height: int) -> Any:
    about = {"filename": files[0], "filenames": files, "shape": (len(files), height, width, 3), "grayscale": False}
    about |= {"type": "ImageVideo", "height_": height, "width_": width, "channels_": 3}
    return sleap_io.Video(files, backend_metadata=about, open_backend=False)
