"""The workers of one job. They take samples one at a time, so even a small job keeps every core busy."""

import queue
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

from loky import cpu_count

from synthrender import limits
from synthrender.checks import one_of, whole
from synthrender.jobs.hardware import SOFTWARE_GL, choose
from synthrender.jobs.job import Job
from synthrender.jobs.worker import Worker, WorkerLost
from synthrender.quality import QUALITIES

_ATTEMPTS = 3
WORKERS_PER_GPU = 8
_EEVEE_WORKERS = 12
"""Its workers spend most of their time away from the GPU, and hold less of its memory."""
_GPU_COMPILE_SECONDS = 1200


@dataclass(frozen=True)
class Failure:
    index: int
    cause: str


@dataclass
class _Seat:
    number: int
    worker: Worker | None
    loaded: bool = False
    staged: bool = False


class Crew:
    def __init__(
        self,
        job: Job,
        engine: str = "auto",
        device: str = "auto",
        workers: int | None = None,
        timeout: float | None = None,
        samples: int = limits.MAX_COUNT,
        threads: int | None = None,
        scratch: Path | None = None,
    ) -> None:
        engine, device = one_of("engine", engine, limits.ENGINES), one_of("device", device, limits.DEVICES)
        count = min(cpu_count() if workers is None else whole("workers", workers, 1, limits.MAX_WORKERS), samples)
        self.job, self._closed = job, False
        self._start = partial(Worker, SOFTWARE_GL if device == "cpu" else None, scratch)
        self._seats = [_Seat(0, self._start())]
        self._threads = ThreadPoolExecutor(limits.MAX_WORKERS)
        try:
            # The others start Python while the first looks at the recipe and the machine.
            self._seats += [_Seat(n, self._start()) for n in range(1, min(count, WORKERS_PER_GPU))]
            first = self._loaded(self._seats[0])
            self.skeleton: dict[str, Any] = first.call("skeleton")
            self.hardware = choose(first, job.recipe.engine if engine == "auto" else engine, device)
            self.versions: dict[str, str] = {**first.call("versions"), "device": self.hardware.description}
        except BaseException:
            self.close()
            raise
        if workers is None and self.hardware.gpus:
            most = _EEVEE_WORKERS if self.hardware.engine == "eevee" else WORKERS_PER_GPU * self.hardware.gpus
            count = min(count, most)
        self._seats += [_Seat(number, None) for number in range(len(self._seats), count)]
        self.size = len(self._seats)
        self._threads_each = threads or max(1, cpu_count() // self.size)
        self._idle: queue.SimpleQueue[_Seat] = queue.SimpleQueue()
        for seat in self._seats:
            self._idle.put(seat)
        work = job.size[0] * job.size[1] / 256**2 * QUALITIES[job.quality].paths
        self._timeout = timeout or 300 + 10 * work + (_GPU_COMPILE_SECONDS if self.hardware.gpus else 0)

    def samples(self, indices: Iterable[int]) -> Iterator[dict[str, Any] | Failure]:
        """In the order asked for, with only a few held at once."""
        pending: deque[Future[dict[str, Any] | Failure]] = deque()
        for index in indices:
            pending.append(self._threads.submit(self._sample, index))
            if len(pending) >= 3 * self.size:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def call(self, name: str, *arguments: Any) -> Any:
        """Run one task on an idle worker. A lost worker is replaced for the next call."""
        seat = self._idle.get()
        try:
            worker = self._loaded(seat)
            if not seat.staged:
                gpu = seat.number if self.hardware.gpus else None
                worker.call("open_stage", self.hardware.engine, self._threads_each, gpu)
                seat.staged = True
            return worker.call(name, *arguments, timeout=self._timeout)
        except WorkerLost:
            if seat.worker:
                seat.worker.close()
            seat.worker, seat.loaded, seat.staged = None, False, False
            raise
        finally:
            self._idle.put(seat)

    def close(self) -> None:
        self._closed = True
        for seat in self._seats:
            if worker := seat.worker:
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for seat in self._seats:
            if seat.worker:
                seat.worker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _loaded(self, seat: _Seat) -> Worker:
        if not self._closed:
            seat.worker = seat.worker or self._start()
        if self._closed or not seat.worker:
            raise WorkerLost("the job was stopped")
        if not seat.loaded:
            seat.worker.call("load", self.job)
            seat.loaded = True
        return seat.worker

    def _sample(self, index: int) -> dict[str, Any] | Failure:
        for _ in range(_ATTEMPTS):
            try:
                return self.call("sample", index)
            except WorkerLost as error:
                cause = str(error)
        return Failure(index, cause)
