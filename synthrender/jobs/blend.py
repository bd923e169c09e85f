"""Saves one sample's scene as a .blend file."""

import tempfile
from pathlib import Path

from synthrender.blender.process.worker import Worker
from synthrender.checks import whole
from synthrender.dataset.files import publish_own, require_replaceable
from synthrender.dataset.manifest import Manifest
from synthrender.dataset.reader import Dataset
from synthrender.errors import SynthrenderError
from synthrender.jobs.crew import Crew
from synthrender.jobs.job import Job
from synthrender.jobs.remaking import is_same_code, require_same_samples
from synthrender.jobs.sameness import continuing
from synthrender.jobs.tasks import JobTasks
from synthrender.sampling.loading import shipped


def save_blend(folder: Path, index: int, path: Path, recipe: str | None) -> None:
    manifest = Manifest.read(folder)
    whole("the index", index, 0, manifest.count - 1)
    if path.suffix.lower() != ".blend":
        raise SynthrenderError(f"the output must end in .blend, which {path} does not")
    require_replaceable(path)
    # A dataset may come from anyone, so it never names code to run.
    if recipe is None and manifest.recipe not in shipped():
        raise SynthrenderError(f"{folder} was made by the recipe {manifest.recipe}; give its file with --recipe")
    choices = (manifest.settings, manifest.seed, manifest.split, max(manifest.size), manifest.quality, manifest.layers)
    job = Job.checked(recipe or manifest.recipe, *choices)
    job = continuing(job, folder, manifest)
    if not is_same_code(job, manifest.sources):
        with Crew(job, manifest.engine) as crew:
            require_same_samples(job, crew, Dataset(folder))
    with Worker(tasks=JobTasks) as worker, tempfile.TemporaryDirectory() as scratch:
        worker.call("load", job)
        worker.call("open_stage", manifest.engine, 0, None)
        worker.call("save_blend", index, Path(scratch, "scene.blend"))
        publish_own(path, Path(scratch, "scene.blend").read_bytes())
