"""Render settings for Cycles and Eevee, and the devices they can use."""

from dataclasses import dataclass
from typing import Any

import bpy

from synthrender.blender.viewport import OFFSCREEN
from synthrender.errors import SynthrenderError
from synthrender.quality import QUALITIES

_GPU_BACKENDS = ("OPTIX", "CUDA", "HIP", "ONEAPI", "METAL")
_SAMPLES_WITHOUT_DENOISER = 32
"""A factor for builds such as Debian's, which lack OpenImageDenoise."""


@dataclass(frozen=True)
class Setup:
    engine: str = "cycles"
    quality: str = "standard"
    threads: int = 0
    gpu: int | None = None
    """Any number: it wraps around the GPUs present."""


def cycles_gpus() -> tuple[str, list[Any]]:
    """The best backend that has devices, and those devices."""
    import _cycles

    preferences = bpy.context.preferences.addons["cycles"].preferences
    offered = [entry[0] for entry in preferences.get_device_types(bpy.context)]
    for backend in (backend for backend in _GPU_BACKENDS if backend in offered):
        if any(device[1] == backend for device in _cycles.available_devices(backend)):
            return backend, [device for device in preferences.get_devices_for_type(backend) if device.type == backend]
    return "NONE", []


def has_denoiser() -> bool:
    import _cycles

    return bool(_cycles.with_openimagedenoise)


def opengl_device() -> tuple[str, str]:
    """The name of what Eevee would draw with, and its maker or SOFTWARE. Without EGL this ends the process."""
    import gpu

    if OFFSCREEN:
        gpu.init()
    else:
        scene = bpy.context.scene
        scene.render.engine = "BLENDER_WORKBENCH"
        scene.render.resolution_x = scene.render.resolution_y = 8
        bpy.ops.render.render()
    return gpu.platform.renderer_get(), gpu.platform.device_type_get()


def configure(scene: Any, setup: Setup) -> None:
    render = scene.render
    render.resolution_percentage = 100
    render.threads_mode = "FIXED" if setup.threads else "AUTO"
    render.threads = max(setup.threads, 1)
    # With persistent data, Cycles 4.5 keeps showing the old pixels of an image.
    render.use_persistent_data = bpy.app.version >= (5, 0)
    render.use_compositing = render.use_sequencer = False
    render.image_settings.file_format = "OPEN_EXR"
    render.image_settings.exr_codec = "NONE"
    render.image_settings.color_mode = "RGB"
    scene.view_settings.view_transform = "Standard"
    (_configure_cycles if setup.engine == "cycles" else _configure_eevee)(scene, setup)


def _configure_cycles(scene: Any, setup: Setup) -> None:
    quality, cycles = QUALITIES[setup.quality], scene.cycles
    scene.render.engine = "CYCLES"
    cycles.samples = quality.paths * (1 if has_denoiser() else _SAMPLES_WITHOUT_DENOISER)
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = quality.bounces
    cycles.use_adaptive_sampling = cycles.use_light_tree = not has_denoiser()
    cycles.adaptive_threshold = 0.03
    cycles.caustics_reflective = cycles.caustics_refractive = False
    cycles.sampling_pattern = "BLUE_NOISE"
    cycles.use_denoising = has_denoiser()
    cycles.denoising_prefilter = "FAST"
    cycles.denoising_quality = quality.denoiser
    # Straight segments are the quickest to trace, and are what the labels assume.
    scene.cycles_curves.shape = "RIBBONS"
    scene.cycles_curves.subdivisions = 0
    # The automatic importance map takes longer to build than the picture takes to trace.
    scene.world.cycles.sampling_method = "MANUAL"
    scene.world.cycles.sample_map_resolution = 256
    cycles.light_sampling_threshold = 0.05
    if setup.gpu is not None:
        backend, gpus = cycles_gpus()
        if not gpus:
            raise SynthrenderError("Cycles finds no GPU; use --device cpu, and see `synthrender doctor`")
        preferences = bpy.context.preferences.addons["cycles"].preferences
        preferences.compute_device_type = backend
        chosen = gpus[setup.gpu % len(gpus)].id
        for device in preferences.devices:
            device.use = device.id == chosen
        cycles.device = "GPU"
        cycles.denoising_use_gpu = True


def _configure_eevee(scene: Any, setup: Setup) -> None:
    scene.render.engine = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"
    scene.render.hair_type = "STRIP"
    eevee = scene.eevee
    eevee.taa_samples = eevee.taa_render_samples = QUALITIES[setup.quality].passes
    # Either would carry something of one picture into the next.
    eevee.use_taa_reprojection = eevee.ray_tracing_options.denoise_temporal = False
    eevee.gi_cubemap_resolution = "128"
    # Screen-space tracing supplies the contact shadows that a sky alone does not cast in Eevee.
    eevee.use_raytracing = True
    eevee.ray_tracing_options.trace_max_roughness = 0
    scene.world.use_sun_shadow = True


def blender_version() -> str:
    if bpy.app.version < (4, 5):
        raise SynthrenderError(f"Blender {bpy.app.version_string} is too old; use 4.5 or 5.2")
    return bpy.app.version_string
