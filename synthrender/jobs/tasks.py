"""What a worker process can be asked to do. Blender is imported only once a task needs it."""

from pathlib import Path
from typing import Any

from synthrender.jobs.job import Job
from synthrender.jobs.studio import Studio


class Tasks:
    """The worker's state, and the calls that the parent makes by name."""

    def load(self, job: Job) -> None:
        self._studio = Studio(job)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__["_studio"], name)

    def survey(self) -> dict[str, Any]:
        from synthrender.blender import engines

        backend, gpus = engines.cycles_gpus()
        names = [f"{gpu.name} ({backend})" for gpu in gpus]
        return {"blender": engines.blender_version(), "gpus": names, "denoiser": engines.has_denoiser()}

    def read_model(self, path: Path) -> Any:
        from synthrender.blender.importing import read_asset

        return read_asset(path)

    def opengl(self) -> tuple[str, bool]:
        from synthrender.blender.engines import opengl_device

        return opengl_device()
