"""Standard streams that were closed before the command began, as by `>&-`."""

import os
import sys
from pathlib import Path


def replace_closed_streams() -> None:
    """Make a closed standard output or error discard what is printed. A closed input stays None."""
    # Or the next files to be opened would get these descriptors, and what libraries print.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8", errors="replace"))  # noqa: SIM115


def require_stdout(what: str) -> None:
    """Raise OSError if standard output was closed, for a result that goes nowhere else."""
    if sys.__stdout__ is None:
        raise OSError(f"standard output is closed, so {what} cannot be written to it")
