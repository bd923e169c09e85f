"""The workers of one job. They take samples one or a few at a time, so even a small job keeps every core busy."""

import queue
import threading
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

from synthrender import limits
from synthrender.blender.process.worker import OutOfMemory, Worker, WorkerLost
from synthrender.checks import one_of, whole
from synthrender.jobs.capacity import WORKERS_PER_GPU, cycles_environment, seats, worker_memory
from synthrender.jobs.hardware import SOFTWARE_GL, Survey, choose
from synthrender.jobs.job import Job
from synthrender.jobs.machine import cores, free_memory
from synthrender.jobs.tasks import JobTasks
from synthrender.quality import QUALITIES

_ATTEMPTS = 3
_COMPILE_SECONDS = 1800
_RUN_FRAMES, _RUN_BYTES = 5, 32 * 2**20


@dataclass(frozen=True)
class Failure:
    index: int
    cause: str
    out_of_memory: bool = False


_Results = list[dict[str, Any] | Failure]


@dataclass(eq=False)
class _Seat:
    worker: Worker | None
    gpu: int | None = None
    loaded: bool = False
    staged: bool = False

    def vacate(self) -> None:
        if self.worker:
            self.worker.close()
        self.worker, self.loaded, self.staged = None, False, False


def warn_of_fewer_workers(cause: str) -> None:
    warnings.warn(f"going on with fewer workers, as memory ran out: {cause}", stacklevel=2)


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
        count = min(cores() if workers is None else whole("workers", workers, 1, limits.MAX_WORKERS), samples)
        self.job, self.memory, self._scratch, self._threads_each = job, free_memory(), scratch, threads
        self._environment = cycles_environment(job) | (SOFTWARE_GL if device == "cpu" else {})
        self._closed = self._compiled = self._warned = False
        self._compiling, self._resizing = threading.Lock(), threading.Lock()
        self._seats = [_Seat(self._start())]
        self._threads = ThreadPoolExecutor(limits.MAX_WORKERS)
        try:
            # The others start Python while the first looks at the recipe and the machine.
            early = min(count, WORKERS_PER_GPU, int(self.memory / worker_memory(job, "cycles", None)))
            for _ in range(1, early):
                self._seats.append(_Seat(self._start()))
            first = self._loaded(self._seats[0])
            self.skeleton: dict[str, Any] = first.call("skeleton")
            self.hardware = choose(Survey(first, device), job.recipe.engine if engine == "auto" else engine, device)
            self.versions: dict[str, str] = {**first.call("versions"), "device": self.hardware.description}
            self._arrange(count, fitted=workers is None)
        except BaseException:
            self.close()
            raise
        work = job.size[0] * job.size[1] / 256**2 * QUALITIES[job.quality].paths
        self._timeout, self._has_own_timeout = timeout or 300 + 10 * work, bool(timeout)
        # Flow needs the next frame's scene, which a worker keeps for when that frame comes to it too.
        longest = min(_RUN_FRAMES * job.recipe.views, _RUN_BYTES // job.sample_bytes, samples // (4 * self.size))
        self._run_length = max(longest, 1) if "flow" in job.layers and job.settings["frames"] > 1 else 1

    def samples(self, indices: Iterable[int]) -> Iterator[dict[str, Any] | Failure]:
        """In the order asked for, with only a few held at once."""
        pending: deque[Future[_Results]] = deque()
        waiting = iter(indices)
        while run := list(islice(waiting, self._run_length)):
            pending.append(self._threads.submit(self._run, run))
            while len(pending) >= 3 * self.size:
                yield from _result(pending.popleft())
        while pending:
            yield from _result(pending.popleft())

    def prepare(self) -> None:
        """Make one worker ready for samples, with its kernels compiled."""
        seat = self._idle.get()
        try:
            self._staged(seat, for_others=True)
        finally:
            self._idle.put(seat)

    def close(self) -> None:
        self._closed = True
        for seat in self._seats:
            if worker := seat.worker:
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for seat in self._seats:
            seat.vacate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _arrange(self, count: int, fitted: bool) -> None:
        gpus = seats(self.job, self.hardware, self.memory)
        self.size = min(count, len(gpus)) if fitted else count
        if self.hardware.forces_software and SOFTWARE_GL.keys() - self._environment:
            # Those already started could still reach a GPU.
            self._environment |= SOFTWARE_GL
            for seat in self._seats:
                seat.vacate()
        for seat in self._seats[self.size :]:
            seat.vacate()
        self._seats = self._seats[: self.size] + [_Seat(None) for _ in range(len(self._seats), self.size)]
        # With as many turns as seats, a run gets back the seat that it has just left.
        self._idle: queue.LifoQueue[_Seat] = queue.LifoQueue()
        self._turns = threading.Semaphore(self.size)
        for number, seat in enumerate(self._seats):
            seat.gpu = gpus[number % len(gpus)]
        for seat in reversed(self._seats):
            self._idle.put(seat)

    def _start(self) -> Worker:
        return Worker(self._environment, self._scratch, JobTasks)

    def _loaded(self, seat: _Seat) -> Worker:
        if not self._closed:
            seat.worker = seat.worker or self._start()
        if self._closed or not seat.worker:
            raise WorkerLost("the job was stopped")
        if not seat.loaded:
            seat.worker.call("load", self.job)
            seat.loaded = True
        return seat.worker

    def _staged(self, seat: _Seat, for_others: bool) -> Worker:
        worker = self._loaded(seat)
        if not seat.staged:
            worker.call(
                "open_stage", self.hardware.engine, self._threads_each or max(1, cores() // self.size), seat.gpu
            )
            if self.hardware.gpus or self.hardware.engine == "eevee":
                self._warm_up(worker, for_others)
            seat.staged = True
        return worker

    def _warm_up(self, worker: Worker, for_others: bool) -> None:
        """One worker compiles while the others wait, and then they load its work from the driver's cache."""
        with self._compiling:
            if for_others and not self._compiled:
                worker.call("warm_up", timeout=_COMPILE_SECONDS)
                self._compiled = True
                return
        # Eevee's shaders are far within the default timeout, and a job needs only some of them.
        if self._has_own_timeout or self.hardware.engine == "cycles":
            worker.call("warm_up", timeout=_COMPILE_SECONDS)

    def _run(self, indices: list[int]) -> _Results:
        with self._turns:
            return [self._sample(index) for index in indices]

    def _sample(self, index: int) -> dict[str, Any] | Failure:
        given_up: list[_Seat] = []
        attempts = 0
        while attempts < _ATTEMPTS:
            seat = self._idle.get()
            crowded = self.size > 1
            try:
                return self._staged(seat, for_others=crowded).call("sample", index, timeout=self._timeout)
            except WorkerLost as error:
                seat.vacate()
                failure = Failure(index, str(error), isinstance(error, OutOfMemory))
                if failure.out_of_memory and self._shrink(failure.cause):
                    given_up.append(seat)
                elif not (failure.out_of_memory and crowded):
                    attempts += 1
            finally:
                if seat not in given_up:
                    self._idle.put(seat)
        # Fewer workers did not help, so the sample is at fault.
        with self._resizing:
            self.size += len(given_up)
        for seat in given_up:
            self._idle.put(seat)
        return failure

    def _shrink(self, cause: str) -> bool:
        with self._resizing:
            if self.size == 1:
                return False
            if not self._warned:
                self._warned = True
                warn_of_fewer_workers(cause)
            self.size -= 1
            return True


def _result(future: "Future[_Results]") -> _Results:
    # On Windows, Ctrl-C does not end a wait.
    while not wait([future], 0.5).done:
        pass
    return future.result()
