"""Shared by the tests."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from synthrender.jobs.job import Job

ROOT = Path(__file__).parent.parent
QUICK = ("--size", "48", "--quality", "draft")


def command(*arguments):
    return [sys.executable, "-m", "synthrender", *map(str, arguments)]


def run(*arguments, **options):
    return subprocess.run(command(*arguments), capture_output=True, text=True, **options)


def assert_refused(result, *words):
    """One line that names the cause, a failing status, and nothing on standard output."""
    errors = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    assert result.returncode != 0
    assert len(errors) == 1 and "Traceback" not in result.stderr, result.stderr
    assert all(word in errors[0] for word in words), errors[0]
    assert result.stdout == ""


def scenes(recipe, count, seed=0, split="train", size=None, quality="standard", **settings):
    """Each scene with the draw that made it. No Blender is needed."""
    job = Job.checked(recipe, settings, seed, split, size, quality)
    for index in range(count):
        draw = job.draw(index)
        yield job.recipe.scene(draw), draw


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def assert_same_samples(first, second, images=True):
    assert len(first) == len(second) > 0
    for a, b in zip(first, second):
        assert (a.index, a.params) == (b.index, b.params)
        for name in ("landmarks", "landmarks_3d", "visibility", "occluder", "bbox", "subject_id", "extrinsics"):
            np.testing.assert_array_equal(getattr(a, name), getattr(b, name))
        if images:
            np.testing.assert_array_equal(a.image, b.image)
