"""`blender -b -P`, with the executable that SYNTHRENDER_BLENDER names, or the one on the PATH."""

import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from helpers import ROOT, run

import synthrender

BLENDER = os.environ.get("SYNTHRENDER_BLENDER") or shutil.which("blender")
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not BLENDER, reason="no Blender executable")]


def call(script, *arguments):
    return [BLENDER, "-b", "-P", str(ROOT / script), *(["--", *map(str, arguments)] if arguments else [])]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    environment = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path_factory.mktemp("blender")), "PYTHONPATH": ""}
    before = subprocess.run(call("recipes/sydog.py"), env=environment, capture_output=True, text=True)
    assert before.returncode != 0 and "install_in_blender.py" in before.stderr
    subprocess.run(call("install_in_blender.py"), env=environment, check=True)
    return environment


@pytest.mark.parametrize("recipe", ["sydog", "synhuman"])
def test_it_gives_the_same_labels_as_the_command(environment, recipe, tmp_path):
    options = ("-n", 4, "--size", 64, "--seed", 5)
    result = subprocess.run(
        call(f"recipes/{recipe}.py", "-o", tmp_path / "a", *options), env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    assert f"workers: {min(4, len(os.sched_getaffinity(0)))}" in result.stderr
    assert run("render", recipe, "-o", tmp_path / "b", *options).returncode == 0
    assert (
        synthrender.open(tmp_path / "a").manifest.fingerprint == synthrender.open(tmp_path / "b").manifest.fingerprint
    )
    for a, b in zip(synthrender.open(tmp_path / "a"), synthrender.open(tmp_path / "b"), strict=True):
        np.testing.assert_allclose(a.landmarks, b.landmarks, atol=1e-3)
        np.testing.assert_array_equal(a.occluder, b.occluder)
        assert np.corrcoef(a.image.ravel(), b.image.ravel())[0, 1] > 0.9


def test_it_fails_with_a_failing_status(environment, tmp_path):
    result = subprocess.run(
        call("recipes/synhuman.py", "-o", tmp_path, "--set", "age=9"), env=environment, capture_output=True, text=True
    )
    assert result.returncode == 1 and "Error: option age" in result.stderr


def test_without_arguments_it_starts_on_the_whole_split(environment, tmp_path):
    process = subprocess.Popen(call("recipes/synhuman.py"), env=environment, cwd=tmp_path)
    while not (tmp_path / "out/synhuman/manifest.json").exists():
        assert process.poll() is None
        time.sleep(0.1)
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) == 128 + signal.SIGTERM
    with pytest.warns(UserWarning, match="of 22760"):
        synthrender.open(tmp_path / "out/synhuman")
