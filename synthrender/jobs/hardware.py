"""Chooses the engine and device, and reports on the machine."""

import os
import platform
from collections.abc import Mapping
from dataclasses import dataclass, field

from synthrender import __version__
from synthrender.blender.process.worker import LIBRARY_ADVICE, Worker, WorkerLost
from synthrender.errors import SynthrenderError
from synthrender.jobs.machine import cores, free_gpu_memory, free_memory

SOFTWARE_GL = {
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "__EGL_VENDOR_LIBRARY_FILENAMES": "/usr/share/glvnd/egl_vendor.d/50_mesa.json",
}
GPU_MASKS = (
    "CUDA_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "ZE_AFFINITY_MASK",
    "ONEAPI_DEVICE_SELECTOR",
)
"""How users, Slurm and Ray say which GPUs are ours. Cycles obeys them, and OpenGL does not."""
_MAKERS = {"OPTIX": "NVIDIA", "CUDA": "NVIDIA", "HIP": "AMD", "ONEAPI": "INTEL", "METAL": "APPLE"}
_NOT_A_GPU = ("SOFTWARE", "UNKNOWN")


@dataclass(frozen=True)
class Gpu:
    name: str
    backend: str
    id: str = ""
    free: int | None = field(default=None, compare=False)
    """Bytes of its memory, if its driver tells."""

    def __str__(self) -> str:
        return f"{self.name} ({self.backend})"


@dataclass(frozen=True)
class Hardware:
    engine: str
    gpus: tuple[Gpu, ...]
    """Those that the workers share; none on the CPU."""
    description: str
    forces_software: bool = False
    """Whether workers must be given `SOFTWARE_GL`."""


class Survey:
    """What Blender finds on this machine."""

    def __init__(self, worker: Worker, device: str = "auto", environment: Mapping[str, str] = os.environ) -> None:
        self.blender, self.denoiser = worker.call("build")
        found = worker.call("gpus") if device != "cpu" else []
        self.gpus = tuple(Gpu(name, backend, id, free_gpu_memory(id)) for name, backend, id in found)
        self.masks = [name for name in GPU_MASKS if name in environment]

    def unmasked_gpus(self) -> tuple[Gpu, ...]:
        with Worker(dict.fromkeys(self.masks)) as worker:
            return tuple(Gpu(*found) for found in worker.call("gpus"))

    def opengl(self, software: bool) -> tuple[str | None, str]:
        """The name of what Eevee would draw with, and its maker."""
        # Blender aborts when it finds no OpenGL, so the question gets a process of its own.
        with Worker(SOFTWARE_GL if software else None) as worker:
            try:
                return worker.call("opengl", timeout=120)
            except WorkerLost:
                return None, "UNKNOWN"


def choose(survey: Survey, engine: str, device: str) -> Hardware:
    """Eevee is the faster engine where OpenGL runs on a GPU, and by far the slower one where it does not.

    OpenGL offers no choice between GPUs, so with several it takes Cycles to use them all, or to keep to ours.
    """
    gpus = survey.gpus if device != "cpu" else ()
    if engine == "eevee":
        return _eevee(survey, device)
    if engine == "auto" and (len(gpus) == 1 or (not gpus and device == "gpu")) and not _may_trespass(survey):
        name, maker = survey.opengl(software=False)
        # On a laptop OpenGL may be on the processor's graphics while the card is idle.
        if maker not in _NOT_A_GPU and all(_MAKERS[gpu.backend] == maker for gpu in gpus):
            return Hardware("eevee", gpus or (Gpu(str(name), "OPENGL"),), f"Eevee on {name}")
    if device == "gpu" and not gpus:
        raise SynthrenderError("Blender finds no GPU; use --device cpu, and see `synthrender doctor`")
    note = "" if survey.denoiser else " (this Blender has no denoiser, so it takes more samples)"
    return Hardware("cycles", gpus, f"Cycles on {', '.join(map(str, gpus)) or 'the CPU'}{note}")


def _eevee(survey: Survey, device: str) -> Hardware:
    barred = device != "cpu" and _may_trespass(survey)
    refusal = SynthrenderError(
        f"Eevee ignores {' and '.join(survey.masks)}, and may draw on a GPU that is not this job's; use --engine "
        "cycles, --device cpu or a container with one GPU, or unset that if any GPU will do"
    )
    if barred and (survey.gpus or device == "gpu"):
        raise refusal
    name, maker = survey.opengl(software := barred or device == "cpu")
    if name is None:
        raise SynthrenderError(f"Eevee cannot start OpenGL{LIBRARY_ADVICE}")
    if maker in _NOT_A_GPU:
        if device == "gpu":
            raise SynthrenderError(f"Eevee finds no GPU, only {name}; use --device cpu")
        return Hardware("eevee", (), "Eevee on software OpenGL", software)
    if barred:
        raise refusal
    # It is on one of these, so the fullest is the safe guess.
    suspects = [gpu for gpu in survey.gpus if _MAKERS[gpu.backend] == maker]
    gpu = min(suspects, key=lambda gpu: gpu.free or 0, default=Gpu(name, "OPENGL"))
    return Hardware("eevee", (gpu,), f"Eevee on {name}")


def _may_trespass(survey: Survey) -> bool:
    """Whether OpenGL could reach a GPU that a mask keeps from us. If Cycles sees none, there is no telling."""
    return bool(survey.masks) and (not survey.gpus or set(survey.unmasked_gpus()) != set(survey.gpus))


def doctor() -> tuple[str, SynthrenderError | None]:
    """A report, and what stops rendering if anything does."""
    lines = {"synthrender": __version__, "python": platform.python_version(), "cores": cores()}
    lines["memory"], problem = _free(free_memory()), None
    try:
        with Worker() as worker:
            survey = Survey(worker)
        try:
            eevee = f"works, on {_eevee(survey, 'auto').description.removeprefix('Eevee on ')}"
        except SynthrenderError as error:
            eevee = str(error)
        lines |= {
            "blender": survey.blender,
            "gpus": "; ".join(f"{gpu}, {_free(gpu.free)}" for gpu in survey.gpus) or "none",
            "cycles": "works" if survey.denoiser else "works, but slowly: this build has no denoiser",
            "eevee": eevee,
            "auto": choose(survey, "auto", "auto").description,
        }
    except SynthrenderError as error:
        lines["blender"], problem = "missing; datasets can still be read and exported", error
    return "\n".join(f"{name:<12} {value}" for name, value in lines.items()), problem


def _free(memory: int | None) -> str:
    return "free memory unknown" if memory is None else f"{memory / 1e9:.1f} GB free"
