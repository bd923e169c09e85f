"""What is chosen for machines that are described, not present. No GPU is needed, and none is used."""

import os
import subprocess
from dataclasses import replace

import psutil
import pytest
from helpers import ROOT
from loky import cpu_count

from synthrender.errors import SynthrenderError
from synthrender.jobs.capacity import cycles_environment, seats
from synthrender.jobs.hardware import GPU_MASKS, Gpu, Hardware, Survey, choose
from synthrender.jobs.job import Job
from synthrender.jobs.machine import cores, free_gpu_memory, free_memory
from synthrender.jobs.placement import Berth, places

GB, MIB = 10**9, 2**20
OURS, THEIRS = (Gpu("RTX", "OPTIX", f"CUDA_RTX_0000:{bus}:00_OptiX", 24 * GB) for bus in ("41", "01"))
MASKED = ["CUDA_VISIBLE_DEVICES"]
CPU = Hardware("cycles", (), "")


class Described(Survey):
    def __init__(self, gpus, masks=(), hidden=(), maker="NVIDIA", has_software_gl=True):
        self.gpus, self.masks, self.denoiser = tuple(gpus), masks, True
        self.hidden, self.maker, self.has_software_gl, self.touched_a_gpu = hidden, maker, has_software_gl, False

    def unmasked_gpus(self):
        return (*self.hidden, *(replace(gpu, free=None) for gpu in self.gpus))

    def opengl(self, software):
        self.touched_a_gpu |= not software
        return ("llvmpipe", "SOFTWARE") if software and self.has_software_gl else ("a card", self.maker)


@pytest.fixture(autouse=True)
def without_the_users_factor(monkeypatch):
    monkeypatch.delenv("CYCLES_CONCURRENT_STATES_FACTOR", raising=False)


def job(size=256, quality="standard"):
    return Job.checked("sydog", size=size, quality=quality)


def cards(*gigabytes, backend="OPTIX", engine="cycles"):
    return Hardware(engine, tuple(Gpu("card", backend, "", each and each * GB) for each in gigabytes), "")


@pytest.mark.parametrize(
    ("survey", "device", "engine", "gpus"),
    [
        (Described([OURS]), "auto", "eevee", 1),
        (Described([OURS]), "cpu", "cycles", 0),
        (Described([OURS], MASKED), "auto", "eevee", 1),
        (Described([OURS], MASKED, [THEIRS]), "auto", "cycles", 1),
        (Described([OURS], MASKED, [THEIRS]), "gpu", "cycles", 1),
        (Described([], MASKED, [THEIRS]), "auto", "cycles", 0),
        (Described([OURS, THEIRS]), "auto", "cycles", 2),
        (Described([OURS], maker="INTEL"), "auto", "cycles", 1),
        (Described([OURS], maker="SOFTWARE"), "auto", "cycles", 1),
        (Described([], maker="AMD"), "gpu", "eevee", 1),
    ],
)
def test_auto_takes_eevee_only_where_it_must_land_on_our_gpu(survey, device, engine, gpus):
    hardware = choose(survey, "auto", device)
    assert (hardware.engine, len(hardware.gpus)) == (engine, gpus)
    assert not (survey.hidden and survey.touched_a_gpu)


@pytest.mark.parametrize(
    ("survey", "device"),
    [
        (Described([OURS], MASKED, [THEIRS]), "auto"),
        (Described([], MASKED, [THEIRS]), "gpu"),
        (Described([], MASKED, [THEIRS], has_software_gl=False), "auto"),
        (Described([], ["ROCR_VISIBLE_DEVICES"], maker="AMD"), "gpu"),
    ],
)
def test_eevee_is_refused_where_it_may_take_anothers_gpu(survey, device):
    with pytest.raises(SynthrenderError, match=f"Eevee ignores {survey.masks[0]}.*--engine cycles"):
        choose(survey, "eevee", device)
    assert not survey.touched_a_gpu


@pytest.mark.parametrize(("gpus", "device"), [([], "auto"), ([OURS], "cpu")])
def test_eevee_keeps_to_software_when_no_gpu_is_ours_or_wanted(gpus, device):
    survey = Described(gpus, MASKED, [THEIRS])
    assert choose(survey, "eevee", device) == Hardware("eevee", (), "Eevee on software OpenGL", True)
    assert not survey.touched_a_gpu


@pytest.mark.parametrize(
    ("hardware", "memory", "size", "expected"),
    [
        (cards(24), 64, 256, [0] * 8),
        (cards(8), 64, 256, [0] * 5),
        (cards(8), 64, 1024, [0]),
        (cards(24), 8, 256, [0] * 5),
        (cards(None), 64, 256, [0] * 3),
        (cards(1, 5, 4), 64, 256, [1, 2, 1, 2, 1]),
        (cards(0.5, 1), 64, 256, [1]),
        (cards(12, backend="ONEAPI"), 64, 256, [0] * 2),
        (cards(None, backend="METAL"), 10, 256, [0]),
        (cards(None, backend="METAL"), 56, 256, [0] * 6),
        (cards(24, engine="eevee"), 64, 256, [0] * 12),
        (cards(4, engine="eevee"), 64, 256, [0] * 3),
        (CPU, 8, 256, [None] * 11),
        (CPU, 8, 2048, [None] * 2),
        (CPU, 0, 4096, [None]),
        (replace(CPU, engine="eevee"), 8, 256, [None] * 3),
    ],
)
def test_workers_fit_the_memory_that_is_free(hardware, memory, size, expected):
    assert seats(job(size), hardware, memory * GB) == expected


