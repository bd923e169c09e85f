"""Long runs."""

import runpy

import pytest
from helpers import ROOT

from synthrender.jobs.job import Job

pytestmark = pytest.mark.slow


def test_memory_does_not_grow_over_2000_images():
    benchmark = runpy.run_path(str(ROOT / "benchmarks/soak.py"))
    megabytes, seconds = benchmark["soak"](Job.checked("sydog", size=16), 2000)
    benchmark["report"](megabytes, seconds)
    assert megabytes.max() < 1500
    assert megabytes[1500:].mean() < megabytes[500:1000].mean() + 30
