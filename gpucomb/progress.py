"""How long work says where it has got to, and how it is kept whole when it is stopped."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# Takes what is being done, how much of it is, and how much there is at most.
Watcher = Callable[[str, int, int], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(task: str, done: int, total: int) -> None:
    """Call this between bands of work. The watcher may raise, which stops the work."""
    if watcher := _watcher.get():
        watcher(task, done, total)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def renamed(task: str) -> Iterator[None]:
    """Report all the work in a block as one task."""
    outer = _watcher.get()
    with watched_by(outer and (lambda _, done, total: outer(task, done, total))):
        yield


@contextmanager
def part_of(task: str, done: int, total: int) -> Iterator[None]:
    """Report all the work in a block as this one step of a larger task."""
    outer = _watcher.get()
    report(task, done, total)
    with watched_by(outer and (lambda *_: outer(task, done, total))):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl+C and the watcher until a short step, which must not be cut, is over."""
    held: list[int] = []
    # Only the main thread gets signals, and a handler set outside Python could not be put back.
    can_hold = threading.current_thread() is threading.main_thread()
    can_hold = can_hold and signal.getsignal(signal.SIGINT) is not None
    handler = signal.signal(signal.SIGINT, lambda n, _: held.append(n)) if can_hold else None
    try:
        with watched_by(None):
            yield
    finally:
        if can_hold:
            signal.signal(signal.SIGINT, handler)
        if held:
            signal.raise_signal(signal.SIGINT)
