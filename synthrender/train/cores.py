"""Gives PyTorch only as many threads as there are cores to spare.

Its threads meet thousands of times in a step, so one that must wait for a core holds up all the others.
"""

import math
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil
import torch
from loky import cpu_count

_INTERVAL = 0.5
_SLACK = 0.3
"""Other programs may use this much of a core, and it still counts as free."""


class Cores:
    def __init__(self) -> None:
        self._spare = self._allowed = cpu_count()
        self._last = _usage()

    def spare(self) -> int:
        if time.monotonic() - self._last.when >= _INTERVAL:
            before, now = self._last, _usage()
            others = (now.by_others - before.by_others) / (now.when - before.when)
            self._spare, self._last = max(min(math.floor(now.cores - others + _SLACK), self._allowed), 1), now
        return self._spare

    @contextmanager
    def sharing(self) -> Iterator[None]:
        most = torch.get_num_threads()
        if (spare := self.spare()) >= most:
            yield
            return
        torch.set_num_threads(spare)
        try:
            yield
        finally:
            torch.set_num_threads(most)


class Usage(NamedTuple):
    when: float
    cores: int
    by_others: float
    """Seconds that other processes have spent on the cores that this one may use."""


def _usage() -> Usage:
    cores = psutil.cpu_times(percpu=True)
    if hasattr(os, "sched_getaffinity"):
        allowed = os.sched_getaffinity(0)
        # A container may number its cores afresh.
        cores = [core for number, core in enumerate(cores) if number in allowed] if max(allowed) < len(cores) else cores
    # Programs of low priority give way to this one, unless it is one of them.
    humble = psutil.Process().nice() > 0
    busy = sum(core.user + core.system + humble * getattr(core, "nice", 0) for core in cores)
    return Usage(time.monotonic(), len(cores), busy - time.process_time())


CORES = Cores()
