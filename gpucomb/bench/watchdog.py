"""Noticing that work on a card has hung. A call that waits for such a card never returns."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from gpucomb.system import progress

# Work reports its progress many times a second. This also covers starting CUDA, and compiling.
SECONDS_BEFORE_HUNG = 180
_SECONDS_BETWEEN_LOOKS = 1


class Silence:
    """Measures how long nothing has been heard of some work."""

    def __init__(self) -> None:
        self.problem = f"it hung: nothing was heard from it for {SECONDS_BEFORE_HUNG} s"
        self.reset()

    def reset(self, *_: object) -> None:
        """Note a sign of life. This serves as a watcher of progress."""
        self._seconds = 0.0
        self._looked_at = time.monotonic()

    def has_hung(self, share: float = 1) -> bool:
        """Tell whether the silence has reached this share of its limit. Call it once a second."""
        # A long gap between two looks means that the whole job was suspended, which is no hang.
        now = time.monotonic()
        self._seconds += min(now - self._looked_at, 2 * _SECONDS_BETWEEN_LOOKS)
        self._looked_at = now
        return self._seconds >= share * SECONDS_BEFORE_HUNG


@contextmanager
def watching(on_hang: Callable[[str], object], share: float = 1) -> Iterator[None]:
    """Call `on_hang` with the problem, on another thread, if the work inside a `with` hangs.

    It is called once a second, from when the silence has reached `share` of its limit.
    """
    silence = Silence()
    is_over = Event()

    def watch() -> None:
        while not is_over.wait(_SECONDS_BETWEEN_LOOKS):
            if silence.has_hung(share):
                on_hang(silence.problem)

    Thread(target=watch, daemon=True).start()
    try:
        with progress.also_watched_by(silence.reset):
            yield
    finally:
        is_over.set()
