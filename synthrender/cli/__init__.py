"""The command line: click, and no logic."""

from synthrender.cli.running import main

__all__ = ["main"]
