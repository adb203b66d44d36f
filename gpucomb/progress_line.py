"""Progress in the terminal, for work that has gone on long enough to need it."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gpucomb import progress

PATIENCE = 0.7  # seconds before any is shown


def describe(task: str, done: int, total: int) -> str:
    return f"{task}: {100 * done // max(total, 1)}%"


@contextmanager
def terminal_progress(logged: bool = True) -> Iterator[None]:
    """One line on standard error, rewritten in place. A log gets one every few seconds, if any."""
    in_place, shown = sys.stderr.isatty(), ""
    due = time.monotonic() + PATIENCE

    def show(task: str, done: int, total: int) -> None:
        nonlocal due, shown
        if (in_place or logged) and time.monotonic() >= due:
            due = time.monotonic() + (0.1 if in_place else 2)
            shown = f"{describe(task, done, total)} (Ctrl+C stops)".ljust(len(shown) * in_place)
            print(shown, end="\r" if in_place else "\n", file=sys.stderr, flush=True)

    try:
        with progress.watched_by(show):
            yield
    finally:
        if shown and in_place:
            print(" " * len(shown), end="\r", file=sys.stderr, flush=True)
