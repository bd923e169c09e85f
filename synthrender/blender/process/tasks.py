"""What any worker process can be asked to do. Blender is imported only once a task needs it."""

from pathlib import Path
from typing import Any


class Tasks:
    """The calls that the parent makes by name."""

    def build(self) -> tuple[str, bool]:
        """Blender's version, and whether it has a denoiser."""
        from synthrender.blender.engines import blender_version, has_denoiser

        return blender_version(), has_denoiser()

    def gpus(self) -> list[tuple[str, str, str]]:
        from synthrender.blender.engines import cycles_gpus

        backend, gpus = cycles_gpus()
        return [(gpu.name, backend, gpu.id) for gpu in gpus]

    def read_model(self, path: Path) -> Any:
        from synthrender.blender.importing import read_asset

        return read_asset(path)

    def opengl(self) -> tuple[str, str]:
        from synthrender.blender.engines import opengl_device

        return opengl_device()
