"""Makes the samples of one job, inside a worker process."""

import json
import platform
from dataclasses import replace
from importlib import metadata
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from synthrender import __version__
from synthrender.errors import SynthrenderError
from synthrender.geometry.body_parts import part_names
from synthrender.geometry.skeleton import Skeleton
from synthrender.jobs.job import Job
from synthrender.labels.annotate import annotate
from synthrender.sampling.recipe import SEARCHED_CLIPS
from synthrender.scene.data import plain
from synthrender.scene.film import develop
from synthrender.scene.scene import Scene


class Studio:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._ahead: dict[int, tuple[Scene, dict[str, Any]]] = {}
        firsts = (clip * job.recipe.views * job.settings["frames"] for clip in range(SEARCHED_CLIPS))
        subjects = (subject for index in firsts for subject in job.recipe.peopled_scene(job.draw(index)).subjects)
        self.rig = next((subject.rig for subject in chain(self._scene(0)[0].subjects, subjects)), None)
        self._landmarks = self.rig.skeleton if self.rig else Skeleton(())
        self._bones = self.rig.bones if self.rig else ()

    def skeleton(self) -> dict[str, Any]:
        """The manifest's fields that describe the subject."""
        landmarks = self._landmarks
        return {
            "landmark_names": list(landmarks.names),
            "edges": [list(edge) for edge in landmarks.edges],
            "flip": landmarks.flip,
            "pairs": [list(pair) for pair in landmarks.pairs],
            "kind": landmarks.kind,
            "joint_names": list(self._bones),
            "joint_parents": self.rig.parents.tolist() if self.rig else [],
            "part_names": list(part_names(self.rig)) if "parts" in self.job.layers else [],
        }

    def open_stage(self, engine: str, threads: int, gpu: int | None) -> None:
        from synthrender.blender.engines import Setup
        from synthrender.blender.stage import Stage

        self.stage = Stage(Setup(engine, self.job.quality, threads, gpu))

    def sample(self, index: int) -> dict[str, Any]:
        scene, facts = self._ahead.pop(index) if index in self._ahead else self._scene(index)
        if scene.subjects and scene.subjects[0].rig.skeleton != self._landmarks:
            raise SynthrenderError(
                f"sample {index} has other landmarks than were found in the first {SEARCHED_CLIPS} clips; "
                "a dataset holds one set"
            )
        light, added = self.stage.shoot(scene, seed=index + self.job.seed)
        scene = replace(scene, props=[*scene.props, *added]) if added else scene
        image = develop(light, scene.film, self.job.draw(index).stream(f"grain {index}"))
        shape = self.job.recipe.slots(self.job.settings), len(self._landmarks.names), len(self._bones)
        later = self._next_frame(index, hooked=bool(added)) if "flow" in self.job.layers else None
        return {**facts, "images": image, **annotate(scene, *shape, self.job.layers, self.rig, later)}

    def _next_frame(self, index: int, hooked: bool) -> Scene | None:
        """The clip's next scene in the same view. If `hooked`, with whatever its own hook adds."""
        if self.job.draw(index).frame + 1 == self.job.settings["frames"]:
            return None
        index += self.job.recipe.views
        scene, facts = self._scene(index)
        if not scene.hook:
            kept = {other: made for other, made in self._ahead.items() if 0 < index - other < self.job.recipe.views}
            self._ahead = {**kept, index: (scene, facts)}
        elif hooked:
            return replace(scene, props=[*scene.props, *self.stage.show(scene, seed=index + self.job.seed)])
        return scene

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
        facts["bodies"] = json.dumps([plain(subject.body) for subject in scene.subjects], separators=(",", ":"))
        return replace(scene, camera=scene.camera.resized(self.job.size)), facts

    def versions(self) -> dict[str, str]:
        from synthrender.blender.engines import blender_version

        libraries = {name: metadata.version(name) for name in ("scipy", "pillow", "h5py")}
        own = {"synthrender": __version__, "blender": blender_version(), "python": platform.python_version()}
        return {**own, "numpy": np.__version__, **libraries, "platform": f"{platform.system()} {platform.machine()}"}


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)
