"""Makes the samples of one job, inside a worker process."""

import json
import platform
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from synthrender import __version__
from synthrender.errors import SynthrenderError
from synthrender.jobs.job import Job
from synthrender.labels.annotate import annotate
from synthrender.scene.film import develop
from synthrender.scene.scene import Scene


class Studio:
    def __init__(self, job: Job) -> None:
        self.job = job
        scene, _ = self._scene(0)
        if not scene.subjects:
            raise SynthrenderError(f"the first scene of recipe {job.recipe.name} has no subject")
        self.rig = scene.subjects[0].rig

    def skeleton(self) -> dict[str, Any]:
        """The manifest's fields that describe the subject."""
        landmarks = self.rig.landmarks
        return {
            "landmark_names": list(landmarks.names),
            "edges": [list(edge) for edge in landmarks.edges],
            "flip": landmarks.flip,
            "pairs": [list(pair) for pair in landmarks.pairs],
            "kind": landmarks.kind,
            "joint_names": list(self.rig.bones),
            "joint_parents": self.rig.parents.tolist(),
        }

    def open_stage(self, engine: str, threads: int, gpu: int | None) -> None:
        from synthrender.blender.engines import Setup
        from synthrender.blender.stage import Stage

        self.stage = Stage(Setup(engine, self.job.quality, threads, gpu))

    def sample(self, index: int) -> dict[str, Any]:
        scene, facts = self._scene(index)
        if scene.subjects and scene.subjects[0].rig.landmarks != self.rig.landmarks:
            raise SynthrenderError(f"sample {index} has other landmarks than sample 0; a dataset holds one set")
        light, added = self.stage.shoot(scene, seed=index + self.job.seed)
        scene = replace(scene, props=[*scene.props, *added]) if added else scene
        image = develop(light, scene.film, self.job.draw(index).stream(f"grain {index}"))
        shape = self.job.recipe.slots(self.job.settings), len(self.rig.landmarks.names), len(self.rig.bones)
        return {**facts, "images": image, **annotate(scene, *shape, self.job.layers)}

    def save_blend(self, index: int, path: Path) -> None:
        self.stage.show(self._scene(index)[0], seed=index + self.job.seed, tuned=False)
        self.stage.save(path)

    def _scene(self, index: int) -> tuple[Scene, dict[str, Any]]:
        draw = self.job.draw(index)
        scene = self.job.recipe.scene(draw)
        if changed := sorted(draw.generators & self.job.outdated.keys()):
            raise SynthrenderError(self.job.outdated[changed[0]])
        params = json.dumps(draw.record([subject.id for subject in scene.subjects]), default=_plain)
        facts = {"index": index, "clip": draw.clip, "frame": draw.frame, "view": draw.view, "params": params}
        return replace(scene, camera=scene.camera.resized(self.job.size)), facts

    def versions(self) -> dict[str, str]:
        from synthrender.blender.engines import blender_version

        libraries = {name: metadata.version(name) for name in ("scipy", "pillow", "h5py")}
        own = {"synthrender": __version__, "blender": blender_version(), "python": platform.python_version()}
        return {**own, "numpy": np.__version__, **libraries, "platform": f"{platform.system()} {platform.machine()}"}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
