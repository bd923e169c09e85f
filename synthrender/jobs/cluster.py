"""Renders on a Ray cluster. Shards are written here, so no disk is shared."""

import math
import re
import socket
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any, Self

from synthrender.errors import SynthrenderError
from synthrender.jobs.crew import Failure
from synthrender.jobs.fleet import Errand, Fleet
from synthrender.jobs.job import Job

_BATCH = 4
"""Samples in one call: enough to hide Ray's overhead, and little to lose with a node."""
_AHEAD_BYTES = 2**30
"""Samples that may wait here for an earlier one from a slower node."""
_CONNECT_SECONDS = 45


class RayCrew:
    """Stands in for a `Crew`."""

    def __init__(
        self, job: Job, address: str, engine: str, device: str, workers: int | None, timeout: float | None
    ) -> None:
        try:
            import ray
        except ImportError:
            raise SynthrenderError("--ray needs `pip install ray`, the extra named ray") from None
        self._ray, self.job = ray, job
        # Nodes yet to come may have no GPU or several, and only Cycles suits them all.
        engine = next(each for each in (engine, job.recipe.engine, "cycles") if each != "auto")
        with ExitStack() as stack, self._explained(f"cannot use the Ray cluster at {address}"):
            if not ray.is_initialized():
                stack.callback(lambda: ray.is_initialized() and ray.shutdown())
                _connect(ray, address, job)
            self._fleet = fleet = Fleet(ray, job, engine, device, workers or math.inf, timeout)
            stack.callback(fleet.close)
            fleet.start()
            self._leave = stack.pop_all()
        self.skeleton, self.hardware, self.versions = fleet.skeleton, fleet.hardware, fleet.versions

    @property
    def size(self) -> int:
        """The workers that the cluster's present nodes have room for."""
        return self._fleet.size

    def samples(self, indices: Iterable[int]) -> Iterator[dict[str, Any] | Failure]:
        """In the order asked for."""
        batches: deque[Errand] = deque()
        remaining, more = iter(indices), True
        self._fleet.begin_again()
        with self._explained("the Ray cluster failed"):
            while more or batches:
                ahead = min(max(_AHEAD_BYTES // (_BATCH * self.job.sample_bytes), 3 * self.size), 16 * self.size)
                while more and len(batches) < ahead:
                    if more := bool(chunk := list(islice(remaining, _BATCH))):
                        batches.append(self._fleet.add(chunk))
                if batches:
                    patience = 0.5 if batches[0].samples is None else 0
                    self._fleet.step(math.inf if more else len(batches), patience)
                    if (samples := batches[0].samples) is not None:
                        batches.popleft()
                        yield from samples

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._leave.close()

    @contextmanager
    def _explained(self, what: str) -> Iterator[None]:
        try:
            yield
        except (self._ray.exceptions.RayError, OSError, RuntimeError, ValueError) as error:
            cause = getattr(error, "cause", None) or error
            message = str(cause).strip().splitlines()[0]
            raise SynthrenderError(message if isinstance(cause, SynthrenderError) else f"{what}: {message}") from None


def _connect(ray: Any, address: str, job: Job) -> None:
    """Ray would keep trying a wrong address or token for many minutes, and would take over SIGTERM."""
    if match := re.fullmatch(r"(?:ray://)?([^:]+):(\d{1,5})", address):
        socket.create_connection((match[1], int(match[2])), _CONNECT_SECONDS).close()
    modules = {"py_modules": [str(path) for path in job.recipe.modules]} if job.recipe.modules else {}
    connected: Future[object] = Future()

    def connect() -> None:
        try:
            connected.set_result(ray.init(address, runtime_env=modules, log_to_driver=False, logging_level="ERROR"))
        except Exception as error:
            connected.set_exception(error)

    threading.Thread(target=connect, daemon=True).start()
    if not wait([connected], _CONNECT_SECONDS).done:
        raise ConnectionError(f"no answer in {_CONNECT_SECONDS} s; check the address and Ray's authentication settings")
    connected.result()
