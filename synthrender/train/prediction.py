"""Writes landmarks and overlays for a photo, a folder of photos or a video."""

import json
from collections.abc import Iterator
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

from synthrender.dataset.drafting import drafting
from synthrender.dataset.overlay import draw_landmarks
from synthrender.errors import SynthrenderError
from synthrender.recipe.pictures import PHOTOS, find_pictures, read_photo
from synthrender.scene.vectors import Array
from synthrender.train.detector import Detector, load_detector
from synthrender.train.sources import Place
from synthrender.train.tracking import Tracker, find_subject

LANDMARKS, _OVERLAYS, _CLIP = "landmarks.json", "overlays", "overlay.mp4"
_SOLID, _HOLLOW = 0.5, 0.2
"""The confidences from which a landmark is drawn each way."""


def predict(
    model: Place,
    source: Place,
    output: Place,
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
    if any(path.is_relative_to(folder / name) for name in (_OVERLAYS, _CLIP)):
        raise SynthrenderError(f"the results in {folder} would replace {path}; choose another folder")
    photos, detector = _photos(path, folder), load_detector(model, device)
    unreadable: list[SynthrenderError] = []
    with drafting(folder, overwrite) as draft, (draft / LANDMARKS).open("w") as file:
        if photos:
            records = _from_photos(detector, photos, draft / _OVERLAYS if overlay else None, unreadable, progress)
        else:
            records = _from_video(Tracker(detector, smooth), path, draft / _CLIP if overlay else None, progress)
        # Written as it comes, so that a long video takes no more memory than a short one.
        file.write(json.dumps({"landmark_names": detector.names, "edges": detector.edges})[:-1] + ', "predictions": [')
        count = 0
        for count, record in enumerate(records, 1):
            file.write(("," if count > 1 else "") + "\n" + json.dumps(record))
        file.write("\n]}\n")
        if not count:
            raise unreadable[0] if unreadable else SynthrenderError(f"{path} holds no frame")
    if unreadable:
        raise SynthrenderError(f"{len(unreadable)} of {len(photos)} photos were left out of {folder}: {unreadable[0]}")
    return folder / LANDMARKS


def _photos(path: Path, output: Path) -> dict[str, Path]:
    """By the names that the results give them. A video has none."""
    if path.is_dir():
        photos = {name: path / name for name in find_pictures(path) if output / _OVERLAYS not in (path / name).parents}
        if not photos:
            raise SynthrenderError(f"{path} holds no photo ({' '.join(PHOTOS)})")
        return photos
    return {path.name: path} if path.suffix.lower() in PHOTOS and not _is_animation(path) else {}


def _is_animation(path: Path) -> bool:
    try:
        with Image.open(path, formats=["GIF"]) as file:
            return getattr(file, "is_animated", False)
    except OSError:
        return False


def _from_photos(
    detector: Detector, photos: dict[str, Path], overlays: Path | None, failed: list[SynthrenderError], progress: bool
) -> Iterator[dict[str, Any]]:
    for name, path in tqdm(photos.items(), unit="photo", delay=2, disable=not progress):
        try:
            picture = read_photo(path)
        except SynthrenderError as error:
            failed.append(error)
            continue
        points, confidence, _ = find_subject(detector, picture)
        if overlays:
            (overlays / name).parent.mkdir(parents=True, exist_ok=True)
            # The suffix is added, so that a.png and a.jpg keep apart. No EXIF is written, so no location either.
            _drawn(detector, picture, points, confidence).save(overlays / f"{name}.jpg", quality=90, comment=b"")
        yield {"file": name, **_record(points, confidence)}


def _from_video(tracker: Tracker, path: Path, clip: Path | None, progress: bool) -> Iterator[dict[str, Any]]:
    from synthrender.train.video import Recorder, reading

    with reading(path) as video, closing(Recorder(clip, video.rate)) if clip else nullcontext() as recorder:
        for number, (picture, time) in enumerate(tqdm(video, total=video.count, unit="frame", disable=not progress)):
            points, confidence = tracker(picture, time)
            if recorder:
                recorder.add(_drawn(tracker.detector, picture, points, confidence), time)
            yield {"frame": number, "time": round(time, 4), **_record(points, confidence)}


def _drawn(detector: Detector, picture: Image.Image, points: Array, confidence: Array) -> Image.Image:
    draw_landmarks(picture, detector.names, detector.edges, points[None], np.digitize([confidence], [_HOLLOW, _SOLID]))
    return picture


def _record(points: Array, confidence: Array) -> dict[str, Any]:
    return {
        "landmarks": points.astype(float).round(2).tolist(),
        "confidence": confidence.astype(float).round(3).tolist(),
    }
