"""What follows a game in the window: its record, and the best times."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from gpucomb.gui.actions import add_action
from gpucomb.gui.mines import dialogs
from gpucomb.storage import best_times

if TYPE_CHECKING:
    from gpucomb.gui.mines.window import MinesWindow

AFTER_THE_END = "Click a cell, or press F2, for a new game."


class ResultsController:
    """Records each game that ends in a window, and shows how it went."""

    def __init__(self, window: "MinesWindow") -> None:
        self._window = window
        window.session.on_ending = lambda: window.tasks.add_next(self._record_result)

    def add_entries(self, menu: QMenu) -> None:
        """Add its commands to the Game menu."""
        add_action(menu, "&Best times...", self._window.tasks.queued(self._show_best_times), "F8")

    def after_move(self) -> None:
        """Called after every move, undo and new game."""

    def _record_result(self) -> None:
        window = self._window
        result = best_times.Result.of(window.session)
        window.set_status(f"{result} {AFTER_THE_END}")
        if window.session.endings > 1:  # its first ending was undone, and has its line already
            return
        best_times.add_result(result)
        best = best_times.best_times().get(result.category)
        if best and best[0] == result:
            window.set_status(f"A new best time! {result} {AFTER_THE_END}")

    def _show_best_times(self) -> None:
        dialogs.show_best_times(self._window, best_times.category_of(self._window.session.game))
