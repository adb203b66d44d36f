"""Long work in a window that stays alive.

Work runs on the window's own thread, which has the OpenGL and CUDA contexts. Between bands it
reports its progress, and that is when Qt gets its turn. Whatever the user asks for meanwhile
waits in a queue.
"""

import time
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QObject, QTimer, Signal

from gpucomb import progress
from gpucomb.errors import error_message
from gpucomb.progress_line import describe

STOPPED = "Stopped. The game is as it was before."
_BREATH = 0.03  # seconds of work between turns for Qt
_PATIENCE = 0.3


class _Stopped(BaseException):
    pass


class TaskQueue(QObject):
    progressed = Signal(str)
    finished = Signal()
    failed = Signal(str)  # after `finished`

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.busy = False
        self._queue: deque[Callable[[], object]] = deque()
        self._stopping = False
        self._began = self._next_breath = 0.0

    def add(self, task: Callable[[], object]) -> None:
        self._queue.append(task)
        QTimer.singleShot(0, self._work)

    def add_next(self, task: Callable[[], object]) -> None:
        """From inside a task: this one follows it, ahead of those that wait."""
        self._queue.appendleft(task)

    def stop(self) -> None:
        """Give up the task in hand, and those that wait."""
        self._queue.clear()
        self._stopping = self.busy

    def _work(self) -> None:
        while self._queue and not self.busy:
            self.busy, self._stopping, trouble = True, False, ""
            self._began = time.monotonic()
            self._next_breath = self._began + _BREATH
            try:
                with progress.watched_by(self._pump_events):
                    self._queue.popleft()()
            except _Stopped:
                trouble = STOPPED
            except (MemoryError, OSError, ValueError, RuntimeError) as error:
                trouble = f"{error_message(error)}."
            finally:
                self.busy = False
            self.finished.emit()
            if trouble:
                self.failed.emit(trouble)

    def _pump_events(self, task: str, done: int, total: int) -> None:
        if time.monotonic() >= self._next_breath:
            if time.monotonic() - self._began > _PATIENCE:
                self.progressed.emit(f"{describe(task, done, total)} (Esc stops)")
            with progress.watched_by(None):
                QCoreApplication.processEvents()
            self._next_breath = time.monotonic() + _BREATH
        if self._stopping:
            raise _Stopped
