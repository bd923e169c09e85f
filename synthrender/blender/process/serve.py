"""A worker process's main loop: pickled calls arrive on standard input, and answers leave on standard output."""

import io
import os
import pickle
import pkgutil
import shutil
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from synthrender.errors import SynthrenderError

READY = b"synthrender worker ready\n"


def serve(scratch: str, parent: int, tasks_name: str) -> NoReturn:
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # From here on, all that Blender or a recipe prints goes to the log, and neither can read the calls.
    os.dup2(2, 1)
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    threading.Thread(target=_leave_with, args=(parent, scratch), daemon=True).start()

    tasks = pkgutil.resolve_name(tasks_name)()
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        answers.write(READY)
        while True:
            answers.flush()
            message = pickle.load(calls)
            # The log holds one call's output. Windows has no append mode that a child inherits, hence the seek.
            os.ftruncate(2, 0)
            os.lseek(2, 0, os.SEEK_SET)
            pickle.dump(_answer(tasks, message), answers)
    _leave(scratch)


def _answer(tasks: object, message: bytes) -> tuple[str, Any]:
    try:
        name, arguments = pickle.loads(message)
        return "done", getattr(tasks, name)(*arguments)
    except SynthrenderError as error:
        # An error in a recipe arrives wrapped, with its line.
        if isinstance(error.__cause__, MemoryError):
            return "failed", f"out of memory in {error}"
        return "refused", str(error)
    except MemoryError as error:
        return "failed", f"out of memory ({error})"
    except Exception as error:
        traceback.print_exc()
        unloadable = isinstance(error, ImportError) and Path(error.path or "").parent.name == "bpy"
        outcome = "no blender" if unloadable and "bpy" not in sys.modules else "failed"
        return outcome, f"{type(error).__name__}: {' '.join(str(error).split())}"
    finally:
        sys.stdout.flush()


def _leave_with(parent: int, scratch: str) -> NoReturn:
    """Ends even a busy worker, however its parent dies.

    It must not wait on the pipe: on Windows a pending read blocks every DLL that looks at standard input as it loads.
    """
    if sys.platform == "win32":
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent).wait()
    else:
        # An orphan is given another parent. One that starts as an orphan finds its pipe closed.
        first = os.getppid()
        while os.getppid() == first:
            time.sleep(0.2)
    _leave(scratch)


def _leave(scratch: str) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    # bpy may crash in a normal exit.
    os._exit(0)
