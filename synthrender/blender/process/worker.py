"""The parent's handle on one Blender process.

Python's own pools will not do: bpy does not survive a fork, a spawn re-runs the user's script, and neither can start
a `blender` executable or stop a call that hangs.
"""

import os
import pickle
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import cloudpickle

from synthrender.blender.process.serve import READY
from synthrender.blender.process.tasks import Tasks
from synthrender.errors import SynthrenderError

SYSTEM_LIBRARIES = (
    "libx11-6 libxrender1 libxfixes3 libxi6 libxxf86vm1 libxkbcommon0 libsm6 libgl1 libegl1 libgl1-mesa-dri"
)
LIBRARY_ADVICE = f"; on Debian or Ubuntu, install {SYSTEM_LIBRARIES}" if sys.platform == "linux" else ""
_NO_MEMORY = re.compile(
    r"out.of.(gpu |gpu and shared host |device |host )?memory|bad_alloc|alloc\w* returns null"
    r"|failed to allocate|cannot allocate memory",
    re.IGNORECASE,
)
"""How Cycles, the drivers, Blender's allocator and the system put it."""
_KILLED = -9


class WorkerLost(SynthrenderError):
    """Blender crashed, hung or failed. A new worker may do better."""


class OutOfMemory(WorkerLost):
    """Fewer workers may do better."""


def blender_executable() -> str | None:
    """The running Blender, unless this is plain Python."""
    bpy = sys.modules.get("bpy")
    return bpy.app.binary_path or None if bpy else None


def require_blender() -> None:
    if not sys.modules.get("bpy") and not find_spec("bpy"):
        python = "{}.{}".format(*sys.version_info[:2])
        raise SynthrenderError(
            f"rendering needs Blender's bpy module, which is missing from this Python {python}; "
            + how_to_get_blender(sys.platform, platform.machine(), python)
        )


def how_to_get_blender(system: str, machine: str, python: str) -> str:
    """It follows the wheels of bpy that exist, as the markers in pyproject.toml do."""
    executable = "run the recipe with `blender -b -P`"
    if (system, machine) == ("darwin", "x86_64"):
        pythons = ["3.11"]
    elif (system, machine) in (("linux", "x86_64"), ("darwin", "arm64"), ("win32", "AMD64"), ("win32", "ARM64")):
        pythons = ["3.11", "3.13"]
    else:
        return f"there is none for {system} on {machine}, so {executable}, or render on other machines with --ray"
    again = " again" if python in pythons else ""
    return f"install synthrender{again} under Python {' or '.join(pythons)}, or {executable}"


class Worker:
    def __init__(
        self,
        environment: Mapping[str, str | None] | None = None,
        scratch: Path | None = None,
        tasks: type[Tasks] = Tasks,
    ) -> None:
        """A variable that `environment` gives as None is unset."""
        require_blender()
        self._scratch = tempfile.mkdtemp(prefix="synthrender-", dir=scratch)
        self._log = tempfile.TemporaryFile(dir=scratch, buffering=0)  # noqa: SIM115
        self._ready = self._overdue = self._killed = False
        start = (
            f"import sys; sys.path[:] = {[str(entry) for entry in sys.path]!a}; "
            f"from synthrender.blender.process.serve import serve; "
            f"serve({self._scratch!a}, {os.getpid()}, '{tasks.__module__}:{tasks.__name__}')"
        )
        blender = blender_executable()
        command = [blender, "-b", "--factory-startup", "--python-expr"] if blender else [sys.executable, "-c"]
        # Workers fill the cores between them, so NumPy's own threads would only compete.
        own = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **(environment or {})}
        variables = {**os.environ, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self._scratch), **own}
        self._process: Any = subprocess.Popen(
            [*command, start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={name: value for name, value in variables.items() if value is not None},
            # Ctrl-C is for the parent alone. Each system heeds one of these.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def call(self, name: str, *arguments: Any, timeout: float = 600) -> Any:
        message = cloudpickle.dumps((name, arguments))
        alarm = threading.Timer(min(timeout, threading.TIMEOUT_MAX), self._give_up)
        alarm.daemon = True
        alarm.start()
        try:
            # A Blender executable prints its banner first.
            self._ready = self._ready or any(line.endswith(READY) for line in self._process.stdout)
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()
            outcome, value = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            raise (WorkerLost(f"Blender hung for {timeout:g} s") if self._overdue else self._death()) from None
        finally:
            alarm.cancel()
        if outcome == "done":
            return value
        if outcome == "no blender":
            advice = LIBRARY_ADVICE if "shared object file" in value else ""
            raise SynthrenderError(f"Blender cannot start ({value}){advice}")
        if outcome == "refused":
            raise SynthrenderError(value)
        raise (OutOfMemory if _NO_MEMORY.search(value) else WorkerLost)(value)

    def kill(self) -> None:
        self._killed = True
        self._process.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for file in (self._process.stdin, self._process.stdout, self._log):
            with suppress(OSError):
                file.close()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _give_up(self) -> None:
        self._overdue = True
        self.kill()

    def _death(self) -> WorkerLost:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        status, lines = self._process.returncode, list[str]()
        if status == _KILLED and not self._killed:
            return OutOfMemory("Blender was killed, as the system does when it has no memory left")
        with suppress(OSError, ValueError):
            self._log.seek(0)
            lines = self._log.read().decode(errors="replace").strip().splitlines()
        starved = [line for line in lines if _NO_MEMORY.search(line)]
        said = f": {(starved or lines)[-1].strip()}" if lines else ""
        return (OutOfMemory if starved else WorkerLost)(f"Blender crashed (status {status}){said}")
