"""The parent's handle on one Blender process.

Python's own pools will not do: bpy does not survive a fork, a spawn re-runs the user's script, and neither can start
a `blender` executable or stop a call that hangs.
"""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import cloudpickle

from synthrender.errors import SynthrenderError
from synthrender.jobs.serve import READY

SYSTEM_LIBRARIES = (
    "libx11-6 libxrender1 libxfixes3 libxi6 libxxf86vm1 libxkbcommon0 libsm6 libgl1 libegl1 libgl1-mesa-dri"
)


class WorkerLost(SynthrenderError):
    """Blender crashed, hung or failed. A new worker may do better."""


def blender_executable() -> str | None:
    """The running Blender, unless this is plain Python."""
    bpy = sys.modules.get("bpy")
    return bpy.app.binary_path or None if bpy else None


def require_blender() -> None:
    if not sys.modules.get("bpy") and not find_spec("bpy"):
        raise SynthrenderError(
            "rendering needs Blender's bpy module, which is missing from this Python {}.{}; install synthrender under "
            "Python 3.11 or 3.13, or run the recipe with `blender -b -P`".format(*sys.version_info[:2])
        )


class Worker:
    def __init__(self, environment: dict[str, str] | None = None, scratch: Path | None = None) -> None:
        require_blender()
        self._scratch = tempfile.mkdtemp(prefix="synthrender-", dir=scratch)
        self._log = tempfile.TemporaryFile(dir=scratch, buffering=0)  # noqa: SIM115
        self._ready = self._overdue = False
        start = (
            f"import sys; sys.path[:] = {[str(entry) for entry in sys.path]!a}; "
            f"from synthrender.jobs.serve import serve; serve({self._scratch!a}, {os.getpid()})"
        )
        blender = blender_executable()
        command = [blender, "-b", "--factory-startup", "--python-expr"] if blender else [sys.executable, "-c"]
        # Workers fill the cores between them, so NumPy's own threads would only compete.
        own = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **(environment or {})}
        self._process: Any = subprocess.Popen(
            [*command, start],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self._scratch), **own},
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
            raise WorkerLost(f"Blender hung for {timeout:g} s" if self._overdue else self._last_words()) from None
        finally:
            alarm.cancel()
        if outcome == "done":
            return value
        if outcome == "no blender":
            advice = f"; on Debian or Ubuntu, install {SYSTEM_LIBRARIES}" if "shared object file" in value else ""
            raise SynthrenderError(f"Blender cannot start ({value}){advice}")
        raise (SynthrenderError if outcome == "refused" else WorkerLost)(value)

    def kill(self) -> None:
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

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(2)
        said = ""
        with suppress(OSError, ValueError, IndexError):
            self._log.seek(0)
            said = ": " + self._log.read().decode(errors="replace").strip().splitlines()[-1]
        return f"Blender crashed (status {self._process.returncode}){said}"
