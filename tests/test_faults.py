"""Real processes that crash, hang, are stopped or run at once."""

import os
import shutil
import signal
import subprocess
import time

import numpy as np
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


@pytest.mark.slow
def test_fifty_kills_at_random_moments(tmp_path):
    rng, count = np.random.default_rng(0), 1600
    for attempt in range(25):
        stored = len(list((tmp_path / "set").glob("*.h5")))
        process = subprocess.Popen(command(*RENDER, "-n", count, "-o", tmp_path / "set"), stderr=subprocess.DEVNULL)
        parent, seen = psutil.Process(process.pid), []
        # A third of the kills come during start-up, and the rest while shards are being written.
        # One child alone may be the `uname` that an import runs.
        while len(parent.children()) < 2 or (attempt % 3 and len(list((tmp_path / "set").glob("*.h5"))) == stored):
            assert process.poll() is None
            time.sleep(0.01)
        for victim in ("a worker", "the parent"):
            time.sleep(rng.uniform(0, 0.25))
            workers = parent.children()
            seen += workers
            (workers[rng.integers(len(workers))] if victim == "a worker" else parent).kill()
        process.wait()
        assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(seen, timeout=10)[1])
    assert len(list((tmp_path / "set").glob("*.h5"))) > 3
    assert run(*RENDER, "-n", count, "-o", tmp_path / "clean").returncode == 0
    assert run(*RENDER, "-n", count, "-o", tmp_path / "set").returncode == 0
    assert run("verify", tmp_path / "set").returncode == 0
    assert_same_samples(synthrender.open(tmp_path / "set"), synthrender.open(tmp_path / "clean"))


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_preemption_does_not_wait_for_a_long_sample(number, tmp_path):
    process = subprocess.Popen(command("render", "sydog", "-o", tmp_path, "--size", 2048, "--quality", "high"))
    while not (tmp_path / "manifest.json").exists():
        time.sleep(0.05)
    time.sleep(4)
    process.send_signal(number)
    assert process.wait(5) == 128 + number


@pytest.mark.slow
def test_a_full_disk(undisturbed, tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=160k", "tmpfs", tmp_path]).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        assert_refused(run(*RENDER, "-n", COUNT, "-o", tmp_path), "No space left")
        assert 0 < len(list(tmp_path.glob("*.h5"))) < 3 and not list(tmp_path.glob(".*"))
        subprocess.run(["mount", "-o", "remount,size=10m", tmp_path], check=True)
        assert_completes(tmp_path, undisturbed)
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_flipped_byte_is_found_and_replaced(undisturbed, tmp_path):
    path = shutil.copytree(undisturbed.folder, tmp_path / "set") / "000000004-000000007.h5"
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert_refused(run("verify", path.parent), path.name, "--repair")
    assert run(*RENDER, "-n", COUNT, "-o", path.parent, "--repair").returncode == 0
    assert_completes(path.parent, undisturbed)


def test_parts_may_change_in_number_between_attempts(undisturbed, tmp_path):
    assert run(*RENDER, "-n", COUNT, "-o", tmp_path, "--part", "2/3").returncode == 0
    jobs = [subprocess.Popen(command(*RENDER, "-n", COUNT, "-o", tmp_path, "--part", f"{i}/2")) for i in range(2)]
    assert [job.wait() for job in jobs] == [0, 0]
    assert_same_samples(synthrender.open(tmp_path), undisturbed)
