"""The solver in the window: hints, safe places, the probability overlay, and autoplay."""

import time
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QMenu

from gpucomb.grid import COLUMN_PITCH, ROW_PITCH, Cell
from gpucomb.gui.actions import add_action, add_switch
from gpucomb.gui.mines.flight_controller import FlightController
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.gui.tasks import WindowTasks
from gpucomb.mines.params import Status
from gpucomb.render.mines.advice import describe_chance, solver_overlay
from gpucomb.render.mines.view import Advice
from gpucomb.session.autoplay import Autoplay
from gpucomb.session.mines import MinesSession
from gpucomb.session.ranking import Unranked
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.hints import hint_near
from gpucomb.solver.public import probabilities
from gpucomb.solver.safe_cells import find_safe_cell
from gpucomb.solver.verdict import before_last_step
from gpucomb.symbols import Symbol

_SLOWEST = 1 / 8
_FASTEST = 256
WITH_PROBABILITIES = (
    "Each hidden cell shows its chance of a mine. Point at one for the exact figure."
)
_WITHOUT_PROBABILITIES = "The probabilities are hidden. O shows them again."
_GAME_IS_OVER = "The game is over. F2 starts a new one."
_GAME_IS_PAUSED = "No help while the game is paused. Click, or press P, to go on."


