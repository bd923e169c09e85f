"""Ctrl-C and SIGTERM: each stops a command once, and surely."""

import _thread
import signal
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_RETRY_SECONDS = 0.01


class Stopped(BaseException):
    """Code on its way out may say with `add_note` how things stand, and how to go on."""


class Stopper:
    """While it is entered, a signal raises `Stopped`, and further ones leave the cleaning up alone.

    Python discards what is raised in a destructor or a weak reference's callback, and h5py runs those all the time.
    So the exception is watched, and raised again if it vanishes.
    """

    def __init__(self) -> None:
        self.signal: int | None = None
        self._raised: Callable[[], Stopped | None] = lambda: None
        self._over = False

    def __enter__(self) -> None:
        self._report, sys.unraisablehook = sys.unraisablehook, self._report_others
        self._handlers = _handle_with(self._stop)

    def __exit__(self, *_: object) -> None:
        self._over, sys.unraisablehook = True, self._report
        # After a stop the handler stays, doing nothing, so that an impatient second Ctrl-C prints no traceback.
        if self.signal is None:
            _restore(self._handlers)

    def _report_others(self, discarded: Any) -> None:
        # After a stop, it is the stop itself, or the destructor of something that it left half made.
        if self.signal is None:
            self._report(discarded)

    def _stop(self, number: int, _: object) -> None:
        if self._over or self._raised():
            return
        if self.signal is None:
            self.signal = number
            # The interrupted code may hold one of the locks that `threading` takes.
            _thread.start_new_thread(self._insist, (number, _thread.get_ident()))
        raise self._watched(Stopped())

    def _watched(self, stop: Stopped) -> Stopped:
        self._raised = weakref.ref(stop)
        return stop

    def _insist(self, number: int, main_thread: int) -> None:
        while True:
            time.sleep(_RETRY_SECONDS)
            if self._over:
                return
            if self._raised():
                continue
            if hasattr(signal, "pthread_kill"):
                signal.pthread_kill(main_thread, number)
            else:
                _thread.interrupt_main(signal.Signals(number))


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal that comes during the block takes effect after it."""
    came: list[int] = []
    handlers = _handle_with(lambda number, _: came.append(number))
    try:
        yield
    finally:
        _restore(handlers)
        if came:
            signal.raise_signal(came[0])


def _handle_with(handler: Callable[[int, Any], None]) -> dict[int, Any]:
    """Returns the handlers that it replaced. Only the main thread is ever interrupted."""
    if threading.current_thread() is not threading.main_thread():
        return {}
    return {number: signal.signal(number, handler) for number in _SIGNALS}


def _restore(handlers: dict[int, Any]) -> None:
    for number, handler in handlers.items():
        # One that Blender set from C cannot be put back.
        signal.signal(number, signal.SIG_DFL if handler is None else handler)
