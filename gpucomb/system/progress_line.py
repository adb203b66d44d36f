"""Progress in the terminal, for work that has gone on long enough to need it."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gpucomb.system import progress

_SECONDS_BEFORE_ANY = 0.7
_SECONDS_APART_ON_SCREEN = 0.1
_SECONDS_APART_IN_A_LOG = 2


def describe(task: str, done: int, total: int) -> str:
    """A report of progress in words."""
    return f"{task}: {100 * done // max(total, 1)}%"


@contextmanager
def terminal_progress(logged: bool = True) -> Iterator[None]:
    """Show the progress of the work inside a `with` on stderr.

    On a screen it is one line, rewritten in place. Where stderr is a file or a pipe, it is a line
    every few seconds or, without `logged`, nothing.
    """
    on_screen = sys.stderr.isatty()
    due = time.monotonic() + _SECONDS_BEFORE_ANY
    width = 0  # of the text on the screen, which the next must cover

    def show(task: str, done: int, total: int) -> None:
        nonlocal due, width
        if time.monotonic() < due:
            return
        line = f"{describe(task, done, total)} (Ctrl+C stops)"
        if on_screen:
            width = max(width, len(line))
            _write(line.ljust(width) + "\r")
            due = time.monotonic() + _SECONDS_APART_ON_SCREEN
        elif logged:
            _write(line + "\n")
            due = time.monotonic() + _SECONDS_APART_IN_A_LOG

    try:
        with progress.watched_by(show):
            yield
    finally:
        if width:
            _write(" " * width + "\r")


def _write(text: str) -> None:
    with suppress(OSError):  # the work goes on, even if nobody can read of its progress
        print(text, end="", file=sys.stderr, flush=True)
