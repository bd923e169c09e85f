"""Commands remove and replace only what synthrender wrote, whatever stops them."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
from helpers import assert_refused, run
from PIL import Image

from synthrender import SynthrenderError
from synthrender.dataset.drafting import claiming, drafting
from synthrender.dataset.files import publish_own

OLD = {"list.txt": "old", "images/a/1.png": "old 1", "images/a/2.png": "old 2", "labels/1.txt": "old"}
NEW = {"list.txt": "new", "images/a/1.png": "new 1", "images/b/é 🐕.png": "new 2"}
MINE = {"images/a/mine.png": "mine", "labels/test/1.txt": "mine", "notes.txt": "mine"}


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def fill(folder, files, overwrite=True, **options):
    with drafting(folder, overwrite, **options) as draft:
        put(draft, files)


def shown(folder):
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_text() for name, path in files.items() if not name.startswith(".")}


@pytest.fixture
def folder(tmp_path):
    fill(tmp_path / "out", OLD)
    put(tmp_path / "out", MINE)
    return tmp_path / "out"


def test_only_our_earlier_files_go_even_in_a_copy(folder, tmp_path):
    copied = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)
    for each in (folder, copied):
        fill(each, NEW)
        assert shown(each) == NEW | MINE
    fill(folder, {"list.txt": "last"})
    assert not (folder / "images/b").exists()
    assert [path.name for path in folder.glob(".*")] == [".synthrender-results.jsonl"]


@pytest.mark.parametrize("name", ["notes.txt", "images/a/mine.png", "notes.txt/1.png", "labels/test"])
def test_a_clash_is_refused_before_the_work_or_else_after_it(folder, name):
    with pytest.raises(SynthrenderError, match="in the way"), drafting(folder, True, names=["list.txt", name]):
        pytest.fail("the work began")
    with pytest.raises(SynthrenderError, match="in the way"):
        fill(folder, NEW | {name: "new"})
    assert shown(folder) == OLD | MINE and not (folder / ".synthrender-draft").exists()


def test_an_edited_file_is_the_users_even_with_its_old_size_and_time(folder):
    before = (folder / "labels/1.txt").stat()
    put(folder, {"labels/1.txt": "OLD"})
    os.utime(folder / "labels/1.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(SynthrenderError, match=r"1\.txt is in the way"):
        fill(folder, OLD)
    with pytest.warns(UserWarning, match=r"1\.txt was changed"):
        fill(folder, NEW)
    assert shown(folder) == NEW | MINE | {"labels/1.txt": "OLD"}


def test_a_folder_without_a_record_loses_nothing(tmp_path):
    put(tmp_path, OLD)
    with pytest.raises(SynthrenderError, match="no record"):
        fill(tmp_path, NEW)
    assert shown(tmp_path) == OLD


@pytest.mark.parametrize("name", ["images", "images/a/2.png", "../link"])
def test_an_input_is_never_removed(folder, name):
    (folder / "../link").symlink_to(folder / "images/a")
    with pytest.raises(SynthrenderError, match="would replace the input"):
        fill(folder, NEW, inputs=[folder / name])
    assert shown(folder) == OLD | MINE
    fill(folder, NEW, inputs=[folder, folder / "images/a/mine.png"])
    assert shown(folder) == NEW | MINE


def test_nothing_is_removed_behind_a_link_or_outside_the_folder(folder, tmp_path):
    (folder / "labels").rename(tmp_path / "archive")
    (folder / "labels").symlink_to(tmp_path / "archive")
    record = folder / ".synthrender-results.jsonl"
    record.write_text(record.read_text() + record.read_text().replace("labels/", "../archive/") + "[damaged\n")
    with pytest.raises(SynthrenderError, match="it is a link"):
        fill(folder, OLD)
    with pytest.warns(UserWarning):
        fill(folder, NEW)
    assert (tmp_path / "archive/1.txt").read_text() == "old"


def test_one_command_leaves_anothers_files(folder):
    with claiming(folder, True, [folder / "images"], "export") as draft:
        put(draft.path, {"other.txt": "other"})
    assert shown(folder) == OLD | MINE | {"other.txt": "other"}


def test_a_second_run_at_once_is_refused(folder):
    with drafting(folder, True) as draft:
        put(draft, NEW)
        with pytest.raises(SynthrenderError, match="another run"):
            fill(folder, OLD)
    assert shown(folder) == NEW | MINE


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_at_any_step_leaves_old_or_new_whole(tmp_path, number):
    script = f"""
import os, pathlib, signal, sys
from synthrender.dataset.drafting import drafting

def count(event, _):
    global left
    if event in ("os.rename", "os.remove", "os.rmdir") and (left := left - 1) == -1:
        signal.raise_signal({int(number)})

signal.signal(signal.SIGINT, signal.default_int_handler)
for left, folder in enumerate(sys.argv[1:]):
    if not os.fork():
        with drafting(pathlib.Path(folder), True) as draft:
            for name, text in {NEW!a}.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_text(text)
            sys.addaudithook(count)
        os._exit(0)
    print(os.wait()[1], flush=True)
"""
    folders = [tmp_path / str(step) for step in range(30)]
    for folder in folders:
        fill(folder, OLD)
        put(folder, MINE)
    statuses = subprocess.run([sys.executable, "-c", script, *folders], capture_output=True, text=True).stdout.split()
    assert "0" not in statuses[:10] and statuses[-1] == "0"
    for folder in folders:
        assert not {"old", "new"} <= {text[:3] for text in shown(folder).values()}
        if number == signal.SIGKILL:
            with pytest.raises(ZeroDivisionError), drafting(folder, True):
                raise ZeroDivisionError
        assert shown(folder) in (OLD | MINE, NEW | MINE)
        fill(folder, {"list.txt": "last"})
        assert shown(folder) == MINE | {"list.txt": "last"} and len(list(folder.glob(".*"))) == 1


def test_one_file_replaces_only_itself(tmp_path):
    path = tmp_path / "plot.svg"
    publish_own(path, b"first")
    publish_own(path, b"again")
    assert path.read_bytes() == b"again"
    path.write_bytes(b"first")
    with pytest.raises(SynthrenderError, match="no record"):
        publish_own(path, b"third")
    assert path.read_bytes() == b"first"


def test_preview_and_blend_spare_a_users_file(dogs, tmp_path):
    Image.new("RGB", (8, 8)).save(photo := tmp_path / "photo.jpg")
    before = photo.read_bytes()
    assert_refused(run("preview", dogs, "-o", photo), "photo.jpg exists")
    assert photo.read_bytes() == before
    for count in (1, 2):
        assert run("preview", dogs, "-o", tmp_path / "sheet.png", "-n", count, "--tile", 16).returncode == 0
    assert Image.open(tmp_path / "sheet.png").size == (32, 16)

    publish_own(scene := tmp_path / "scene.blend", b"an earlier scene")
    assert run("blend", dogs, 0, "-o", scene).returncode == 0
    scene.write_bytes(edited := scene.read_bytes() + b"edited")
    assert_refused(run("blend", dogs, 0, "-o", scene), "scene.blend exists")
    assert scene.read_bytes() == edited and len(edited) > 1000
