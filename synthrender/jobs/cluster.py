"""Renders on a Ray cluster. Ray places and retries the tasks; shards are written here, so no disk is shared."""

import re
import socket
import threading
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import Any, Self

from synthrender.errors import SynthrenderError
from synthrender.jobs.crew import WORKERS_PER_GPU, Crew, Failure
from synthrender.jobs.job import Job

_BATCH = 4
"""Samples in one task: enough to hide Ray's overhead, and little to lose with a node."""
_RETRIES = 5
_CONNECT_SECONDS = 45
_CREWS: dict[str, Crew] = {}
"""In each of Ray's worker processes: its Blender, kept from task to task."""


class RayCrew:
    """Stands in for a `Crew`."""

    def __init__(
        self, job: Job, address: str, engine: str, device: str, workers: int | None, timeout: float | None
    ) -> None:
        try:
            import ray
        except ImportError:
            raise SynthrenderError("--ray needs `pip install ray`, the extra named ray") from None
        self._ray, self._connected = ray, not ray.is_initialized()
        try:
            with self._explained(f"cannot use the Ray cluster at {address}"):
                if self._connected:
                    _connect(ray, address, job)
                resources = ray.cluster_resources()
                gpus = resources.get("GPU", 0) if device != "cpu" else 0
                # Without max_calls=0, Ray ends a process after each task that holds a GPU.
                share: dict[str, Any] = {"num_cpus": 1, "num_gpus": 1 / WORKERS_PER_GPU if gpus else 0, "max_calls": 0}
                self._task = ray.remote(max_retries=_RETRIES, **share)(_work)
                self._order = (uuid.uuid4().hex, ray.put(job), job.identity()["sources"], engine, device, timeout)
                self.skeleton, self.hardware, self.versions = ray.get(self._task.remote(*self._order, None))
        except BaseException:
            self.__exit__()
            raise
        self._order = (*self._order[:3], self.hardware.engine, *self._order[4:])
        self.size = workers or max(1, int(min(resources.get("CPU", 1), gpus * WORKERS_PER_GPU or float("inf"))))
        # Spare tasks keep the nodes busy, unless the user has capped how many run at once.
        self._in_flight = workers or 2 * self.size

    def samples(self, indices: Iterable[int]) -> Iterator[dict[str, Any] | Failure]:
        pending: deque[Any] = deque()
        remaining = iter(indices)
        with self._explained("the Ray cluster failed"):
            while (batch := list(islice(remaining, _BATCH))) or pending:
                if batch:
                    pending.append(self._task.remote(*self._order, batch))
                if len(pending) >= self._in_flight or not batch:
                    yield from self._ray.get(pending.popleft())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._connected and self._ray.is_initialized():
            self._ray.shutdown()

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


def _work(
    token: str,
    job: Job,
    sources: dict[str, str],
    engine: str,
    device: str,
    timeout: float | None,
    indices: list[int] | None,
) -> Any:
    """Render these samples; or, given none, describe the dataset and the machine."""
    if token not in _CREWS:
        while _CREWS:
            _CREWS.popitem()[1].close()
        if changed := [name for name, digest in job.identity()["sources"].items() if sources.get(name) != digest]:
            raise SynthrenderError(f"on the Ray node {socket.gethostname()}, {changed[0]} is another version")
        _CREWS[token] = Crew(job, engine, device, 1, timeout, threads=1)
    crew = _CREWS[token]
    return (crew.skeleton, crew.hardware, crew.versions) if indices is None else list(crew.samples(indices))
