"""The actor that runs on a node of a Ray cluster."""

import socket
from typing import Any

from synthrender.errors import SynthrenderError
from synthrender.jobs.crew import Crew, Failure
from synthrender.jobs.hardware import Hardware
from synthrender.jobs.job import CODE, Job


def fingerprint(job: Job) -> dict[str, str]:
    """What every node must have in common with the driver. The recipe's code travels with the job."""
    return {name: value for name, value in job.identity()["sources"].items() if name != CODE}


class NodeWorker:
    """One Blender, kept for the whole job."""

    def arrive(self) -> None:
        """Returns once Ray has found room for it."""

    def start(
        self, job: Job, expected: dict[str, str], engine: str, device: str, timeout: float | None, threads: int
    ) -> tuple[dict[str, Any], Hardware, dict[str, str], int]:
        here = fingerprint(job)
        if changed := [name for name in expected | here if expected.get(name) != here.get(name)]:
            raise SynthrenderError(f"on the Ray node {socket.gethostname()}, {changed[0]} is another version")
        self._crew = crew = Crew(job, engine, device, 1, timeout, threads=threads)
        return crew.skeleton, crew.hardware, crew.versions, crew.memory

    def prepare(self) -> None:
        self._crew.prepare()

    def render(self, indices: list[int]) -> list[dict[str, Any] | Failure]:
        return list(self._crew.samples(indices))

    def close(self) -> None:
        self._crew.close()