def test_cycles_takes_room_for_one_pictures_paths_unless_the_user_says_otherwise(monkeypatch):
    name = "CYCLES_CONCURRENT_STATES_FACTOR"
    factors = [cycles_environment(each)[name] for each in (job(16), job(256), job(512), job(256, "high"))]
    assert factors == ["0.125", "0.125", "0.5", "1"]
    for value in ("1", "0", "much"):
        monkeypatch.setenv(name, value)
        assert cycles_environment(job())[name] == value and seats(job(), cards(10), 64 * GB) == [0, 0]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": 9000, "memory.stat": "anon 1500\nfile 7000\nshmem 500"}),
        ("0::/user", {"user/memory.max": "max", "user/memory.high": 7000, "user/memory.stat": "anon 0"}),
        (
            "0::/job/step",
            {
                "job/step/memory.max": "max",
                "job/step/memory.stat": "anon 10",
                "job/memory.max": 8000,
                "job/memory.stat": "anon 1000",
            },
        ),
        (
            "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1",
            {"memory/memory.limit_in_bytes": 8000, "memory/memory.stat": "total_cache 5000\ntotal_rss 1000"},
        ),
    ],
)
def test_a_cgroups_limit_counts_and_its_file_cache_does_not(groups, files, tmp_path):
    write(tmp_path, {"proc/self/cgroup": groups})
    write(tmp_path / "sys/fs/cgroup", files)
    assert free_memory({}, tmp_path) == 7000


def test_slurms_grant_counts(tmp_path):
    assert free_memory({"SLURM_MEM_PER_NODE": "20"}, tmp_path) == 20 * MIB
    assert free_memory({"SLURM_MEM_PER_CPU": "5", "SLURM_CPUS_ON_NODE": "3"}, tmp_path) == 15 * MIB
    assert free_memory({"SLURM_MEM_PER_GPU": "5", "SLURM_GPUS_ON_NODE": "2"}, tmp_path) == 10 * MIB
    assert 20 * MIB < free_memory({"SLURM_MEM_PER_NODE": "0"}, tmp_path) < psutil.virtual_memory().total
    assert [cores({"SLURM_CPUS_ON_NODE": each}) for each in ("1", "9999", "")] == [1, cpu_count(), cpu_count()]


def program(folder, name, script):
    write(folder, {name: f"#!/bin/sh\n{script}"})
    (folder / name).chmod(0o755)


def test_free_gpu_memory_is_asked_of_the_driver_by_address(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert free_gpu_memory(OURS.id) is None
    program(tmp_path, "nvidia-smi", 'case $1 in --id=0000:41:00.0) echo 7000;; *) echo "[N/A]";; esac')
    write(tmp_path / "sys/bus/pci/devices/0000:0c:00.0", {"mem_info_vram_total": 900, "mem_info_vram_used": 100})
    ids = (OURS.id, "CUDA_A_B_0000:41:00", THEIRS.id, "HIP_RX_0000:0c:00", "HIP_RX_0000:0d:00", "METAL_Apple M2")
    assert [free_gpu_memory(each, tmp_path) for each in ids] == [7000 * MIB, 7000 * MIB, None, 800, None, None]


def test_a_node_is_divided_between_its_gpus_and_its_other_cores():
    first, core = Berth(1, 1 / 8), Berth(1, 0)
    assert places(job(), 4, 0, CPU, 64 * GB, "auto") == [core] * 4
    assert places(job(), 9, 0, CPU, 3 * GB, "auto") == [core, Berth(2, 0), Berth(3, 0), Berth(3, 0)]
    assert places(job(), 8, 2, cards(5), 64 * GB, "auto") == [first, *[Berth(1, 0.333)] * 5, core, core]
    assert places(job(), 8, 2, cards(5), 64 * GB, "gpu") == [first, *[Berth(1, 0.333)] * 5]
    assert places(job(), 4, 4, cards(80), 64 * GB, "auto") == [first, *[Berth(1, 1)] * 3]
    assert places(job(), 8, 1, cards(80), 0, "auto") == [first]
    assert places(job(), 2, 1, CPU, 64 * GB, "auto") == [first, core]


def test_the_slurm_script_hands_on_the_jobs_share_and_the_users_options(tmp_path):
    program(tmp_path, "apptainer", 'echo "$@"; env')
    grant = {"SLURM_CPUS_ON_NODE": "8", "SLURM_MEM_PER_CPU": "1500", **dict.fromkeys(GPU_MASKS, "2")}
    array = {"SLURM_ARRAY_TASK_ID": "3", "SLURM_ARRAY_TASK_COUNT": "4", "SLURM_ARRAY_TASK_MAX": "3"}

    def submit(*options, **environment):
        arguments = ["bash", ROOT / "docker/render.sbatch", "x.sif", tmp_path / "set", "sydog", *options]
        environment["PATH"] = f"{tmp_path}:{os.environ['PATH']}"
        return subprocess.run(arguments, env=environment, capture_output=True, text=True)

    call, *variables = submit("--workers", "3", **grant, **array, SLURM_JOB_GPUS="2").stdout.splitlines()
    assert call.endswith("--nv x.sif render sydog --workers 3 -o /data --part 3/4")
    assert {f"APPTAINERENV_{name}={value}" for name, value in grant.items()} <= set(variables)
    call, *variables = submit(CUDA_VISIBLE_DEVICES="").stdout.splitlines()
    assert call.endswith(":/data x.sif render sydog -o /data --part 0/1")
    assert [each for each in variables if "APPTAINERENV" in each] == ["APPTAINERENV_CUDA_VISIBLE_DEVICES="]
    for result in (submit("--part", "0/2"), submit("-o", "x"), submit(**array | {"SLURM_ARRAY_TASK_MAX": "4"})):
        assert result.returncode == 2 and result.stderr.startswith("Error: ") and not result.stdout
