"""The plain bpy loop that speed.py compares with, and the picture quality of both. It runs in its own process."""

import json
import os
import sys
import tempfile
import time

import bpy
import numpy as np

from synthrender.blender.engines import Setup
from synthrender.blender.stage import Stage
from synthrender.jobs.job import Job
from synthrender.scene.film import develop
from synthrender.scene.scene import Film

_CONVERGED_SAMPLES = 128


class PlainLoop(Stage):
    """Builds every scene from nothing, on all cores, with Blender's default world sampling and denoiser.

    Shaders, light bounces and the bulk copying of arrays are synthrender's own, so those gains are not counted.
    """

    def __init__(self, samples):
        self.samples = samples
        super().__init__(Setup())

    def show(self, scene, seed=0):
        self.clear()
        cycles = self.scene.cycles
        self.scene.render.use_persistent_data = False
        for name in ("denoising_prefilter", "denoising_quality", "use_light_tree", "sampling_pattern"):
            cycles.property_unset(name)
        for name in ("sampling_method", "sample_map_resolution"):
            self.scene.world.cycles.property_unset(name)
        cycles.samples = self.samples
        super().show(scene, seed, culled=False)


def pictures(stage, scenes, seed=0):
    """Without grain, blur or JPEG, which would hide the renderer's noise."""
    for scene in scenes:
        stage.show(scene, seed)
        yield develop(stage.render(), Film(metering=scene.film.metering), np.random.default_rng(0)).astype(float)


def psnr(stage, scenes, converged):
    return float(
        np.mean([10 * np.log10(255**2 / ((a - b) ** 2).mean()) for a, b in zip(pictures(stage, scenes), converged)])
    )


def measure(recipe, seed, compared, timed):
    job = Job.checked(recipe, seed=seed)
    scenes = [job.recipe.scene(job.draw(index)) for index in range(compared)]
    converged = list(pictures(PlainLoop(_CONVERGED_SAMPLES), scenes, seed=1))
    ours = psnr(Stage(Setup()), scenes, converged)
    samples, tried = 1, {}
    while tried.setdefault(samples, psnr(PlainLoop(samples), scenes, converged)) < ours:
        samples += 1

    loop = PlainLoop(samples)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        for index in range(timed):
            loop.show(job.recipe.scene(job.draw(index)))
            loop.scene.render.image_settings.file_format = "PNG"
            loop.scene.render.filepath = f"{folder}/{index}.png"
            bpy.ops.render.render(write_still=True)
        rate = timed / (time.perf_counter() - start)
    return {"blender": bpy.app.version_string, "psnr": ours, "tried": tried, "samples": samples, "rate": rate}


if __name__ == "__main__":
    path, recipe, *numbers = sys.argv[1:]
    with open(path, "w") as file:
        json.dump(measure(recipe, *map(int, numbers)), file)
    os._exit(0)