class SolverController(QObject):
    """Carries out the Solver menu. Any help from it keeps a game from setting a record."""

    status_changed = Signal(str)

    def __init__(
        self, parent: QObject, session: MinesSession, viewport: MinesViewport, tasks: WindowTasks
    ) -> None:
        super().__init__(parent)
        self.is_playing = False
        self.shows_probabilities = False
        self.autoplay = Autoplay()
        self.flights = FlightController(self, viewport)
        self._session = session
        self._viewport = viewport
        self._tasks = tasks
        self._probabilities: NDArray[np.float64] | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(tasks.queued(self._tick))
        tasks.failed.connect(self.pause)
        tasks.stopped.connect(self.pause)
        viewport.hovered.connect(self._describe_cell_at)

    def add_entries(self, menu: QMenu) -> None:
        """Add hints, probabilities and autoplay."""
        add_action(menu, "&Hint", self._tasks.queued(self.show_hint), "H")
        add_action(menu, "&Nearest safe place", self._tasks.queued(self.fly_to_safe_place), "N")
        add_switch(
            menu, "&Probabilities", lambda: self.shows_probabilities, self.toggle_probabilities, "O"
        )
        menu.addSeparator()
        add_switch(menu, "&Autoplay", lambda: self.is_playing, self.toggle_autoplay, "F5")
        add_action(menu, "S&tep", self.step, "F6")
        add_action(menu, "&Faster", partial(self.change_speed, 2), "]")
        add_action(menu, "S&lower", partial(self.change_speed, 1 / 2), "[")
        add_switch(menu, "&Guess when stuck", lambda: self.autoplay.guesses, self.toggle_guessing)

    def after_move(self) -> None:
        """Stop playing, since the player has taken over, and bring the overlay up to date."""
        self._stop_playing()
        self.autoplay.forget()
        self._viewport.view.show_frontier = False
        self._probabilities = None
        if self.shows_probabilities:
            self._tasks.add(self._update_probabilities)

    # Hints and probabilities

    def show_hint(self) -> None:
        """Mark the best cell near the middle of the view, and give the reason."""
        self.pause()
        if self._refuses_help():
            return
        self.flights.finish()  # so that the hint is near the flight's destination
        view = self._viewport.view
        hint = hint_near(view.game, self._middle_cell, to_win=True)
        assert hint is not None  # a game that is not over has a safe cell left
        self._count_help(Unranked.HINT)
        view.show_frontier = False
        view.overlay = solver_overlay(view.game, hint, self._probabilities)
        self._viewport.go_to_hint(hint)
        self.status_changed.emit(hint.reason)

    def fly_to_safe_place(self) -> None:
        """Bring the nearest cell that is provably safe into view, and do not say which it is."""
        self.pause()
        if self._refuses_help():
            return
        session = self._session
        if session.game.status == Status.READY and session.state.no_guess_start is None:
            self.status_changed.emit("There are no numbers to go by yet. Open any cell.")
            return
        self.flights.finish()
        cell, is_certain = find_safe_cell(session.game, self._middle_cell)
        self._count_help(Unranked.SAFE_PLACE)
        if cell is not None:
            self.flights.fly_near(cell)
            is_marked = session.state.symbol_at(cell) != Symbol.HIDDEN
            advice = "Check your marks." if is_marked else "H shows one."
            self.status_changed.emit(f"A cell in this view is provably safe. {advice}")
        elif is_certain:
            self.status_changed.emit("No cell is provably safe. H gives the best guess.")
        else:
            self.status_changed.emit(
                "No safe cell was found, though the board is too large to be sure. H gives a guess."
            )

    @property
    def _middle_cell(self) -> Cell:
        x, z = self._viewport.view.camera.focus.tolist()
        return int(z // ROW_PITCH), int(x // COLUMN_PITCH)

    def _refuses_help(self) -> bool:
        """Return whether the game is paused or over, and if so, tell the player."""
        if self._session.paused:
            self.status_changed.emit(_GAME_IS_PAUSED)
        elif self._session.is_over:
            self.status_changed.emit(_GAME_IS_OVER)
        return self._session.paused or self._session.is_over

    def _count_help(self, reason: Unranked) -> None:
        """Unrank the game. Before the mines are laid, help gives nothing away and is free."""
        if self._session.state.placement.is_done:
            self._session.disqualify(reason)

    def toggle_probabilities(self) -> None:
        """Show or hide the overlay."""
        if self._session.paused:
            self.status_changed.emit(_GAME_IS_PAUSED)
            return
        if self._session.is_over and not self.shows_probabilities:  # the next game stays ranked
            self._tasks.add(self._toggle_fatal_probabilities)
            return
        self.shows_probabilities = not self.shows_probabilities
        self._tasks.add(self._announce_and_update_probabilities)

    def _toggle_fatal_probabilities(self) -> None:
        """Show or hide the probabilities from before the move that lost."""
        view = self._viewport.view
        markers, chances = view.overlay or (None, None)
        ended_on_a_click = self._session.fatal_cell or self._session.game.moves
        before = before_last_step(self._session.game) if ended_on_a_click else None
        if chances or before is None or self._session.game.status != Status.LOST:
            view.overlay = Advice(markers, None)
            self._probabilities = None
            self.status_changed.emit(_GAME_IS_OVER)
            return
        self._probabilities = probabilities(before)
        advice = solver_overlay(before, None, self._probabilities)
        assert advice is not None
        assert advice.chances is not None
        view.overlay = Advice(markers, replace(advice.chances, revision=view.cells.revision))
        self.status_changed.emit("These were the chances before the fatal move. O hides them.")

    def _announce_and_update_probabilities(self) -> None:
        if not (self._session.is_over or self._session.paused):
            is_on = self.shows_probabilities
            self.status_changed.emit(WITH_PROBABILITIES if is_on else _WITHOUT_PROBABILITIES)
        self._update_probabilities()

    def _update_probabilities(self) -> None:
        """Recompute the overlay. The status line is left alone, unless counting fails."""
        view = self._viewport.view
        self._probabilities = None
        if self._session.is_over:  # after the end, the overlay shows the verdict
            return
        view.overlay = None
        if self._session.paused:
            self.shows_probabilities = False
        if not self.shows_probabilities:
            return
        try:
            self._probabilities = probabilities(view.game)
        except BudgetExceeded as error:
            self.shows_probabilities = False
            self.status_changed.emit(f"{str(error).capitalize()}.")
            return
        self._count_help(Unranked.PROBABILITIES)
        view.overlay = solver_overlay(view.game, None, self._probabilities)

    def _describe_cell_at(self, x: float, y: float) -> None:
        if self._probabilities is None or self._session.paused:
            return
        hit = self._viewport.view.pick(x, y)
        if hit and (sentence := describe_chance(self._probabilities, hit.cell)):
            self.status_changed.emit(sentence)

    # Autoplay

    def pause(self) -> None:
        """Stop autoplay, and say so if it was playing."""
        if self.is_playing:
            self.status_changed.emit("Autoplay has stopped. F5 starts it again.")
        self._stop_playing()

    def _stop_playing(self) -> None:
        self._timer.stop()
        self.is_playing = False

    def toggle_autoplay(self) -> None:
        """Start or stop autoplay."""
        if self.is_playing:
            self.pause()
        else:
            self.is_playing = True
            self._timer.start(0)
        self._describe_pace()

    def step(self) -> None:
        """Stop autoplay, and take one tick of it."""
        self.pause()
        self._describe_pace()
        self._tasks.add(self._tick)

    def change_speed(self, factor: float) -> None:
        """Multiply the speed of autoplay, within its limits."""
        self.autoplay.speed = min(max(self.autoplay.speed * factor, _SLOWEST), _FASTEST)
        self._describe_pace()

    def toggle_guessing(self) -> None:
        """Let autoplay guess when it is stuck, or stop it doing so."""
        self.autoplay.guesses = not self.autoplay.guesses

    def _describe_pace(self) -> None:
        doing = "Solving" if self.is_playing else "The solver waits"
        self.status_changed.emit(
            f"{doing}, at speed {self.autoplay.speed:g}. "
            "F5 plays or pauses, F6 steps, [ and ] set the speed."
        )

    def _tick(self) -> None:
        began = time.monotonic()
        session = self._session
        view = self._viewport.view
        if session.is_over:
            self._stop_playing()
            self.status_changed.emit(_GAME_IS_OVER)
            return
        session.disqualify(Unranked.AUTOPLAY)
        session.set_paused(False)
        session.played_by_hand = False
        view.show_frontier = not view.ripples.disabled
        self._probabilities = None

        has_more = self.autoplay.tick(session.game, view)
        if session.is_over:
            session.fatal_cell = None  # no click ended it
        session.note_move()
        if not has_more:
            self._stop_playing()
            view.show_frontier = False
            stuck = "Logic can do no more here. H gives the best guess."
            self.status_changed.emit(_GAME_IS_OVER if session.is_over else stuck)

        if self.is_playing:
            seconds_left = began + self.autoplay.interval - time.monotonic()
            self._timer.start(max(1, int(1000 * seconds_left)))
        elif self.shows_probabilities:
            self._tasks.add(self._update_probabilities)
