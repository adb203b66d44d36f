"""Standard streams that were closed before the command began, as by `>&-`."""

import os
import sys
from pathlib import Path


def replace_closed_streams() -> None:
    """Open the null device in place of each closed stream, and so on that stream's descriptor."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("r+", encoding="utf-8"))  # noqa: SIM115


def require_stdout(what: str) -> None:
    """Raise OSError if standard output was closed, for a result that goes nowhere else."""
    if sys.__stdout__ is None:
        raise OSError(f"standard output is closed, so {what} cannot be written to it")
