"""Users' own HDRIs, backdrops and grounds."""

import numpy as np
import pillow_heif
import pytest
from helpers import ROOT, assert_refused, run, scenes
from PIL import Image
from scipy.ndimage import binary_erosion

import synthrender
from synthrender import SynthrenderError
from synthrender.jobs.job import Job
from synthrender.sampling.surroundings.photos import read_photo

CLEAN_FILM = dict.fromkeys(("grain", "blur", "shake", "vignette", "saturation", "warmth", "depth_of_field"), 0) | {
    "jpeg": 100
}


def upright():
    """Light on the left, dark on the right, and wider than tall."""
    return Image.fromarray(np.repeat([[200] * 24 + [60] * 24], 32, axis=0).astype(np.uint8))


@pytest.fixture
def blue(tmp_path):
    folder = tmp_path / "Mes Photos é" / "nested"
    folder.mkdir(parents=True)
    Image.new("RGB", (90, 60), (60, 110, 220)).save(folder / "IMG 1.JPG", "JPEG")
    for stray in ("Thumbs.db", "notes.txt", "._IMG 1.JPG"):
        (folder / stray).write_text("not a picture")
    return folder.parent


def test_photos_as_people_save_them_read_alike(tmp_path):
    turned = Image.Exif()
    turned[0x0112] = 6
    upright().transpose(Image.Transpose.ROTATE_90).save(tmp_path / "phone.jpg", exif=turned)
    Image.fromarray(np.asarray(upright()).astype(np.uint16) * 257).save(tmp_path / "deep.png")
    for mode, name in {
        "L": "grey.png",
        "CMYK": "print.jpg",
        "RGBA": "alpha.webp",
        "LA": "la.png",
        "P": "p.gif",
        "RGB": "a.tif",
    }.items():
        upright().convert(mode).save(tmp_path / name)
    for path in tmp_path.iterdir():
        photo = np.asarray(read_photo(path, 256)).astype(int)
        assert photo.shape == (32, 48, 3) and abs(photo - np.asarray(upright())[..., None]).mean() < 3, path.name


@pytest.mark.parametrize("engine", ["cycles", pytest.param("eevee", marks=pytest.mark.slow)])
def test_a_backdrop_shows_behind_the_dog_and_takes_its_shadow(blue, engine):
    settings = {
        "backdrops": blue,
        "sky": "procedural",
        "cloud": 0,
        "sun_height": 60,
        "indoors": 0,
        "pose": "stand",
        "elevation": 40,
    }
    settings |= {"fill": 0.6, "close_up": 0, "color": "gold", "pattern": "solid", "collar": 0, **CLEAN_FILM}
    sample = synthrender.sample("sydog", size=96, engine=engine, layers="mask", settings=settings)
    red, _, blue_ = sample.image.astype(int).transpose(2, 0, 1)
    assert sample.params["backdrops"] == "nested/IMG 1.JPG"
    assert (blue_ > red)[sample.mask == 0].mean() > 0.95 and (blue_ < red)[binary_erosion(sample.mask)].mean() > 0.95
    assert 0.01 < (blue_[sample.mask == 0] < 0.75 * np.median(blue_[sample.mask == 0])).mean() < 0.4


def test_own_grounds_and_hdris_are_used(blue, tmp_path):
    (tmp_path / "skies").mkdir()
    (tmp_path / "skies/Wood.EXR").write_bytes((ROOT / "assets/skies/forest.exr").read_bytes())
    settings = {"grounds": blue, "hdris": tmp_path / "skies", "elevation": 70, "indoors": 0, "clutter": 0, **CLEAN_FILM}
    sample = synthrender.sample("sydog", size=48, layers="mask", settings=settings)
    assert sample.params["hdris"] == "Wood.EXR"
    red, _, blue_ = np.median(sample.image[sample.mask == 0], axis=0)
    assert blue_ > red + 40


def test_a_broken_picture_or_an_empty_folder_is_named(blue):
    with pytest.raises(SynthrenderError, match="must hold from 1"):
        Job.checked("sydog", {"hdris": blue})
    with pytest.raises(SynthrenderError, match="there is none"):
        Job.checked("sydog", {"grounds": blue / "absent"})
    (blue / "cut.jpg").write_bytes((blue / "nested/IMG 1.JPG").read_bytes()[:-60])
    (blue / "sky.hdr").write_text("<html>")
    for option, name in (("backdrops", "cut.jpg"), ("hdris", "sky.hdr")):
        assert_refused(
            run("render", "sydog", "-o", blue / "set", "--set", f"{option}={blue}"), "cannot read the picture", name
        )


def test_a_changed_folder_does_not_mix_two_datasets(blue, tmp_path):
    arguments = ("render", "sydog", "-o", tmp_path / "set", "--size", 16, "--set", f"grounds={blue}")
    assert run(*arguments, "-n", 1).returncode == 0
    (blue / "more notes.txt").touch()
    assert run(*arguments, "-n", 2).returncode == 0
    upright().save(blue / "new.png")
    assert_refused(run(*arguments, "-n", 3), "the grounds folder has changed")


def test_a_folder_takes_heic_and_misnamed_photos_and_names_what_it_leaves_out(blue):
    pillow_heif.from_pillow(upright().convert("RGB")).save(blue / "IMG 2.HEIC")
    upright().save(blue / "download", "PNG")
    upright().save(blue / "wave.gif", save_all=True, append_images=[upright().rotate(180)])
    upright().save(blue / "IMG 2.NEF", "TIFF")
    (blue / "IMG 2.MOV").touch()
    with pytest.warns(UserWarning, match="left out .*: IMG 2.MOV, IMG 2.NEF, wave.gif$"):
        drawn = {
            draw["backdrops"]: scene.backdrop.photo for scene, draw in scenes("sydog", 10, size=16, backdrops=blue)
        }
    assert set(drawn) == {"IMG 2.HEIC", "download", "nested/IMG 1.JPG"}
    assert drawn["IMG 2.HEIC"][:, 0].mean() > 180


def test_users_photos_go_behind_clothed_figures_only(blue):
    seen = {
        (scene.subjects[0].clothed, scene.backdrop is not None)
        for scene, _ in scenes("synhuman", 8, size=16, backdrops=blue)
    }
    assert seen == {(True, True), (False, False)}
