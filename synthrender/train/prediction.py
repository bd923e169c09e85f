"""Writes landmarks and overlays for a photo, a folder of photos or a video."""

import json
from collections.abc import Generator, Iterable
from contextlib import closing, nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

from synthrender.dataset.drafting import drafting
from synthrender.dataset.overlay import draw_landmarks
from synthrender.dataset.records import read_record
from synthrender.errors import SynthrenderError
from synthrender.geometry.vectors import Array
from synthrender.pictures.photos import PHOTOS, SeveralFrames, listed, read_photo, survey, warn_left_out
from synthrender.pictures.recorder import Recorder
from synthrender.train.detector import Detector, load_detector
from synthrender.train.footage import AnimatedPicture, footage_in, of_one_size
from synthrender.train.sources import Location
from synthrender.train.tracking import Tracker, find_subject
from synthrender.train.video import Video

LANDMARKS, _OVERLAYS, _CLIP = "landmarks.json", "overlays", "overlay.mp4"
_DRAWN, _RECORD = (_OVERLAYS, _CLIP), ".synthrender-results.jsonl"
_SOLID, _HOLLOW = 0.5, 0.2
"""The confidences from which a landmark is drawn each way."""
_Records = Generator[dict[str, Any], None, None]


def predict(
    model: Location,
    source: Location,
    output: Location,
    *,
    smooth: bool = True,
    overlay: bool = True,
    overwrite: bool = False,
    device: str = "auto",
    progress: bool = True,
) -> Path:
    """Returns the file of landmarks. The arguments are those of `synthrender predict`."""
    path, folder = Path(source).expanduser().absolute(), Path(output).expanduser().absolute()
    if not path.exists():
        raise SynthrenderError(f"there is no photo, folder or video at {path}")
    footage = None if path.is_dir() else footage_in(path)
    photos, left_out = _photos_in(path) if path.is_dir() else ({} if footage else {path.name: path}, [])
    detector, unreadable = load_detector(model, device), dict[str, SynthrenderError]()
    inputs = [path, Path(model).expanduser(), *photos.values()]
    drawings = [_CLIP] if footage else [_overlay_name(name) for name in photos]
    with (
        footage or nullcontext() as video,
        drafting(folder, overwrite, inputs, [LANDMARKS, *(drawings if overlay else ())]) as draft,
        (draft / LANDMARKS).open("w") as file,
    ):
        if video:
            records = _from_video(Tracker(detector, smooth), video, path, draft / _CLIP if overlay else None, progress)
        else:
            records = _from_photos(detector, photos, draft if overlay else None, unreadable, progress)
        # Written as it comes, so that a long video takes no more memory than a short one.
        file.write(json.dumps({"landmark_names": detector.names, "edges": detector.edges})[:-1] + ', "predictions": [')
        count = 0
        with closing(records):
            for count, record in enumerate(records, 1):
                file.write(("," if count > 1 else "") + "\n" + json.dumps(record))
        file.write(f'\n], "left_out": {json.dumps([*left_out, *unreadable])}}}\n')
        if not count:
            raise next(iter(unreadable.values()), SynthrenderError(f"{path} holds no frame that can be read"))
    animations = [name for name, error in unreadable.items() if isinstance(error, SeveralFrames)]
    warn_left_out(path, left_out + animations, "still photos")
    if broken := [name for name in unreadable if not isinstance(unreadable[name], SeveralFrames)]:
        share = f"{len(broken)} of {len(photos)} photos were left out of {folder} ({listed(broken)})"
        raise SynthrenderError(f"{share}: {unreadable[broken[0]]}")
    if video and video.damage:
        raise SynthrenderError(f"{path} {video.damage}; the {count} frames that could be read are in {folder}")
    return folder / LANDMARKS


def _photos_in(top: Path) -> tuple[dict[str, Path], list[str]]:
    """By the names that the results give them, and then the names of what only looks like a photo."""
    found = survey(top)
    ours = _earlier_overlays(top, chain(*found))
    photos, others = ([name for name in names if name not in ours] for names in found)
    if not photos:
        advice = f"; give a video by itself, and convert other pictures: {listed(others)}" if others else ""
        raise SynthrenderError(f"{top} holds no photo ({' '.join(PHOTOS)}){advice}")
    return {name: top / name for name in photos}, others


def _earlier_overlays(top: Path, names: Iterable[str]) -> set[str]:
    """Whichever folder within `top` they were written to. A user's own folder of that name has no record."""
    homes = {path.parent for name in map(Path, names) for path in (name, *name.parents) if path.name in _DRAWN}
    return {
        (home / written.name).as_posix()
        for home in homes
        for written in read_record(top / home / _RECORD)
        if written.is_intact(top / home, thorough=False)
    }


def _overlay_name(name: str) -> str:
    # The suffix is added, so that a.png and a.jpg keep apart.
    return f"{_OVERLAYS}/{name}.jpg"


def _from_photos(
    detector: Detector,
    photos: dict[str, Path],
    folder: Path | None,
    failed: dict[str, SynthrenderError],
    progress: bool,
) -> _Records:
    for name, path in tqdm(photos.items(), unit="photo", delay=2, disable=not progress):
        try:
            picture = read_photo(path)
        except SynthrenderError as error:
            failed[name] = error.with_traceback(None)
            continue
        points, confidence, _ = find_subject(detector, picture)
        if folder:
            (overlay := folder / _overlay_name(name)).parent.mkdir(parents=True, exist_ok=True)
            _drawn(detector, picture, points, confidence).save(overlay, quality=90)
        yield {"file": name, **_record(points, confidence)}


def _from_video(
    tracker: Tracker, video: Video | AnimatedPicture, path: Path, clip: Path | None, progress: bool
) -> _Records:
    frames = tqdm(of_one_size(video, path), total=video.count, unit="frame", disable=not progress)
    with closing(Recorder(clip, video.rate)) if clip else nullcontext() as recorder:
        for number, (picture, time) in enumerate(frames):
            points, confidence = tracker(picture, time)
            if recorder:
                recorder.add(_drawn(tracker.detector, picture, points, confidence), time)
            yield {"frame": number, "time": round(time, 4), **_record(points, confidence)}


def _drawn(detector: Detector, picture: Image.Image, points: Array, confidence: Array) -> Image.Image:
    draw_landmarks(
        picture,
        detector.names,
        detector.edges,
        points[None],
        np.digitize([confidence], [_HOLLOW, _SOLID]),
        detector.pairs,
    )
    return picture


def _record(points: Array, confidence: Array) -> dict[str, Any]:
    return {
        "landmarks": points.astype(float).round(2).tolist(),
        "confidence": confidence.astype(float).round(3).tolist(),
    }
