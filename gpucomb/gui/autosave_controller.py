"""Seeing that the window's game is never lost: when it is autosaved, and what closing asks."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMessageBox, QWidget

from gpucomb.errors import error_message
from gpucomb.gui import dialogs
from gpucomb.gui.tasks import TaskQueue
from gpucomb.memory import format_bytes
from gpucomb.storage.autosave import AutosaveFile, Session

# By the size of the planes: saved after every move; and saved only if the player agrees.
SMALL_BYTES, HUGE_BYTES = 500_000, 10**9
_AFTER_A_MOVE, _WHILE_THINKING = 100, 10_000  # milliseconds

_BUTTON = QMessageBox.StandardButton


class AutosaveController(QObject):
    def __init__(
        self, window: QWidget, table: Session, tasks: TaskQueue, autosave: AutosaveFile
    ) -> None:
        super().__init__(window)
        self._window, self._table, self._chores, self._autosave = window, table, tasks, autosave
        self._stored: object = self._table.state
        self._has_complained = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._store_if_small)

    def follow(self) -> None:
        """Call this when the game may have changed."""
        due = not self._timer.isActive() or self._timer.remainingTime() > 2 * _AFTER_A_MOVE
        if self._table.state != self._stored and due:
            self._timer.start(_AFTER_A_MOVE)

    def save_before_leaving(self) -> bool:
        """Save the game for a later run. Tell whether it is all right to leave it."""
        self._timer.stop()
        if self._table.stored_bytes >= HUGE_BYTES and self._table.needs_autosave:
            size = format_bytes(self._table.stored_bytes)
            question = f"Save this game, to resume it later? That writes up to {size}."
            answer = dialogs.ask(
                self._window, question, _BUTTON.Save | _BUTTON.Discard | _BUTTON.Cancel
            )
            if answer != _BUTTON.Save:
                if answer == _BUTTON.Discard:
                    self._autosave.release()  # an earlier save of it stays
                return bool(answer == _BUTTON.Discard)
        try:
            self._autosave.store(self._table)
        except OSError as error:
            question = f"The game could not be saved ({error_message(error)}). Leave it anyway?"
            if not dialogs.agrees(self._window, question):
                return False
        self._autosave.release()
        return True

    def _store_if_small(self) -> None:
        if self._chores.busy:  # with half a move on the board
            self._timer.start(_AFTER_A_MOVE)
            return
        self._stored = self._table.state
        if self._table.stored_bytes <= SMALL_BYTES or not self._table.needs_autosave:
            try:
                self._autosave.store(self._table)
            except OSError as error:
                if not self._has_complained:
                    dialogs.tell(self._window, f"Autosave is not working ({error_message(error)}).")
                self._has_complained = True
            if self._table.is_running:
                self._timer.start(_WHILE_THINKING)
