"""Real processes that crash, hang, are stopped or run at once."""

import os
import signal
import subprocess
import time

import psutil
import pytest
from helpers import ROOT, assert_refused, assert_same_samples, command, run

import synthrender

RENDER = ("render", ROOT / "tests/recipes/faulty.py", "--shard-size", 4, "--workers", 2, "--quality", "draft")
COUNT = 12


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    assert run(*RENDER, "-n", COUNT, "-o", folder).returncode == 0
    return synthrender.open(folder)


def assert_completes(folder, undisturbed, count=COUNT):
    assert run(*RENDER, "-n", count, "-o", folder).returncode == 0
    assert run("verify", folder).returncode == 0
    assert_same_samples(synthrender.open(folder)[:COUNT], undisturbed)


def running(folder, count):
    """A render that has stored its first shard, and its workers."""
    process = subprocess.Popen(command(*RENDER, "-n", count, "-o", folder), stderr=subprocess.PIPE, text=True)
    while not list(folder.glob("*.h5")):
        assert process.poll() is None
        time.sleep(0.01)
    return process, psutil.Process(process.pid).children()


def assert_gone(workers):
    _, alive = psutil.wait_procs(workers, timeout=10)
    assert len(workers) == 2 and all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)


def test_a_crash_is_retried(undisturbed, tmp_path):
    environment = {**os.environ, "FAULT": "crash once", "FLAG": str(tmp_path / "flag")}
    assert run(*RENDER, "-n", COUNT, "-o", tmp_path / "set", env=environment).returncode == 0
    assert (tmp_path / "flag").exists()
    assert_same_samples(synthrender.open(tmp_path / "set"), undisturbed)


@pytest.mark.parametrize(("fault", "cause"), [("crash", "crashed"), ("hang", "hung")])
def test_a_sample_that_always_fails_is_named_after_the_rest_are_stored(fault, cause, undisturbed, tmp_path):
    result = run(*RENDER, "-n", COUNT, "-o", tmp_path, "--timeout", 4, env={**os.environ, "FAULT": fault})
    assert_refused(result, "sample 3 failed", cause)
    assert_refused(run("verify", tmp_path), "1 of 12 samples are missing (3)")
    assert_completes(tmp_path, undisturbed)


def test_an_error_in_a_recipe_points_at_its_line(tmp_path):
    result = run(*RENDER, "-n", COUNT, "-o", tmp_path, env={**os.environ, "FAULT": "raise"})
    line = (ROOT / "tests/recipes/faulty.py").read_text().splitlines().index(
        '        raise ValueError("no such luck")'
    ) + 1
    assert_refused(result, f"faulty.py, line {line}: ValueError: no such luck")
    assert [path.name for path in tmp_path.glob("*.h5")] == ["000000000-000000002.h5"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_render_leaves_no_worker_and_can_be_finished(number, undisturbed, tmp_path):
    process, workers = running(tmp_path, 60)
    process.send_signal(number)
    errors = process.communicate(timeout=30)[1]
    assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert "Traceback" not in errors
    assert_gone(workers)
    assert_completes(tmp_path, undisturbed, 60)


def test_two_identical_jobs_at_once(undisturbed, tmp_path):
    jobs = [subprocess.Popen(command(*RENDER, "-n", COUNT, "-o", tmp_path / "set")) for _ in range(2)]
    assert [job.wait() for job in jobs] == [0, 0]
    assert_completes(tmp_path / "set", undisturbed)
