"""Ray on two loopback nodes, the Kubernetes job, and very large sets."""

import json
import subprocess
import sys
import time

import pytest
import yaml
from helpers import ROOT, assert_refused, assert_same_samples, command, run

import synthrender
from synthrender.dataset.spans import shard_name

RECIPE = """
from synthrender import kit
import angles

@kit.recipe(size=24)
def travelling(draw):
    dog = kit.dog(draw, fur=0)
    return kit.Scene([dog], kit.Camera.framing(dog.outline, angles.AZIMUTH, 20, size=draw.size), kit.hdri("city"))
"""


@pytest.mark.slow
def test_ray_finishes_the_set_when_a_node_dies(tmp_path, monkeypatch):
    # This keeps every Ray process on the loopback address.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    from ray.cluster_utils import Cluster

    home = tmp_path / "recipe"
    home.mkdir()
    (home / "travelling.py").write_text(RECIPE)
    (home / "angles.py").write_text("AZIMUTH = 60\n")
    arguments = ("render", home / "travelling.py", "-n", 120, "--shard-size", 8, "--quality", "draft")
    assert run(*arguments, "-o", tmp_path / "local").returncode == 0

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100_000_000}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    address = cluster.address
    try:
        doomed = cluster.add_node(**node)
        job = subprocess.Popen(
            command(*arguments, "-o", tmp_path / "ray", "--ray", address), stderr=subprocess.PIPE, text=True
        )
        while not (tmp_path / "ray/manifest.json").exists():
            assert job.poll() is None, job.stderr.read()
            time.sleep(0.01)
        # From here on the nodes can only have the recipe that travelled with the job.
        home.rename(tmp_path / "gone")
        while len(list((tmp_path / "ray").glob("*.h5"))) < 4:
            assert job.poll() is None, job.stderr.read()
            time.sleep(0.01)
        cluster.remove_node(doomed, allow_graceful=False)
        assert job.poll() is None
        errors = job.communicate(timeout=300)[1]
        assert job.returncode == 0 and "workers: 2" in errors, errors
        (tmp_path / "gone").rename(home)
        (home / "travelling.py").write_text(RECIPE.replace("fur=0", "fur=2"))
        assert_refused(run(*arguments, "-o", tmp_path / "bad", "--ray", address), "line 7", "option fur")
    finally:
        cluster.shutdown()
    assert_refused(run("render", "sydog", "-o", tmp_path / "late", "--ray", address), "cannot use the Ray cluster")
    assert run("verify", tmp_path / "ray").returncode == 0
    assert_same_samples(synthrender.open(tmp_path / "ray"), synthrender.open(tmp_path / "local"))


@pytest.mark.slow
def test_the_kubernetes_job_fits_its_schema():
    import kubernetes_validate

    job = yaml.safe_load((ROOT / "docker/job.yaml").read_text())
    kubernetes_validate.validate(job, "1.33", strict=True)
    assert job["spec"]["template"]["spec"]["containers"][0]["args"][-1] == f"$(PART)/{job['spec']['completions']}"


def test_ten_million_samples_are_planned_and_opened_in_little_memory(tmp_path):
    arguments = ("render", ROOT / "tests/recipes/faulty.py", "-o", tmp_path, "--quality", "draft")
    assert run(*arguments, "-n", 2, "--shard-size", 128).returncode == 0
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"count": 10_000_000}))
    for start in range(2, 9_999_998, 128):
        (tmp_path / shard_name(range(start, min(start + 128, 9_999_998)))).symlink_to(shard_name(range(2)))
    code = (
        "import psutil, synthrender\n"
        f"synthrender.render({str(arguments[1])!r}, {str(tmp_path)!r}, 10_000_000, quality='draft')\n"
        f"dataset = synthrender.open({str(tmp_path)!r})\n"
        "print(len(dataset), dataset[-1].index, psutil.Process().memory_info().rss < 250e6)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.stdout == "10000000 9999999 True\n", result.stderr
