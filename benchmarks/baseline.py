"""What speed.py compares with, and the picture quality of each side. Every measurement runs in its own process.

Both rivals get synthrender's shaders, light bounces and bulk copying of arrays, so those gains are not counted.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np

from synthrender.blender.engines import Setup
from synthrender.blender.pictures import read_linear
from synthrender.blender.slots import hide
from synthrender.blender.stage import Stage
from synthrender.jobs.job import Job
from synthrender.quality import QUALITIES
from synthrender.scene.film import develop
from synthrender.scene.scene import Film

_CONVERGED_SAMPLES, _MOST_SAMPLES = 64, 12


class PlainLoop(Stage):
    """Builds every scene from nothing, on all cores, with Blender's default world sampling and denoiser."""

    samples = _CONVERGED_SAMPLES

    def show(self, scene, seed=0):
        self.clear()
        super().show(scene, seed, tuned=False)

    def configure(self):
        super().configure()
        cycles = self.scene.cycles
        self.scene.render.use_persistent_data = False
        for name in ("denoising_prefilter", "denoising_quality", "use_light_tree", "sampling_pattern"):
            cycles.property_unset(name)
        for name in ("sampling_method", "sample_map_resolution"):
            self.scene.world.cycles.property_unset(name)
        cycles.samples = self.samples

    def store(self, path):
        self.scene.render.image_settings.file_format = "PNG"
        self.scene.render.filepath = str(path)
        bpy.ops.render.render(write_still=True)


class BlenderProc(Stage):
    """Its own loop: clean up, build, render and write HDF5, on all cores and with its default settings."""

    samples = _CONVERGED_SAMPLES

    def __init__(self, setup):
        import blenderproc

        self.bproc, self.setup = blenderproc, setup
        self._hooked, self._renders = False, 0
        blenderproc.init()
        blenderproc.renderer.set_render_devices(use_only_cpu=True)

    def show(self, scene, seed=0):
        self.bproc.clean_up()
        self.clear()
        super().show(scene, seed, tuned=False)
        for item in self.scene.objects:
            if item.type == "LIGHT":
                hide(item, not item.data.energy)
        self.bproc.camera.add_camera_pose(self.scene.camera.matrix_world)

    def configure(self):
        bounces = QUALITIES[self.setup.quality].bounces
        self.bproc.renderer.set_light_bounces(diffuse_bounces=bounces, glossy_bounces=bounces, max_bounces=bounces)
        self.bproc.renderer.set_max_amount_of_samples(self.samples)
        self.scene.cycles_curves.subdivisions = 0
        # With it, Blender 4.5 shows an earlier scene's textures.
        self.scene.render.use_persistent_data = False

    def render(self):
        self.bproc.renderer.set_output_format("OPEN_EXR", 32)
        with tempfile.TemporaryDirectory() as folder:
            self.bproc.renderer.render(folder, output_key=None, return_data=False)
            return read_linear(next(Path(folder).glob("*.exr")))

    def store(self, path):
        self.bproc.renderer.set_output_format("PNG", 8)
        self.bproc.writer.write_hdf5(str(path), self.bproc.renderer.render())


def pictures(stage, scenes, seed=0):
    """Without grain, blur or JPEG, which would hide the renderer's noise."""
    for scene in scenes:
        stage.show(scene, seed)
        yield develop(stage.render(), Film(metering=scene.film.metering), np.random.default_rng(0)).astype(float)


def psnr(stage, scenes, converged):
    errors = [((a - b) ** 2).mean() for a, b in zip(pictures(stage, scenes), converged)]
    return float(np.mean(10 * np.log10(255**2 / np.array(errors))))


def measure(rival, recipe, seed, quality, compared, timed, count, target=None):
    """Each Blender is judged against its own converged picture. Without a `target`, synthrender's PSNR is it."""
    job = Job.checked(recipe, seed=seed, quality=quality)
    setup = Setup(quality=quality)
    scenes = [job.recipe.scene(job.draw(index)) for index in range(compared)]
    loop = {"plain": PlainLoop, "blenderproc": BlenderProc}[rival](setup)
    converged = list(pictures(loop, scenes, seed=1))
    if target is None:
        target = psnr(Stage(setup), scenes, converged)
        loop = PlainLoop(setup)
    loop.samples, tried = 1, {}
    while tried.setdefault(loop.samples, psnr(loop, scenes, converged)) < target:
        loop.samples += 1
        if loop.samples > _MOST_SAMPLES:
            sys.exit(f"{rival} does not reach {target:.1f} dB: {tried}")

    # The rival is not charged for starting up, for drawing the scenes or for labels.
    seconds = 0
    with tempfile.TemporaryDirectory() as folder:
        for index in np.linspace(0, count - 1, timed).astype(int).tolist():
            scene = job.recipe.scene(job.draw(index))
            start = time.perf_counter()
            loop.show(scene)
            loop.store(Path(folder, str(index)))
            seconds += time.perf_counter() - start
    return {"blender": bpy.app.version_string, "target": target, "tried": tried, "rate": timed / seconds}


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(measure(**json.loads(sys.argv[2]))))
    os._exit(0)
