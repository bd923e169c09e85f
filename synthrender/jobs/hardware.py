"""Chooses the engine and device, and reports on the machine."""

import platform
from dataclasses import dataclass

from loky import cpu_count

from synthrender import __version__
from synthrender.errors import SynthrenderError
from synthrender.jobs.worker import SYSTEM_LIBRARIES, Worker, WorkerLost


@dataclass(frozen=True)
class Hardware:
    engine: str
    gpus: int
    """How many GPUs the workers share; 0 on the CPU."""
    description: str


def choose(worker: Worker, engine: str, device: str) -> Hardware:
    """Eevee is the faster engine where OpenGL runs on a GPU, and by far the slower one where it does not.

    OpenGL offers no choice between GPUs, so with several it takes Cycles to use them all.
    """
    survey = worker.call("survey")
    gpus = survey["gpus"] if device != "cpu" else []
    if engine == "eevee" or (engine == "auto" and (len(gpus) == 1 or (not gpus and device == "gpu"))):
        name, is_hardware = _opengl(software=device == "cpu")
        if is_hardware:
            return Hardware("eevee", 1, f"Eevee on {name}")
        if engine == "eevee":
            if name is None:
                raise SynthrenderError(f"Eevee cannot start OpenGL; on Debian or Ubuntu, install {SYSTEM_LIBRARIES}")
            if device == "gpu":
                raise SynthrenderError(f"Eevee finds no GPU, only {name}; use --device cpu")
            return Hardware("eevee", 0, "Eevee on software OpenGL")
    if device == "gpu" and not gpus:
        raise SynthrenderError("Blender finds no GPU; use --device cpu, and see `synthrender doctor`")
    note = "" if survey["denoiser"] else " (this Blender has no denoiser, so it takes more samples)"
    return Hardware("cycles", len(gpus), f"Cycles on {', '.join(gpus) or 'the CPU'}{note}")


SOFTWARE_GL = {
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "__EGL_VENDOR_LIBRARY_FILENAMES": "/usr/share/glvnd/egl_vendor.d/50_mesa.json",
}


def _opengl(software: bool = False) -> tuple[str | None, bool]:
    # Blender aborts when it finds no OpenGL, so the question gets a process of its own.
    with Worker(SOFTWARE_GL if software else None) as worker:
        try:
            return worker.call("opengl", timeout=120)
        except WorkerLost:
            return None, False


def doctor() -> tuple[str, SynthrenderError | None]:
    """A report, and what stops rendering if anything does."""
    lines = {"synthrender": __version__, "python": platform.python_version(), "cores": cpu_count()}
    problem = None
    try:
        with Worker() as worker:
            survey = worker.call("survey")
            name, _ = _opengl()
            lines |= {
                "blender": survey["blender"],
                "gpus": ", ".join(survey["gpus"]) or "none",
                "cycles": "works" if survey["denoiser"] else "works, but slowly: this build has no denoiser",
                "eevee": f"works, on {name}" if name else f"missing OpenGL; on Debian, install {SYSTEM_LIBRARIES}",
                "auto": choose(worker, "auto", "auto").description,
            }
    except SynthrenderError as error:
        lines["blender"], problem = "missing; datasets can still be read and exported", error
    return "\n".join(f"{name:<12} {value}" for name, value in lines.items()), problem
