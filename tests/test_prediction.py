"""Predicting on photos and videos. These need the `train` extra."""

import json
import shutil
import subprocess
import sys

import av
import numpy as np
import pillow_heif
import pytest
from helpers import assert_refused, run
from PIL import Image
from toys import creature

pytest.importorskip("torch")

from synthrender import SynthrenderError
from synthrender.train import Tracker, export_onnx, predict


@pytest.fixture(scope="module")
def model(toy_model):
    export_onnx(toy_model, path := toy_model.with_suffix(".onnx"))
    return path


def found(path):
    return np.array([each["landmarks"] for each in json.loads(path.read_text())["predictions"]])


def write_video(path, pictures, rotation=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 30, {"crf": "12"})
        pictures = [picture.rotate(-rotation, expand=True) for picture in pictures]
        stream.codec_context.width, stream.codec_context.height = pictures[0].size
        stream.set_display_rotation(rotation)
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_image(picture)))
        container.mux(stream.encode())


@pytest.mark.parametrize(("centre", "radius"), [((300, 200), 150), ((480, 110), 60), ((70, 330), 30)])
def test_a_subject_is_found_without_a_box(model, tmp_path, centre, radius):
    picture, points, _ = creature((600, 400), centre, radius)
    picture.save(tmp_path / "photo.png")
    assert abs(found(predict(model, tmp_path / "photo.png", tmp_path / "out")) - points).max() < 0.15 * radius
    overlay = np.asarray(Image.open(tmp_path / "out/overlays/photo.png.jpg"), int)
    assert abs(overlay - picture)[int(points[0, 1]), int(points[0, 0])].max() > 80


def test_a_folder_is_read_as_people_save_it_and_a_broken_photo_loses_no_other(model, tmp_path):
    picture, points, _ = creature((200, 150), (90, 70), 45)
    (photos := tmp_path / "mes photos" / "été").mkdir(parents=True)
    exif = Image.Exif()
    exif[0x112] = 6
    picture.rotate(90, expand=True).save(photos / "A 1.JPG", exif=exif, quality=95)
    picture.convert("CMYK").save(photos / "b.tif")
    picture.convert("RGBA").save(photos / "b.png")
    for name in ("broken.jpg", "._b.png", "notes.txt"):
        (photos / name).write_text("not a picture")
    assert_refused(run("predict", model, photos.parent, "-o", tmp_path / "out"), "1 of 4", "broken.jpg")
    results = json.loads((tmp_path / "out/landmarks.json").read_text())["predictions"]
    assert [each["file"] for each in results] == ["été/A 1.JPG", "été/b.png", "été/b.tif"]
    assert abs(found(tmp_path / "out/landmarks.json") - points).max() < 6
    assert min(min(each["confidence"]) for each in results) > 0.5
    with pytest.raises(SynthrenderError, match="--overwrite"):
        predict(model, photos / "b.png", tmp_path / "out")


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_video_is_followed_across_the_frame_and_through_a_cut(model, tmp_path, rotation):
    centres = [(50 + 5 * frame, 60 + frame) for frame in range(45)] + [(60, 150)] * 15
    pictures, points, _ = zip(*(creature((320, 200), centre, 30) for centre in centres))
    write_video(tmp_path / "clip 1.MOV", pictures, rotation)
    errors = abs(found(predict(model, tmp_path / "clip 1.MOV", tmp_path / "out")) - points).max(axis=(1, 2))
    assert errors[:45].max() < 7 and errors[52:].max() < 5
    with av.open(str(tmp_path / "out/overlay.mp4")) as overlay:
        frames = list(overlay.decode(video=0))
    assert (len(frames), frames[0].width, frames[-1].time) == (60, 320, pytest.approx(59 / 30))


def test_smoothing_steadies_the_track(model):
    rng, (picture, _, _) = np.random.default_rng(0), creature((96, 96), (48, 48), 25)
    frames = (np.asarray(picture) + rng.normal(0, 20, (60, 96, 96, 3))).clip(0, 255).astype(np.uint8)
    jitter = []
    for tracker in (Tracker(model, smooth=False), Tracker(model)):
        track = [tracker(frame, number / 30)[0] for number, frame in enumerate(frames)]
        jitter.append(abs(np.diff(track, axis=0)).mean())
    assert jitter[1] < 0.5 * jitter[0]


