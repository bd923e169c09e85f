"""Turns an exception in a recipe into one line that points at the recipe's own code."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from synthrender.errors import SynthrenderError


@contextmanager
def blaming(filename: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == filename]
        cause = str(error) if isinstance(error, SynthrenderError) else f"{type(error).__name__}: {error}"
        if isinstance(error, SyntaxError) and error.filename == filename:
            lines, cause = [error.lineno or 1], f"SyntaxError: {error.msg}"
        where = f"{filename}, line {lines[-1]}" if lines else filename
        raise SynthrenderError(f"{where}: {' '.join(cause.split())}") from error
