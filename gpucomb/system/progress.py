"""How long work reports its progress, and how it is stopped.

Long work goes in bands, and calls `report` between them. That calls the current watcher, if there
is one: the terminal's prints a line, and the window's handles Qt's events. A watcher stops the
work by raising.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

# Takes the name of a task, how much of it is done, and how much there is at most.
Watcher = Callable[[str, int, int], None]


def _ignore(task: str, done: int, total: int) -> None:
    """The watcher where there is none."""


_watcher: ContextVar[Watcher] = ContextVar("watcher", default=_ignore)


def report(task: str, done: int, total: int) -> None:
    """Tell the watcher how far the work has got. This may raise, to stop the work."""
    _watcher.get()(task, done, total)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    """Set the watcher, or have none, inside a `with`."""
    token = _watcher.set(watcher or _ignore)
    try:
        yield
    finally:
        _watcher.reset(token)


def also_watched_by(extra: Watcher) -> AbstractContextManager[None]:
    """Call another watcher after the current one, inside a `with`."""
    outer = _watcher.get()

    def watcher(task: str, done: int, total: int) -> None:
        outer(task, done, total)
        extra(task, done, total)

    return watched_by(watcher)


def renamed(task: str) -> AbstractContextManager[None]:
    """Report all the work inside a `with` under one name."""
    outer = _watcher.get()
    return watched_by(lambda _, done, total: outer(task, done, total))


def part_of(task: str, done: int, total: int) -> AbstractContextManager[None]:
    """Report all the work inside a `with` as this one step of a larger task."""
    outer = _watcher.get()
    outer(task, done, total)
    return watched_by(lambda *_: outer(task, done, total))


class Gauge:
    """The progress of a task whose steps each report on a scale of their own. It never falls."""

    def __init__(self, task: str, total: int) -> None:
        self.done = 0
        self._task = task
        self._total = total
        self._outer = _watcher.get()

    def report(self, done: int) -> None:
        """Tell the watcher that this much is done, unless more already was."""
        self.done = max(self.done, done)
        self._outer(self._task, self.done, self._total)

    def rising_to(self, end: int) -> AbstractContextManager[None]:
        """Scale the reports inside a `with`, so that they run from what is done now to `end`."""
        start = self.done
        return watched_by(lambda _, done, total: self.report(start + (end - start) * done // total))


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl+C and the watcher until a short step, which must not be cut, is over."""
    # Only the main thread gets signals, and a handler set outside Python could not be put back.
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGINT) is None:
        with watched_by(None):
            yield
        return

    held: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        with watched_by(None):
            yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            signal.raise_signal(signal.SIGINT)
