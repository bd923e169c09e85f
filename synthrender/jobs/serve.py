"""A worker process's main loop: pickled calls arrive on standard input, and answers leave on standard output."""

import os
import pickle
import queue
import shutil
import sys
import threading
import traceback
from contextlib import suppress
from typing import BinaryIO, NoReturn

from synthrender.errors import SynthrenderError

READY = b"synthrender worker ready\n"


def serve(scratch: str) -> NoReturn:
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # From here on, all that Blender or a recipe prints goes to the log.
    os.dup2(2, 1)
    answers.write(READY)
    answers.flush()
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls, inbox, scratch), daemon=True).start()

    from synthrender.jobs.tasks import Tasks

    tasks = Tasks()
    while True:
        message = inbox.get()
        try:
            name, arguments = pickle.loads(message)
            answer = ("done", getattr(tasks, name)(*arguments))
        except SynthrenderError as error:
            answer = ("refused", str(error))
        except Exception as error:
            traceback.print_exc()
            answer = ("failed", f"{type(error).__name__}: {' '.join(str(error).split())}")
        sys.stdout.flush()
        try:
            pickle.dump(answer, answers)
            answers.flush()
        except BrokenPipeError:
            _leave(scratch)


def _listen(calls: BinaryIO, inbox: "queue.SimpleQueue[bytes]", scratch: str) -> None:
    """The pipe closes however the parent dies, so no worker outlives it."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(calls))
    _leave(scratch)


def _leave(scratch: str) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    # bpy may crash in a normal exit.
    os._exit(0)
