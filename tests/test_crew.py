"""Real workers that run out of memory, compile shaders, or lose their parent."""

import os
import subprocess
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import psutil
import pytest
from helpers import ROOT

from synthrender import kit
from synthrender.blender.process.worker import OutOfMemory, Worker, WorkerLost
from synthrender.errors import SynthrenderError
from synthrender.jobs.crew import Crew, Failure
from synthrender.jobs.job import Job

FAULTY = ROOT / "tests/recipes/faulty.py"


class OnArrival:
    """Calls a function in the worker that unpickles it."""

    def __init__(self, function):
        self.function = function

    def __reduce__(self):
        return self.function, ()


def hungry_job(folder, times):
    """Sample 1 ends its worker as the kernel would, the first so many times."""

    @kit.recipe(kit.DOG_OPTIONS, size=16)
    def hungry(draw):
        if draw.index == 1 and (count := len(os.listdir(folder))) < times:
            (folder / str(count)).touch()
            os.kill(os.getpid(), 9)
        draw.subject().fix(fur=0)
        dog = kit.dog(draw)
        return kit.Scene([dog], kit.Camera.framing(dog.outline, 60, 20, size=draw.size), kit.Sky(np.ones((2, 4, 3))))

    return Job.checked(hungry, quality="draft")


def test_running_out_of_memory_costs_workers_and_no_attempts(tmp_path):
    with Crew(hungry_job(tmp_path, 4), "cycles", "cpu", 3) as crew, warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        assert [sample["index"] for sample in crew.samples(range(3))] == [0, 1, 2]
        assert [sample["index"] for sample in crew.samples([5, 4])] == [5, 4]
        assert crew.size == 1 and len(os.listdir(tmp_path)) == 4
    assert sum("fewer workers" in str(each.message) for each in said) == 1


@pytest.mark.slow
def test_a_sample_that_never_fits_fails_and_gives_the_workers_back(tmp_path):
    with Crew(hungry_job(tmp_path, 99), "cycles", "cpu", 2) as crew, pytest.warns(match="fewer workers"):
        failure, sample = crew.samples([1, 2])
        assert isinstance(failure, Failure) and "no memory" in failure.cause and sample["index"] == 2
        assert crew.size == 2 and len(os.listdir(tmp_path)) == 4


def test_the_default_crew_fits_the_memory_granted(monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "1000")
    before = set(psutil.Process().children())
    with Crew(Job.checked(FAULTY), "cycles", "cpu") as crew:
        assert crew.size == len(set(psutil.Process().children()) - before) == 1


def test_a_workers_errors_are_told_apart():
    def raising(error):
        def fail():
            raise error

        return OnArrival(fail)

    def starve_a_recipe():
        from synthrender.blame import blaming

        with blaming("recipe.py"):
            np.empty(2**60, np.uint8)

    def abort_as_blender_does():
        os.write(2, b"Malloc returns null: len=9 in x, total 9\nWriting: blender.crash.txt\n")
        os._exit(1)

    missing = "libx.so: cannot open shared object file"
    cases = [
        (raising(RuntimeError("Error: System is out of GPU memory")), OutOfMemory, "GPU memory"),
        (raising(RuntimeError("Error: System is out of GPU and shared host memory")), OutOfMemory, "host"),
        (raising(RuntimeError("Error: Failed to retain CUDA context (Out of memory)")), OutOfMemory, "CUDA"),
        (raising(RuntimeError("Error: OPTIX_ERROR_DEVICE_OUT_OF_MEMORY in optixLaunch")), OutOfMemory, "OPTIX"),
        (raising(MemoryError()), OutOfMemory, "out of memory"),
        (OnArrival(starve_a_recipe), OutOfMemory, "recipe.py"),
        (raising(RuntimeError("Error: Illegal address in CUDA queue")), WorkerLost, "Illegal"),
        (raising(OSError(missing)), WorkerLost, f"^OSError: {missing}$"),
        (raising(ImportError(missing, path="/site/cv2/cv2.so")), WorkerLost, f"^ImportError: {missing}$"),
        (raising(ImportError(missing, path="/site/bpy/__init__.so")), SynthrenderError, "cannot start.*libx11"),
        (OnArrival(input), WorkerLost, "EOFError"),
        (OnArrival(abort_as_blender_does), OutOfMemory, "Malloc returns null"),
    ]
    with Worker() as worker:
        for argument, kind, words in cases:
            with pytest.raises(SynthrenderError, match=words) as caught:
                worker.call("load", argument)
            assert caught.type is kind


def test_a_worker_can_be_started_without_a_mask(monkeypatch):
    def tell():
        raise SynthrenderError(f"mask {os.environ.get('CUDA_VISIBLE_DEVICES')}")

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    with Worker({"CUDA_VISIBLE_DEVICES": None}) as worker, pytest.raises(SynthrenderError, match="mask None"):
        worker.call("load", OnArrival(tell))


def test_a_busy_worker_does_not_outlive_its_parent(tmp_path):
    code = (
        "import pathlib, sys, time\n"
        "from synthrender.blender.process.worker import Worker\n"
        "class Busy:\n"
        "    __reduce__ = lambda self, flag=sys.argv[2]: (lambda: (open(flag, 'w'), time.sleep(3600)), ())\n"
        "Worker(scratch=pathlib.Path(sys.argv[1])).call('load', Busy())"
    )
    (scratch := tmp_path / "é 犬").mkdir()
    parent = subprocess.Popen([sys.executable, "-c", code, scratch, tmp_path / "busy"])
    while not (tmp_path / "busy").exists():
        assert parent.poll() is None
        time.sleep(0.05)
    (worker,) = psutil.Process(parent.pid).children()
    parent.kill()
    parent.wait()
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs([worker], timeout=10)[1])
    assert not list(scratch.iterdir())


@pytest.mark.slow
def test_one_worker_compiles_first_and_none_within_the_timeout(monkeypatch, tmp_path):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("MESA_SHADER_CACHE_DIR", str(tmp_path))
    events, call, job = [], Worker.call, Job.checked(FAULTY, quality="draft")

    def recorded(worker, name, *arguments, timeout=600):
        if name == "warm_up":
            assert timeout > 600
            events.append("begins")
        answer = call(worker, name, *arguments, timeout=timeout)
        if name == "warm_up":
            assert b"LIBGL_ALWAYS_SOFTWARE=1" in Path(f"/proc/{worker._process.pid}/environ").read_bytes()
            events.append("ends")
        return answer

    with Crew(job, "eevee", workers=1) as crew:
        (plain,) = crew.samples([0])
    monkeypatch.setattr(Worker, "call", recorded)
    with Crew(job, "eevee", workers=2, timeout=100) as crew:
        first, _ = crew.samples([0, 1])
        np.testing.assert_array_equal(first["images"], plain["images"])
        assert events == ["begins", "ends"] * 2
        for seat in crew._seats:
            seat.worker.kill()
        assert [sample["index"] for sample in crew.samples([2])] == [2]
        assert events == ["begins", "ends"] * 3
