"""The window's solver: hints, the probability overlay, and autoplay."""

import time

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMenuBar

from gpucomb.grid import COLUMN_PITCH, ROW_PITCH
from gpucomb.gui.actions import add_action
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.gui.tasks import TaskQueue
from gpucomb.render.mines.view import MinesView
from gpucomb.session.autoplay import Autoplay
from gpucomb.session.mines import MinesSession
from gpucomb.session.overlays import overlay_of
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.hints import hint_near
from gpucomb.solver.probabilities import probabilities

_SLOWEST, _FASTEST = 1 / 8, 256


class SolverMenu(QObject):
    said = Signal(str)

    def __init__(
        self, bar: QMenuBar, table: MinesSession, stage: MinesViewport, tasks: TaskQueue
    ) -> None:
        super().__init__(bar)
        self._table, self._stage, self._chores = table, stage, tasks
        self._autoplay = Autoplay()
        self._chances: NDArray[np.float64] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(lambda: tasks.add(self._tick))
        tasks.failed.connect(self.pause)
        stage.hovered.connect(self._tell_chance)

        menu = bar.addMenu("&Solver")
        add_action(menu, "&Hint", lambda: tasks.add(self._hint), "H")
        self._overlaid = add_action(
            menu, "&Probabilities", lambda: tasks.add(self._weigh), "O", checkable=True
        )
        menu.addSeparator()
        self._playing = add_action(menu, "&Autoplay", self._play_or_pause, "F5", checkable=True)
        add_action(menu, "S&tep", self._step, "F6")
        add_action(menu, "&Faster", lambda: self._change_speed(2), "]")
        add_action(menu, "S&lower", lambda: self._change_speed(1 / 2), "[")
        self._guessing = add_action(menu, "&Guess when stuck", lambda: None, checkable=True)

    @property
    def _view(self) -> MinesView:
        return self._stage.view

    def pause(self) -> None:
        self._timer.stop()
        self._playing.setChecked(False)

    def follow_move(self) -> None:
        """The player has taken over."""
        self.pause()
        self._autoplay.forget()
        self._view.show_frontier, self._chances = False, None
        if self._overlaid.isChecked():
            self._chores.add(self._weigh)

    def _hint(self) -> None:
        self.pause()
        if self._table.paused:
            return
        self._table.disqualify()
        x, z = self._view.camera.focus.tolist()
        if hint := hint_near(self._table.game, (int(z // ROW_PITCH), int(x // COLUMN_PITCH))):
            self._view.show_frontier = False
            self._view.overlay = overlay_of(self._table.game, hint, self._chances)
            self._stage.go_to((hint.row, hint.column), only_if_needed=True)
        self.said.emit(hint.reason if hint else "The game is over. F2 starts a new one.")

    def _weigh(self) -> None:
        self._chances = self._view.overlay = None
        if self._table.paused:
            self._overlaid.setChecked(False)
        if self._overlaid.isChecked() and not self._table.is_over:
            try:
                self._chances = probabilities(self._table.game)
                self._table.disqualify()
                self.said.emit(
                    "The fuller a cell, the likelier a mine. Point at one for its chance."
                )
            except BudgetExceeded as error:
                self._overlaid.setChecked(False)
                self.said.emit(f"{str(error).capitalize()}.")
            self._view.overlay = overlay_of(self._table.game, None, self._chances)

    def _tell_chance(self, x: float, y: float) -> None:
        hit = self._chances is not None and not self._table.paused and self._view.pick(x, y)
        if hit and self._chances is not None and not np.isnan(chance := self._chances[hit.cell]):
            self.said.emit(f"Cell {hit.cell} has a {100 * chance:.3g}% chance of a mine.")

    def _play_or_pause(self) -> None:
        if self._playing.isChecked():
            self._timer.start(0)
        else:
            self.pause()
        self._tell_pace()

    def _step(self) -> None:
        self.pause()
        self._tell_pace()
        self._chores.add(self._tick)

    def _change_speed(self, factor: float) -> None:
        self._autoplay.speed = min(max(self._autoplay.speed * factor, _SLOWEST), _FASTEST)
        self._tell_pace()

    def _tell_pace(self) -> None:
        state = "Solving" if self._playing.isChecked() else "The solver waits"
        speed = f"{self._autoplay.speed:g}"
        self.said.emit(
            f"{state}, at speed {speed}. F5 plays or pauses, F6 steps, [ and ] set the speed."
        )

    def _tick(self) -> None:
        began = time.monotonic()
        self._table.disqualify()
        self._table.resume()
        self._table.played_by_hand = False
        self._autoplay.guesses, self._view.show_frontier = (
            self._guessing.isChecked(),
            not self._view.ripples.disabled,
        )
        self._chances = None
        more = self._autoplay.tick(self._view)
        self._table.note_move()
        if not more:
            self.pause()
            self._view.show_frontier = False
            stuck = "Logic can do no more here. H gives the safest guess."
            self.said.emit("Press F2 for a new game." if self._table.is_over else stuck)
        if self._playing.isChecked():
            self._timer.start(
                max(1, int(1000 * (began + self._autoplay.interval - time.monotonic())))
            )
        elif self._overlaid.isChecked():
            self._chores.add(self._weigh)
