"""Ray on loopback nodes, the Kubernetes job, and very large sets."""

import json
import subprocess
import sys
import time

import pytest
import yaml
from helpers import ROOT, assert_refused, assert_same_samples, command, run

import synthrender
from synthrender.dataset.spans import shard_name
from synthrender.errors import SynthrenderError
from synthrender.jobs.cluster import RayCrew
from synthrender.jobs.job import Job

RECIPE = """
from synthrender import kit
import angles

@kit.recipe(size=24)
def travelling(draw):
    dog = kit.dog(draw, fur=0)
    return kit.Scene([dog], kit.Camera.framing(dog.outline, angles.AZIMUTH, 20, size=draw.size), kit.hdri("city"))
"""

WITNESS = """
import os, pathlib
from synthrender import kit

@kit.recipe(size=16)
def witness(draw):
    folder = pathlib.Path({folder!r})
    if draw.index:
        (folder / f"node {{os.environ['RAY_RAYLET_PID']}} worker {{os.getppid()}}").touch()
    if draw.index == 9 and (count := len(list(folder.glob("killed*")))) < {kills}:
        (folder / f"killed {{count}}").touch()
        os.kill(os.getpid(), 9)
    dog = kit.dog(draw, fur=0)
    return kit.Scene([dog], kit.Camera.framing(dog.outline, 60, 20, size=draw.size), kit.hdri("city"))
"""
NODE = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 100_000_000}


@pytest.fixture
def cluster(monkeypatch):
    """A head with no cores, as an idle autoscaling cluster has."""
    # This keeps every Ray process on the loopback address.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray
    from ray.cluster_utils import Cluster

    cluster = Cluster(initialize_head=True, head_node_args={**NODE, "num_cpus": 0, "include_dashboard": False})
    yield cluster
    ray.shutdown()
    cluster.shutdown()


def witness(folder, kills=0):
    (folder / "witness.py").write_text(WITNESS.format(folder=str(folder), kills=kills))
    return folder / "witness.py"


def wait_until(condition, job):
    while not condition():
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.05)


@pytest.mark.slow
def test_ray_asks_for_nodes_and_uses_each_that_joins(cluster, tmp_path):
    from ray.autoscaler.v2.sdk import get_cluster_status

    def wanted():
        demands = get_cluster_status(cluster.address).resource_demands.ray_task_actor_demand
        return sum(each.count for demand in demands for each in demand.bundles_by_count)

    arguments = ("render", witness(tmp_path), "-o", tmp_path / "set", "-n", 100_000, "--quality", "draft")
    job = subprocess.Popen(command(*arguments, "--ray", cluster.address), stderr=subprocess.PIPE, text=True)
    try:
        # Ray takes a node's word for its GPUs.
        for workers, resources in ((1, {"num_gpus": 1}), (3, {"num_cpus": 2})):
            wait_until(wanted, job)
            cluster.add_node(**NODE | resources)
            wait_until(lambda workers=workers: len(list(tmp_path.glob("node *"))) == workers, job)
        wait_until(lambda: wanted() == 3, job)
    finally:
        job.terminate()
        errors = job.communicate(timeout=60)[1]
    assert len({path.name.split()[1] for path in tmp_path.glob("node *")}) == 2
    assert errors.count("waiting for the Ray cluster") == 1 and "Traceback" not in errors, errors


@pytest.mark.slow
def test_ray_passes_a_busy_node_by_sheds_workers_and_gives_all_back(cluster, tmp_path, monkeypatch):
    import ray

    cluster.add_node(**NODE, num_gpus=1)
    cluster.add_node(**NODE | {"num_cpus": 3})
    ray.init(cluster.address)
    neighbour = ray.remote(num_cpus=1, num_gpus=1)(type("Neighbour", (), {"run": lambda self: None})).remote()
    ray.get(neighbour.run.remote())
    job = Job.checked(witness(tmp_path, kills=3), quality="draft")
    with pytest.warns() as said, RayCrew(job, cluster.address, "auto", "auto", 2, None) as crew:
        for indices in (range(40), [50, 7]):
            assert [sample["index"] for sample in crew.samples(indices)] == list(indices)
        assert crew.size == 2 and crew.hardware.engine == "cycles"
    assert sum("fewer workers" in str(each.message) for each in said) == 1
    while ray.available_resources().get("CPU") != 3:
        time.sleep(0.05)
    monkeypatch.setattr("synthrender.jobs.job.__version__", "0.0.1")
    ray.kill(neighbour)
    with pytest.raises(SynthrenderError, match="synthrender is another version"):
        RayCrew(job, cluster.address, "auto", "auto", None, None)


@pytest.mark.slow
def test_ray_finishes_the_set_when_a_node_dies(cluster, tmp_path):
    home = tmp_path / "recipe"
    home.mkdir()
    (home / "travelling.py").write_text(RECIPE)
    (home / "angles.py").write_text("AZIMUTH = 60\n")
    arguments = ("render", home / "travelling.py", "-n", 120, "--shard-size", 8, "--quality", "draft")
    assert run(*arguments, "-o", tmp_path / "local").returncode == 0

    address, (_, doomed) = cluster.address, [cluster.add_node(**NODE) for _ in range(2)]
    job = subprocess.Popen(
        command(*arguments, "-o", tmp_path / "ray", "--ray", address), stderr=subprocess.PIPE, text=True
    )
    wait_until((tmp_path / "ray/manifest.json").exists, job)
    # From here on the nodes can only have the recipe that travelled with the job.
    home.rename(tmp_path / "gone")
    wait_until(lambda: len(list((tmp_path / "ray").glob("*.h5"))) >= 8, job)
    cluster.remove_node(doomed, allow_graceful=False)
    assert job.poll() is None
    errors = job.communicate(timeout=300)[1]
    assert job.returncode == 0 and "workers: 2" in errors, errors
    (tmp_path / "gone").rename(home)
    (home / "travelling.py").write_text(RECIPE.replace("fur=0", "fur=2"))
    assert_refused(run(*arguments, "-o", tmp_path / "bad", "--ray", address), "line 7", "option fur")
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
