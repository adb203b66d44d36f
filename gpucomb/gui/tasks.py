"""Long work in windows that stay alive.

Work runs on Qt's own thread, which has the OpenGL and CUDA contexts. Between its bands it reports
its progress, and that is when Qt's events are handled. Whatever the user asks for meanwhile, in
any window, waits in the application's one queue. So no move ever starts inside another.
"""

import time
from collections import deque
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QObject, QTimer, Signal

from gpucomb.errors import EXPECTED_ERRORS, error_message, sentence
from gpucomb.system import progress
from gpucomb.system.progress_line import describe

Task = Callable[[], object]

_SECONDS_BETWEEN_EVENTS = 0.03
_SECONDS_BEFORE_PROGRESS = 0.3  # a quicker task would only make the status line flicker


class _Stopped(BaseException):
    """Raised inside a task to stop it. Like KeyboardInterrupt, it passes `except Exception`."""


class TaskQueue(QObject):
    """Runs the tasks of all windows, one at a time and in order."""

    progressed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.running_for: WindowTasks | None = None
        self._waiting: deque[tuple[WindowTasks, Task]] = deque()
        self._is_stopping = False
        self._began = 0.0
        self._next_events = 0.0

    def add(self, owner: "WindowTasks", task: Task, first: bool = False) -> None:
        """Queue a task behind the waiting ones or, with `first`, ahead of them."""
        if first:
            self._waiting.appendleft((owner, task))
        else:
            self._waiting.append((owner, task))
        QTimer.singleShot(0, self._run_all)

    def cancel(self, owner: "WindowTasks") -> None:
        """Drop one window's tasks, and stop the running one if it is that window's."""
        self._waiting = deque(entry for entry in self._waiting if entry[0] is not owner)
        if self.running_for is owner:
            self._is_stopping = True

    def _run_all(self) -> None:
        while self._waiting and self.running_for is None:
            self._run(*self._waiting.popleft())

    def _run(self, owner: "WindowTasks", task: Task) -> None:
        owner.started.emit()
        self.running_for = owner
        self._is_stopping = False
        self._began = time.monotonic()
        self._next_events = self._began + _SECONDS_BETWEEN_EVENTS
        was_stopped = False
        failure = None
        try:
            with progress.watched_by(self._pump_events):
                task()
        except _Stopped:
            was_stopped = True
        except EXPECTED_ERRORS as error:
            failure = error_message(error)
        finally:
            self.running_for = None
        if time.monotonic() - self._began > _SECONDS_BEFORE_PROGRESS:
            self.progressed.emit("")
        owner.finished.emit()
        if was_stopped:
            owner.stopped.emit()
        if failure is not None:
            owner.failed.emit(sentence(failure))

    def _pump_events(self, task: str, done: int, total: int) -> None:
        if time.monotonic() >= self._next_events:
            if time.monotonic() - self._began > _SECONDS_BEFORE_PROGRESS:
                self.progressed.emit(f"{describe(task, done, total)} (Esc stops)")
            with progress.watched_by(None):
                QCoreApplication.processEvents()
            self._next_events = time.monotonic() + _SECONDS_BETWEEN_EVENTS
        if self._is_stopping:
            raise _Stopped


class WindowTasks(QObject):
    """One window's access to the queue. Its signals tell how that window's tasks ended."""

    started = Signal()
    finished = Signal()  # after every task, and before `stopped` or `failed`
    stopped = Signal()
    failed = Signal(str)

    def __init__(self, queue: TaskQueue) -> None:
        super().__init__()
        self._queue = queue

    @property
    def busy(self) -> bool:
        """Whether a task is running, for this window or another."""
        return self._queue.running_for is not None

    def add(self, task: Task) -> None:
        """Queue a task."""
        self._queue.add(self, task)

    def add_next(self, task: Task) -> None:
        """Queue a task to run straight after the one that is running."""
        self._queue.add(self, task, first=True)

    def queued(self, task: Task) -> Callable[[], None]:
        """Return a callback that queues a task.

        Dialogs are queued too. A dialog that opened during a long move would hold the move up.
        """
        return lambda: self.add(task)

    def cancel(self) -> None:
        """Drop this window's tasks, and stop the one that is running for it."""
        self._queue.cancel(self)

    def cancel_running(self) -> None:
        """Cancel the tasks of the window whose task is running, whichever window that is."""
        if self._queue.running_for is not None:
            self._queue.running_for.cancel()
