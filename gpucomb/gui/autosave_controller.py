"""When a window's game is autosaved, and what is asked before it is left."""

import sys
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from gpucomb.errors import error_message
from gpucomb.gui import dialogs
from gpucomb.gui.dialogs import Button
from gpucomb.gui.tasks import WindowTasks
from gpucomb.memory import format_bytes
from gpucomb.session.base import Session
from gpucomb.storage.autosave import AutosaveFile

# A game up to the first size is saved after every move. One from the second is saved only if the
# player agrees. Those between are saved when they are left.
SMALL_BYTES = 500_000
HUGE_BYTES = 10**9

_MILLISECONDS_AFTER_A_MOVE = 100  # so that a burst of moves makes one save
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
        self._has_warned = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._save_if_small)

    def schedule(self) -> None:
        """Save soon, if the game has changed."""
        is_due_soon = 0 <= self._timer.remainingTime() <= 2 * _MILLISECONDS_AFTER_A_MOVE
        if self._session.change_key != self._saved_key and not is_due_soon:
            self._timer.start(_MILLISECONDS_AFTER_A_MOVE)

    def save_before_leaving(self) -> bool:
        """Save the game for a later run. Tell whether it is all right to leave it."""
        self._timer.stop()
        self.was_saved = False
        answer = self._ask_if_huge()
        if answer not in (Button.Save, Button.Discard):
            return False
        if answer == Button.Save and not self._save_or_ask():
            return False
        self.file.release()  # after Discard, this leaves any earlier save of the game
        return True

    def _ask_if_huge(self) -> int:
        session = self._session
        if session.saved_bytes < HUGE_BYTES or not session.needs_autosave or not self.may_ask:
            return Button.Save
        size = format_bytes(session.saved_bytes)
        question = f"Save this game, to resume it later? That writes up to {size}."
        return dialogs.ask(self._window, question, Button.Save | Button.Discard | Button.Cancel)

    def _save_or_ask(self) -> bool:
        try:
            self.file.store(self._session, self.viewpoint())
            self.was_saved = self._session.needs_autosave
        except OSError as error:
            problem = f"The game could not be saved ({error_message(error)})."
            if self.may_ask:
                return dialogs.confirm(self._window, f"{problem} Leave it anyway?")
            print(f"gpucomb: {problem}", file=sys.stderr)
        return True

    def _save_if_small(self) -> None:
        if self._tasks.busy:  # a move may be half written
            self._timer.start(_MILLISECONDS_AFTER_A_MOVE)
            return
        session = self._session
        self._saved_key = session.change_key
        if session.saved_bytes > SMALL_BYTES and session.needs_autosave:
            return
        try:
            self.file.store(session, self.viewpoint())
        except OSError as error:
            if not self._has_warned:
                dialogs.warn(self._window, f"Autosave is not working ({error_message(error)}).")
            self._has_warned = True
        if session.clock_is_running:
            self._timer.start(_MILLISECONDS_WHILE_THINKING)
