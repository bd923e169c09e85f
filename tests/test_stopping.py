"""Ctrl-C stops every command, wherever it lands."""

import signal
import subprocess
import sys

import pytest

SCRIPT = """
import signal, threading, weakref
from synthrender.cli import running

def interrupt(*_):
    signal.raise_signal(signal.SIGINT)

class Doomed:
    __del__ = interrupt

def destructor():
    Doomed()

def callback():
    reference = weakref.ref({{1}}, interrupt)

def swallowed():
    try:
        interrupt()
    except BaseException:
        pass

def converted():
    try:
        interrupt()
    except BaseException as error:
        raise ImportError("initialization failed") from error

def noted():
    try:
        interrupt()
    except BaseException as error:
        error.add_note("Go on without --overwrite.")
        raise

@running.commands.command({command!r}, context_settings={{"ignore_unknown_options": True, "allow_extra_args": True}})
def work():
    try:
        {how}()
        threading.Event().wait()
    finally:
        interrupt()
        print("cleaned up")

running.main()
"""


@pytest.mark.parametrize(
    ("how", "arguments", "advice"),
    [
        ("destructor", ["render"], " Run the same command again to finish."),
        ("callback", ["train"], " Run the same command again to finish."),
        ("swallowed", ["train", "--overwrite"], ""),
        ("converted", ["verify"], ""),
        ("noted", ["train"], " Go on without --overwrite."),
    ],
)
def test_a_stop_is_never_lost_and_gives_true_advice(how, arguments, advice):
    script = SCRIPT.format(how=how, command=arguments[0])
    result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (128 + signal.SIGINT, "cleaned up\n")
    assert result.stderr == f"Stopped.{advice}\n"
