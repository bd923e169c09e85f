"""Divides one node of a cluster among workers."""

import math
from dataclasses import dataclass

from synthrender.jobs.capacity import USABLE, WORKERS_PER_GPU, seats, worker_memory
from synthrender.jobs.hardware import Hardware
from synthrender.jobs.job import Job


@dataclass(frozen=True)
class Berth:
    """What one worker reserves."""

    cpus: int
    gpus: float


def first_place(gpus: int) -> Berth:
    """For the worker that looks at the node. It leaves room for any division of its GPU."""
    return Berth(1, 1 / WORKERS_PER_GPU if gpus else 0)


def places(job: Job, cpus: int, gpus: int, hardware: Hardware, memory: float, device: str) -> list[Berth]:
    """`hardware` and `memory` are what the first worker found. GPUs are filled first, and then the other cores."""
    left, on_gpus, share = USABLE * memory, 0, 0.0
    if hardware.gpus:
        each = worker_memory(job, hardware.engine, hardware.gpus[0])
        on_gpus = max(1, min(cpus, gpus * len(seats(job, hardware, memory)), int(left / each)))
        # Ray fills one GPU before the next, so only the size of a share spreads them.
        share = math.floor(1000 / math.ceil(on_gpus / gpus)) / 1000
        left -= on_gpus * each
    chosen = [first_place(gpus), *[Berth(1, share)] * (on_gpus - 1)]
    if hardware.gpus and (device == "gpu" or hardware.engine == "eevee"):
        return chosen
    spare = cpus - len(chosen)
    count = min(spare, int(left / worker_memory(job, hardware.engine, None)) - (not hardware.gpus))
    # Where memory is short, fewer workers take all the cores.
    return chosen + [Berth((spare + number) // count, 0) for number in range(count)]
