"""How many workers a machine has room for, and on which GPUs. Memory is in bytes."""

import math
import os
from contextlib import suppress

from synthrender.jobs.hardware import Gpu, Hardware
from synthrender.jobs.job import Job
from synthrender.quality import QUALITIES

WORKERS_PER_GPU = 8
_EEVEE_WORKERS = 12
"""Its workers spend most of their time away from the GPU."""
USABLE = 0.9
_UNKNOWN_GPU_MEMORY = 6e9
_STATES_FACTOR = "CYCLES_CONCURRENT_STATES_FACTOR"
_FEWEST_STATES = 2**20
"""How many paths Cycles makes room for on the smallest GPU, whatever the picture's size."""


def cycles_environment(job: Job) -> dict[str, str]:
    """Keeps Cycles from taking room on a GPU for more paths than a picture has. The user's own values stand."""
    paths = job.size[0] * job.size[1] * QUALITIES[job.quality].paths
    ours = {_STATES_FACTOR: str(min(max(paths / _FEWEST_STATES, 1 / 8), 1)), "CYCLES_METAL_GROW_PERCENT": "0"}
    return {name: os.environ.get(name, value) for name, value in ours.items()}


def worker_memory(job: Job, engine: str, gpu: Gpu | None) -> float:
    """Main memory for one worker, and for its samples that wait to be stored."""
    # Software OpenGL keeps all its buffers here, and a GPU's driver has needs of its own.
    fixed = 1.3e9 if gpu else 1.9e9 if engine == "eevee" else 0.6e9
    unified = _gpu_memory(job, engine, gpu) if gpu and gpu.backend == "METAL" else 0
    return fixed + 650 * job.size[0] * job.size[1] + 3 * job.sample_bytes + unified


def seats(job: Job, hardware: Hardware, memory: float) -> list[int | None]:
    """The GPU of each worker that fits, in the order to fill them. There is always one, since these are estimates."""
    room = max(1, int(USABLE * memory / worker_memory(job, hardware.engine, next(iter(hardware.gpus), None))))
    if not hardware.gpus:
        return [None] * room
    most = _EEVEE_WORKERS if hardware.engine == "eevee" else WORKERS_PER_GPU
    free = [_UNKNOWN_GPU_MEMORY if gpu.free is None else gpu.free for gpu in hardware.gpus]
    fits = [
        most if gpu.backend == "METAL" else int(USABLE * each / _gpu_memory(job, hardware.engine, gpu))
        for gpu, each in zip(hardware.gpus, free)
    ]
    in_turn: list[int | None] = [number for turn in range(most) for number, fit in enumerate(fits) if turn < fit]
    return in_turn[:room] or [free.index(max(free))]


def _gpu_memory(job: Job, engine: str, gpu: Gpu) -> float:
    fixed = 1e9 + 400 * job.size[0] * job.size[1]
    if engine == "eevee":
        return fixed + (0 if max(job.size) <= 256 else 0.4e9)
    # Only CUDA and HIP heed the factor. Metal starts from more paths, and in Blender 4.5 may double them.
    factor = {"METAL": 2.0, "ONEAPI": 1.0}.get(gpu.backend) or _states_factor(job)
    return fixed + 3e9 * factor


def _states_factor(job: Job) -> float:
    """Cycles ignores a value that it cannot use."""
    with suppress(ValueError):
        if 0 < (factor := float(cycles_environment(job)[_STATES_FACTOR])) < math.inf:
            return factor
    return 1
