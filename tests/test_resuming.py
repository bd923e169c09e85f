"""A dataset goes on only with what gives the same samples, and is refused for nothing else."""

import json
import shutil
import subprocess
import sys

import pytest
from conftest import DOGS
from helpers import ROOT, assert_refused, contents, run

import synthrender
from synthrender import SynthrenderError, kit
from synthrender.dataset.verify import verify

RECIPE = """
import numpy as np
from staging import light
from synthrender import kit

@kit.recipe(size=24, splits={"train": kit.Split(40, 40)})
def mine(draw):
    dog = kit.dog(draw, fur=0)
    camera = kit.Camera.framing(dog.outline, 60, 20, size=draw.size)
    return kit.Scene([dog], camera, kit.Sky(np.ones((2, 4, 3))), lights=[light(draw)])
"""
STAGING = """
from numbers_used import POWER
from synthrender import kit

def light(draw):
    return kit.Light("lamp", (1, 1, 2), POWER)
"""


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    folder = tmp_path_factory.mktemp("begun")
    for name, text in (("mine", RECIPE), ("staging", STAGING), ("numbers_used", "POWER = 50")):
        (folder / f"{name}.py").write_text(text)
    assert extend(folder, 3).returncode == 0
    return folder


@pytest.fixture
def mine(begun, tmp_path):
    return shutil.copytree(begun, tmp_path / "mine", ignore=shutil.ignore_patterns("__pycache__"))


def extend(folder, count=4):
    return run("render", folder / "mine.py", "-o", folder / "set", "-n", count, "--workers", 1)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_comments_and_rewording_strand_nothing(mine):
    edit(
        mine / "mine.py",
        "    dog = kit.dog(draw, fur=0)",
        "    # Smooth.\n    fur = 0\n    dog = kit.dog(draw, fur=fur)",
    )
    assert extend(mine).returncode == 0
    assert "all 4 samples" in verify(mine / "set")


@pytest.mark.parametrize(
    ("file", "old", "new", "count", "words"),
    [
        ("numbers_used.py", "50", "150", 4, "other pixels"),
        ("mine.py", "60, 20", "60, 20 + (draw.index == 2)", 3, "sample 2 now has other landmarks"),
    ],
)
def test_a_change_to_the_samples_is_refused_wherever_it_was_made(mine, file, old, new, count, words):
    before = contents(mine / "set")
    edit(mine / file, old, new)
    assert_refused(extend(mine, count), "different dataset", words)
    assert contents(mine / "set") == before


def test_blend_refuses_a_changed_recipe(mine):
    edit(mine / "numbers_used.py", "50", "150")
    assert_refused(run("blend", mine / "set", 0, "--recipe", mine / "mine.py", "-o", mine / "a.blend"), "other pixels")


def test_a_notebooks_variable_counts_too(tmp_path):
    def in_a_cell(strength):
        def scene(draw):
            dog = kit.dog(draw, fur=0)
            camera = kit.Camera.framing(dog.outline, 60, 20, size=draw.size)
            return kit.Scene([dog], camera, kit.hdri("lab", strength=strength), film=kit.Film(metering=0))

        return kit.recipe(size=16)(scene)

    synthrender.render(in_a_cell(0.5), tmp_path, 1)
    with pytest.raises(SynthrenderError, match="other pixels"):
        synthrender.render(in_a_cell(0.6), tmp_path, 2)
    assert len(synthrender.render(in_a_cell(0.5), tmp_path, 2)) == 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("revisions.REVISIONS.update(women=99, rooms=99)", None),
        ("revisions.REVISIONS.update(dogs=99)", ["other dogs", f"synthrender {synthrender.__version__}, the version"]),
        ("quality.QUALITIES['draft'] = quality.QUALITIES['standard']", ["quality's meaning has changed"]),
    ],
)
def test_a_later_version_goes_on_unless_it_changed_what_this_dataset_uses(copy, change, words):
    later = (
        f"import synthrender\nfrom synthrender import quality, revisions\nsynthrender.__version__ = '9.0'\n{change}\n"
    )
    code = [sys.executable, "-c", later + "from synthrender.cli import main; main()"]
    result = subprocess.run([*code, *DOGS, "-n", "11", "-o", copy], capture_output=True, text=True)
    if words:
        assert_refused(result, *words)
    else:
        assert "all 11 samples" in verify(copy), result.stderr


def test_a_dataset_of_an_earlier_release_names_that_release(tmp_path):
    folder = shutil.copytree(ROOT / "tests/data/format1", tmp_path / "set")
    stored = synthrender.open(folder).manifest
    choices = {"seed": stored.seed, "size": stored.size[0], "quality": stored.quality, "layers": stored.layers}
    with pytest.raises(SynthrenderError, match=r"begun by synthrender 0\.1\.0, the version to install"):
        synthrender.render("sydog", folder, 4, settings=stored.settings, **choices)


def test_a_forgotten_count_is_taken_back(copy):
    edit_manifest(copy, lambda manifest: manifest.update(count=24_000))
    assert_refused(run("verify", copy), "incomplete")
    assert "shrinks from 24000 samples to 10" in run(*DOGS, "-n", 8, "-o", copy).stderr
    assert "all 10 samples" in verify(copy)


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest: manifest["landmark_names"].reverse(),
        lambda manifest: manifest["flip"].sort(),
        lambda manifest: manifest["edges"].pop(),
        lambda manifest: manifest["joint_names"].sort(),
        lambda manifest: manifest["layers"].pop(),
        lambda manifest: manifest["pairs"].append(["nose", "chin"]),
    ],
)
def test_an_edited_manifest_neither_verifies_nor_reads_nor_is_repaired_to(copy, change):
    edit_manifest(copy, change)
    before = contents(copy)
    for use in (lambda: verify(copy), lambda: synthrender.open(copy)[0].landmarks):
        with pytest.raises(SynthrenderError, match="has been edited"):
            use()
    assert run(*DOGS, "-n", 10, "-o", copy, "--repair").returncode == 1
    assert contents(copy) == before
