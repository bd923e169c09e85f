"""Runs a command, and turns whatever ends it into one line and a status."""

import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click

from synthrender.cli import detectors
from synthrender.cli.commands import commands
from synthrender.errors import SynthrenderError
from synthrender.stopping import Stopper


def _run(arguments: Sequence[str] | None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output is in a code page that may lack a path's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    stopper = Stopper()
    notes: list[str] = []
    try:
        with stopper:
            status = _outcome(arguments)
    except BaseException as error:
        # A library may have turned the stop into an error of its own.
        if stopper.signal is None:
            raise
        notes = getattr(error, "__notes__", None) or _advice(sys.argv[1:] if arguments is None else arguments)
    if stopper.signal is None:
        return status
    click.echo(" ".join(["Stopped.", *notes]), err=True)
    return 128 + stopper.signal


def _advice(arguments: Sequence[str]) -> list[str]:
    """Only these two go on from where they were, and --overwrite would start again."""
    resumes = arguments and arguments[0] in ("render", "train") and "--overwrite" not in arguments
    return ["Run the same command again to finish."] if resumes else []


def _outcome(arguments: Sequence[str] | None) -> int:
    try:
        return commands.main(arguments, "synthrender", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        message, status = error.format_message(), error.exit_code
    except click.ClickException as error:
        message, status = f"Error: {error.format_message()}", error.exit_code
    except (SynthrenderError, OSError) as error:
        message, status = f"Error: {error}", 1
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in detectors.LIBRARIES:
            raise
        message, status = f"Error: {error.name} is missing; in synthrender's folder, run: pip install '.[train]'", 1
    click.echo(message, err=True)
    return status


def main() -> NoReturn:
    sys.exit(_run(None))


def run_script(path: str, argv: list[str]) -> NoReturn:
    """`render`, for a recipe that was started as a script. Blender keeps the arguments before `--` for itself."""
    from synthrender.blender.process.worker import blender_executable

    if not blender_executable():
        sys.exit(_run(["render", path, *argv[1:]]))
    status = 1
    try:
        status = _run(["render", path, *(argv[argv.index("--") + 1 :] if "--" in argv else [])])
    except Exception:
        sys.excepthook(*sys.exc_info())
    # Blender would exit with 0 whatever happened, and print its farewell on standard output.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
