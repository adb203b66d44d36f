"""When a window's game is autosaved, and what is asked before it is left."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from gpucomb.errors import error_message, tell
from gpucomb.gui import dialogs
from gpucomb.gui.dialogs import Button
from gpucomb.gui.tasks import WindowTasks
from gpucomb.session.base import Session
from gpucomb.storage.autosave import AutosaveFile, question_before_storing

_LEAST_MILLISECONDS = 100  # from a change to its save, so that a burst of moves makes one save
_MAX_SECONDS_UNSHOWN = 0.3  # a slower save shows its progress, and can be stopped
_MILLISECONDS_WHILE_THINKING = 10_000  # to keep the clock


class AutosaveController(QObject):
    """Keeps one session's autosave file up to date."""

    def __init__(
        self,
        window: QWidget,
        session: Session[Any],
        tasks: WindowTasks,
        file: AutosaveFile[Any],
    ) -> None:
        super().__init__(window)
        self.may_ask = True  # False when nobody may be there to answer
        self.viewpoint: Callable[[], object] = lambda: None  # gives what is saved of the view
        self.file = file
        self.was_saved = False  # whether the game that was last left now waits in a file
        self._window = window
        self._session = session
        self._tasks = tasks
        self._saved_key = session.change_key
        self._is_due = False  # whether the timer runs for a change, and not just for the clock
        self._has_warned = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save_when_idle)

    def schedule(self) -> None:
        """Save soon, if the game has changed."""
        if self._session.change_key != self._saved_key and not self._is_due:
            self._is_due = True
            self._timer.start(self._milliseconds_to_wait)

    @property
    def _milliseconds_to_wait(self) -> int:
        seconds = self.file.seconds_between_stores(self._session)
        return max(_LEAST_MILLISECONDS, round(1000 * seconds))

    def save_before_leaving(self) -> bool:
        """Save the game and unlock its file. Return False if the player chooses to stay."""
        self._timer.stop()
        self._is_due = False
        self.was_saved = False
        question = question_before_storing(self._session)
        answer: int = Button.Save
        if question and self.may_ask:
            answer = dialogs.ask(
                self._window, question, Button.Save | Button.Discard | Button.Cancel
            )
        may_leave = self._save_or_ask() if answer == Button.Save else answer == Button.Discard
        if may_leave:
            self.file.release()  # after Discard, this leaves any earlier save of the game
        return may_leave

    def _save_or_ask(self) -> bool:
        try:
            self.file.store(self._session, self.viewpoint())
            self.was_saved = self._session.needs_autosave
        except OSError as error:
            problem = f"The game could not be saved ({error_message(error)})."
            if self.may_ask:
                return dialogs.confirm(self._window, f"{problem} Leave it anyway?")
            tell(problem)
        return True

    def _save_when_idle(self) -> None:
        if self._tasks.busy:  # a move may be half written
            self._timer.start(_LEAST_MILLISECONDS)
            return
        self._is_due = False
        if question_before_storing(self._session):
            return
        if self.file.seconds_to_store(self._session) > _MAX_SECONDS_UNSHOWN:
            self._tasks.add(self._save)
        else:
            self._save()

    def _save(self) -> None:
        session = self._session
        self._saved_key = session.change_key
        try:
            self.file.store(session, self.viewpoint())
        except OSError as error:
            if not self._has_warned:
                dialogs.warn(self._window, f"Autosave is not working ({error_message(error)}).")
            self._has_warned = True
        if session.clock_is_running and self._milliseconds_to_wait <= _MILLISECONDS_WHILE_THINKING:
            self._timer.start(_MILLISECONDS_WHILE_THINKING)
