"""The cores and memory that this process may use. Memory is in bytes."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import psutil
from loky import cpu_count

_CGROUPS = (
    ("", "memory.max", ("anon", "shmem")),
    ("", "memory.high", ("anon", "shmem")),
    ("memory", "memory.limit_in_bytes", ("total_rss", "total_shmem")),
)
"""For versions 2 and 1: the controller, a limit's file, and the memory that the kernel cannot take back."""


def cores(environment: Mapping[str, str] = os.environ) -> int:
    """Slurm does not always enforce what it grants."""
    return min(cpu_count(), _slurm(environment, "CPUS_ON_NODE") or cpu_count())


def free_memory(environment: Mapping[str, str] = os.environ, root: Path = Path("/")) -> int:
    granted = (
        _slurm(environment, "MEM_PER_NODE")
        or _slurm(environment, "MEM_PER_CPU") * _slurm(environment, "CPUS_ON_NODE")
        or _slurm(environment, "MEM_PER_GPU") * _slurm(environment, "GPUS_ON_NODE")
    )
    available = psutil.virtual_memory().available
    return max(0, min(available, granted * 2**20 or available, *_left_in_cgroups(root)))


def free_gpu_memory(identity: str, root: Path = Path("/")) -> int | None:
    """For the device that Cycles gives this id, if its driver tells."""
    if not (match := re.fullmatch(r"(CUDA|HIP)_.*_([0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2})(_OptiX)?", identity)):
        return None
    address = f"{match[2]}.0"
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        if match[1] == "HIP":
            device = root / "sys/bus/pci/devices" / address
            total, used = (int((device / f"mem_info_vram_{name}").read_text()) for name in ("total", "used"))
            return total - used
        query = ["nvidia-smi", f"--id={address}", "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
        return int(subprocess.run(query, capture_output=True, check=True, timeout=30).stdout) * 2**20
    return None


def _slurm(environment: Mapping[str, str], name: str) -> int:
    value = environment.get(f"SLURM_{name}", "")
    return int(value) if value.isdecimal() else 0


def _left_in_cgroups(root: Path) -> Iterator[int]:
    """Any group above ours may hold the limit. In a container, only the topmost is there to read."""
    try:
        rows = [line.split(":", 2) for line in (root / "proc/self/cgroup").read_text().splitlines()]
    except OSError:
        return
    groups = {name: Path(path) for _, names, path in rows for name in names.split(",")}
    for controller, limit, held in _CGROUPS:
        group = groups.get(controller, Path("/")).relative_to("/")
        for each in (group, *group.parents):
            folder = root / "sys/fs/cgroup" / controller / each
            with suppress(OSError, ValueError):
                usage = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
                yield int((folder / limit).read_text()) - sum(int(usage.get(name, 0)) for name in held)
