"""What a job's worker can be asked to do."""

from typing import Any

from synthrender.blender.process.tasks import Tasks
from synthrender.jobs.job import Job
from synthrender.jobs.studio import Studio


class JobTasks(Tasks):
    def load(self, job: Job) -> None:
        self._studio = Studio(job)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__["_studio"], name)

    def warm_up(self) -> None:
        from synthrender.blender.warmup import warm_up

        warm_up(self._studio.stage)
