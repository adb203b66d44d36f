"""The window that goes over a game, move by move."""

import math
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QToolBar

from gpucomb.gui.actions import add_action
from gpucomb.gui.dialogs import Control
from gpucomb.gui.mines.dialogs import go_to_cell
from gpucomb.gui.mines.timeline import Timeline
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.gui.window import GameWindow, Shared
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.params import Status
from gpucomb.render.mines.advice import describe_chance, solver_overlay
from gpucomb.render.mines.artwork import Marker
from gpucomb.render.mines.view import Advice, MinesView, Overlay
from gpucomb.session.review import ReviewSession
from gpucomb.solver.hints import percent
from gpucomb.solver.knowledge import cells_in
from gpucomb.solver.review import chance_of_surviving
from gpucomb.solver.safe_cells import exact_probabilities
from gpucomb.storage.autosave import AutosaveFile

_LONGEST_PAUSE_SECONDS = 5  # between two moves, in play
_SECONDS_A_MOVE_WITH_NO_CLOCK = 0.5


class ReviewWindow(GameWindow[ReviewSession, MinesView]):
    """Shows the position before each move, with its probabilities, above a timeline."""

    RULES = (
        "The board stands before a move. That move has a yellow frame, and the nearest safe "
        "cell a white one. Each unmarked cell shows its risk. On the timeline, a yellow "
        "diamond is a forced guess, and a red triangle a needless one."
    )
    CONTROLS = (
        Control("Play or pause", "", "Space"),
        Control("The move before; the next move", "Click the timeline", "Left; Right"),
        Control("The guess before; the next guess", "", "Up; Down"),
        Control("Read a cell's chance", "Point at it", ""),
    )

    viewport: MinesViewport

    def __init__(self, shared: Shared, session: ReviewSession) -> None:
        viewport = MinesViewport(shared.new_view(MinesView, session.game))
        super().__init__(shared, session, viewport, AutosaveFile(Game))
        self.is_playing = False
        self.timeline = Timeline(session)
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(lambda: self.play(lambda: session.go_to(session.index + 1)))
        self.timeline.chosen.connect(lambda index: self._seek(partial(session.go_to, index)))
        viewport.pointed.connect(self._show_pointed_cell)
        viewport.hovered.connect(self._describe_cell_at)

        self._add_file_menu("Save the &game...", self.save_file, "Ctrl+E")
        menu = self.menuBar().addMenu("&Review")
        bar = QToolBar(movable=False)
        bar.toggleViewAction().setVisible(False)
        for title, sign, direction, only_guesses, key in (
            ("Previous guess", "<<", -1, True, "Up"),
            ("Previous move", "<", -1, False, "Left"),
            ("Next move", ">", 1, False, "Right"),
            ("Next guess", ">>", 1, True, "Down"),
        ):
            step = partial(session.step, direction, only_guesses)
            action = add_action(menu, title, partial(self._seek, step), key)
            action.setIconText(sign)
            action.setToolTip(f"{title} ({key})")
            bar.addAction(action)
        self._play_action = add_action(menu, "Play", self._toggle_play, "Space")
        bar.addAction(self._play_action)
        bar.widgetForAction(self._play_action).setMinimumWidth(60)
        bar.addWidget(self.timeline)
        self.addToolBar(Qt.ToolBarArea.BottomToolBarArea, bar)
        self._add_view_menu(partial(go_to_cell, self, viewport))
        self._finish_set_up(room_below=bar.sizeHint().height())

    def after_move(self) -> None:
        session, view = self.session, self.view
        move = session.moves[session.index] if session.index < len(session.moves) else None
        view.cursor = None if move is None else (move.row, move.column)
        view.seconds = int(session.seconds_at(session.index))
        is_playing = session.game.status == Status.PLAYING
        self._of_mine = exact_probabilities(state_of(session.game)) if is_playing else None
        safe = [] if self._of_mine is None else cells_in(self._of_mine == 0)
        nearest = min(safe, key=lambda cell: math.dist(cell, view.cursor or cell), default=None)
        frames = {nearest: Marker.SAFE, view.cursor: Marker.CLUE}
        by_cell = {cell: marker for cell, marker in frames.items() if cell is not None}
        advice = solver_overlay(session.game, None, self._of_mine)
        markers = Overlay.of(by_cell, view.cells.revision) if by_cell else None
        view.overlay = Advice(markers, advice.chances if advice else None)
        if view.cursor:
            self.viewport.go_to(view.cursor, only_if_needed=True, ripple=False)
        self.set_status(self._summary)
        self.timeline.update()
        self._set_playing(self.is_playing and move is not None)

    @property
    def _summary(self) -> str:
        session = self.session
        if session.index < len(session.moves):
            _, *cell, seconds = session.moves[session.index]
            what = session.grades.get(session.index, f"{seconds:.2f} s, mark at {tuple(cell)}")
            return f"Move {session.index + 1} of {len(session.moves)}: {what}."
        grades = list(session.grades.values())
        guesses = sum(each.is_guess for each in grades)
        chance = percent(chance_of_surviving(grades))
        return f"The end. Guesses: {guesses}. The chance of surviving them all was {chance}."

    def _seek(self, step: "partial[None]") -> None:
        self._set_playing(False)
        self.play(step)

    def _toggle_play(self) -> None:
        self._set_playing(not self.is_playing)
        if self.is_playing and self.session.index == len(self.session.moves):
            self.play(partial(self.session.go_to, 0))

    def _set_playing(self, is_playing: bool) -> None:
        """Start or stop playing. A position stays for as long as the player looked at it."""
        session = self.session
        self.is_playing = is_playing
        self._play_action.setText("Pause" if is_playing else "Play")
        self._timer.stop()
        if is_playing:
            seconds = session.seconds_at(session.index) - session.seconds_at(
                max(0, session.index - 1)
            )
            seconds = seconds if session.total_seconds else _SECONDS_A_MOVE_WITH_NO_CLOCK
            self._timer.start(int(1000 * min(max(seconds, 0), _LONGEST_PAUSE_SECONDS)))

    def _cancel(self) -> None:
        self._set_playing(False)
        super()._cancel()

    def _describe_cell_at(self, x: float, y: float) -> None:
        hit = self.view.pick(x, y)
        chance = (
            describe_chance(self._of_mine, hit.cell) if hit and self._of_mine is not None else ""
        )
        self.set_status(f"{self._summary} {chance}")