def test_onnx_runs_without_pytorch(model, tmp_path):
    creature((96, 96), (48, 48), 25)[0].save(tmp_path / "a.png")
    code = "import sys; sys.modules['torch'] = None\nfrom synthrender.cli import main; main()"
    subprocess.run([sys.executable, "-c", code, "predict", model, "a.png"], cwd=tmp_path, check=True)
    assert found(tmp_path / "out/a-landmarks/landmarks.json").shape == (1, 4, 2)


@pytest.mark.parametrize("name", ["notes.txt", "clip.mp4", "photo.jpg"])
def test_what_is_no_picture_is_refused(model, tmp_path, name):
    (tmp_path / name).write_text("not a picture\n" * 200)
    assert_refused(run("predict", model, tmp_path / name, "-o", tmp_path / "out"), name)
    assert not list(tmp_path.glob("out/*"))


def visible(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file())


def test_a_phones_folder_is_read_and_what_is_no_photo_is_named(model, tmp_path):
    picture, points, _ = creature((192, 128), (130, 70), 40)
    (photos := tmp_path / "DCIM").mkdir()
    pillow_heif.from_pillow(picture).save(photos / "a.HEIC", tile_size=64)
    picture.save(photos / "b", "JPEG")
    picture.save(photos / "c.DNG", "TIFF")
    picture.save(photos / "d.webp", save_all=True, append_images=[picture.rotate(9)])
    write_video(photos / "a.MOV", [picture])
    with pytest.warns(UserWarning, match="a.MOV, c.DNG, d.webp"):
        path = predict(model, photos, tmp_path / "out")
    assert len(found(path)) == 2 and abs(found(path) - points).max() < 6
    assert json.loads(path.read_text())["left_out"] == ["a.MOV", "c.DNG", "d.webp"]
    with pytest.raises(SynthrenderError, match="raw file"):
        predict(model, photos / "c.DNG", tmp_path / "raw")


def test_a_cut_video_gives_what_it_holds_and_fails(model, tmp_path):
    write_video(path := tmp_path / "a.mkv", [creature((96, 96), (30 + step, 48), 25)[0] for step in range(30)])
    path.write_bytes(path.read_bytes()[: -path.stat().st_size // 4])
    with pytest.raises(SynthrenderError, match=r"a\.mkv is damaged or cut off"):
        predict(model, path, tmp_path / "out")
    assert 5 < len(found(tmp_path / "out/landmarks.json")) < 30


def test_overwriting_leaves_nothing_stale_and_never_takes_an_input(model, tmp_path):
    picture, out = creature((96, 96), (48, 48), 25)[0], tmp_path / "out"
    picture.save(tmp_path / "a.png")
    write_video(tmp_path / "a.mp4", [picture] * 2)
    predict(model, tmp_path / "a.png", out)
    (links := tmp_path / "links").mkdir()
    (links / "b.jpg").symlink_to(out / "overlays/a.png.jpg")
    for source in (out / "overlays", out / "overlays/a.png.jpg", links, out / "../out/overlays"):
        with pytest.raises(SynthrenderError, match="would replace the input"):
            predict(model, source, out, overwrite=True)
    assert visible(out) == ["landmarks.json", "overlays/a.png.jpg"]
    own_model = shutil.copy(model, out / "overlays")
    predict(own_model, tmp_path / "a.mp4", out, overwrite=True)
    assert visible(out) == ["landmarks.json", "overlay.mp4", "overlays/toy.onnx"]
    with pytest.raises(SynthrenderError, match="would replace the input"):
        predict(model, out / "overlay.mp4", out, overwrite=True)
    predict(model, tmp_path / "a.png", out, overwrite=True, overlay=False)
    assert visible(out) == ["landmarks.json", "overlays/toy.onnx"]


def test_results_among_the_photos_are_not_taken_for_photos(model, tmp_path):
    (tmp_path / "overlays").mkdir()
    for name in ("a.png", "overlays/mine.jpg"):
        creature((96, 96), (48, 48), 25)[0].save(tmp_path / name)
    for output in (tmp_path, tmp_path, tmp_path / "more", tmp_path):
        results = json.loads(predict(model, tmp_path, output, overwrite=True).read_text())["predictions"]
        assert [each["file"] for each in results] == ["a.png", "overlays/mine.jpg"]


def test_a_tracker_starts_afresh_when_the_frames_change_size(model):
    tracker = Tracker(model)
    for time, (size, centre, radius) in enumerate([((320, 200), (270, 150), 30), ((96, 96), (48, 48), 25)]):
        picture, points, _ = creature(size, centre, radius)
        assert abs(tracker(picture, time / 100)[0] - points).max() < 5
