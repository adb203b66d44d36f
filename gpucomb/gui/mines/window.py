"""The window for Minesweeper."""

import time
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

import numpy as np
from PySide6.QtCore import QEvent

from gpucomb.compute.tiling import SECTOR_SIDE
from gpucomb.grid import GRIDS
from gpucomb.gui.actions import add_action, add_choices
from gpucomb.gui.dialogs import choose, show_help
from gpucomb.gui.mines.custom_dialog import CustomBoardDialog
from gpucomb.gui.mines.dialogs import go_to_cell
from gpucomb.gui.mines.help import CONTROLS, RULES, SECTORS, neighbours_figure
from gpucomb.gui.mines.mouse import Click
from gpucomb.gui.mines.results_controller import AFTER_THE_END, REVIEW_KEY, ResultsController
from gpucomb.gui.mines.score_controller import ScoreController
from gpucomb.gui.mines.solver_controller import WITH_PROBABILITIES, SolverController
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.gui.saved_games_dialog import describe
from gpucomb.gui.viewport import ARROWS
from gpucomb.gui.window import Document, GameWindow, Openable, Shared
from gpucomb.mines.game import Game
from gpucomb.mines.levels import LEVELS, MARATHON
from gpucomb.mines.params import STARTS
from gpucomb.render.mines.picking import Hit
from gpucomb.render.mines.view import MinesView
from gpucomb.render.mines.viewpoint import (
    is_in_view,
    restore_viewpoint,
    show_close_up,
    viewpoint_of,
)
from gpucomb.session.mines import ClickAction, Command, MinesSession
from gpucomb.storage import records
from gpucomb.storage.autosave import AutosaveFile, stored_viewpoint
from gpucomb.storage.saved_games import SavedGame, waiting_marathon

Loaded = TypeVar("Loaded")

_WHILE_PLAYING = "Click to reveal, right-click to mark, click a number to chord. F1 has the rest."
_PAUSED = "Paused. Click, or press P, to go on."
_RESUME, _START_ANOTHER = "&Resume it", "&Start another"
_NO_ROOM = "There is no room for that board beside this one. Leave this game, and try again?"
_EXPORT_SUFFIXES = {"Text grid (*.txt)": "txt", "MBF (*.mbf)": "mbf"}
_CLICK_KEYS = {
    ClickAction.OPEN: ("Space", "Return", "Enter"),
    ClickAction.MARK: ("F",),
    ClickAction.CHORD: ("C",),
}


class MinesWindow(GameWindow[MinesSession, MinesView]):
    """Adds clicks, the camera, the clock, best times and the solver to a GameWindow."""

    RULES = RULES
    CONTROLS = CONTROLS
    SWITCHES: ClassVar = {"&Unsure marks": "unsure_marks", **GameWindow.SWITCHES}

    viewport: MinesViewport

    def __init__(self, shared: Shared, session: MinesSession, autosave: AutosaveFile[Game]) -> None:
        view = shared.new_view(MinesView, session.game)
        super().__init__(shared, session, MinesViewport(view), autosave)
        self._zoom_in_on_marathon()
        self.autosave.viewpoint = lambda: viewpoint_of(self.view.camera)
        self.solver = SolverController(self, session, self.viewport, self.tasks)
        self.results = ResultsController(self, self.solver.flights)
        self.score = ScoreController(self.status_bar, self.results.panel)

        self.viewport.clicked.connect(self.click)
        self.viewport.clicked_while_paused.connect(lambda: self.set_paused(False))
        self.solver.status_changed.connect(self.set_status)
        self.viewport.pointed.connect(self._show_pointed_cell)
        self._add_menus()
        self._finish_set_up(room_below=self.results.panel.height_at(shared.viewport_size[0]))

    def _add_menus(self) -> None:
        self._add_file_menu("&Export the layout...", self._export, "Ctrl+E")
        self._add_game_menu()
        self._add_view_menu(partial(go_to_cell, self, self.viewport))
        self.solver.add_entries(self.menuBar().addMenu("&Solver"))
        # The keys that move the cursor and play at it are in no menu.
        for arrow, _, down, right in ARROWS:
            add_action(self, arrow, partial(self.viewport.move_cursor, down, right), arrow)
        for action, keys in _CLICK_KEYS.items():
            shortcut = add_action(self, action.value, partial(self._click_at_cursor, action), *keys)
            shortcut.setAutoRepeat(False)

    def _add_game_menu(self) -> None:
        session, start, queued = self.session, self.cancel_and_play, self.tasks.queued
        choose_custom_board = queued(self._choose_custom_board)
        menu = self.menuBar().addMenu("&Game")
        add_action(menu, "&New game", partial(start, session.new_game), "F2", "Ctrl+N")
        add_action(menu, "&Same board again", partial(start, session.restart), "F3", "Ctrl+R")
        for title, option, names, other in (
            ("&Level", "level", LEVELS, ("C&ustom...", choose_custom_board)),
            ("&Grid", "grid", GRIDS, None),
            ("S&tart", "start", STARTS, None),
        ):
            current = partial(self._current_option, option)
            add_choices(menu.addMenu(title), names, current, partial(self._choose, option), other)
        add_action(menu, "&Custom board...", choose_custom_board, "F4", "Ctrl+Shift+N")
        menu.addSeparator()
        add_action(menu, "&Pause", lambda: self.set_paused(not session.paused), "P", "Pause")
        add_action(menu, "Play B&eams", queued(partial(self._open_window, None)), "Ctrl+B")
        self.results.add_entries(menu)
        self._add_history_entries(menu, session.undo, session.redo)

    # Moves

    def click(self, click: Click) -> None:
        """Queue a click, and its ripple."""
        # A click that waits behind a long task may find another board there when its turn comes.
        clicked_game = weakref.ref(self.session.game)

        def task() -> None:
            move = Command(click.action, click.hit.cell, click.when)
            if clicked_game() is not self.session.game:
                return
            if click.zooms_in(self.session.game.status):
                self.viewport.zoom_in(click)
            elif self.session.apply(move):
                if self.view.cursor is not None:
                    self.view.cursor = move.cell
                self.view.ripples.add(click.hit.point, time.monotonic())

        self.play(task)

    def _click_at_cursor(self, action: ClickAction) -> None:
        self.solver.flights.finish()
        cursor = self.view.cursor
        if self.session.paused:
            self.set_paused(False)
        elif cursor is None or not is_in_view(self.view, cursor):  # nothing unseen is played
            self.viewport.move_cursor(0, 0)
        else:
            centre = np.array(self.view.camera.shape.centre(*cursor))
            self.click(Click(action, Hit(cursor, centre), time.monotonic(), self.view.is_readable))

    def after_move(self) -> None:
        session = self.session
        review = REVIEW_KEY if session.is_reviewable and session.game.status != "ready" else ""
        self.set_status((AFTER_THE_END if session.is_over else self._advice) + review)
        self.solver.after_move()
        self.results.after_move()

    @property
    def _advice(self) -> str:
        """What the status line says during play, while there is no news."""
        return WITH_PROBABILITIES if self.solver.shows_probabilities else _WHILE_PLAYING

    def _cancel(self) -> None:
        self.solver.pause()
        super()._cancel()

    # The Game menu

    def _current_option(self, option: str) -> str:
        return str(getattr(records.category_of(self.session.game), option))

    def _choose(self, option: str, value: str) -> None:
        """Start a game with another "level", "grid" or "start"."""

        def start() -> None:
            if value == MARATHON and not self.offer_marathon():
                return
            has_started = self.session.start_similar(option, value)
            # The marathon and its start are not what the next run should begin with.
            if has_started and (option == "grid" or self.session.level != MARATHON):
                self.settings.change(**{option: value})

        self.cancel_and_play(start)

    def _choose_custom_board(self) -> None:
        dialog = CustomBoardDialog(self, self.session.state, self.settings["custom_board"])
        options = dialog.options if dialog.exec() else None
        dialog.deleteLater()
        if options:
            self.settings.change(custom_board=dialog.entries)
            self.session.start(options)

    # Games in progress

    def show_saved_games(self) -> None:
        self.set_paused(True)
        super().show_saved_games()

    def offer_marathon(self) -> bool:
        """Offer to resume a marathon in progress. Return whether to start a new one instead."""
        if self.session.level == MARATHON and self.session.needs_autosave:
            saved: SavedGame | None = SavedGame.in_hand(self.session.game)
        else:
            saved = waiting_marathon()
        if saved is None:
            return True
        question = (
            f"A marathon is in progress. It is kept if you start another.\n\n{describe(saved)}"
        )
        answer = choose(self, question, _RESUME, _START_ANOTHER)
        if answer == _RESUME:
            # A task of its own, since the caller would follow it with the status of a new game.
            self.tasks.add_next(partial(self._resume, saved))
        return answer == _START_ANOTHER

    def show_resumed(self, viewpoint: object) -> None:
        """Restore a resumed game's viewpoint, and say in the status line that it was resumed."""
        restore_viewpoint(self.view.camera, viewpoint)
        advice = _PAUSED if self.session.paused else _WHILE_PLAYING
        self.set_status(f"Carrying on where you left off. {advice}")

    def _resume(self, saved: SavedGame) -> None:
        if saved.path is None:  # the game in hand
            self.set_paused(False)
            return
        if saved.kind is not Game:
            super()._resume(saved)
            return
        file = AutosaveFile(Game)
        resumed = self._load_with_room(partial(file.take_over, saved.path, self.shared.backend))
        try:
            if resumed and self._put_away():
                self.autosave.file, file = file, self.autosave.file
                self.session.resume(resumed.game, resumed.metadata)
                self.show_resumed(stored_viewpoint(resumed.metadata))
        finally:
            file.release()  # whichever of the two is not in hand

    # The clock

    def set_paused(self, paused: bool) -> None:
        """Stop the clock and hide the board, or go on."""
        self.solver.pause()
        self.session.set_paused(paused)
        if not self.session.is_over:
            self.set_status(_PAUSED if self.session.paused else self._advice)
        self.refresh()

    def refresh(self) -> None:
        super().refresh()
        if not self._is_closing:
            self.score.update(self.session, self.view)

    def _show_clock(self, seconds: int) -> None:
        self.view.seconds = seconds
        self.view.paused = self.session.paused

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange and self.isMinimized():
            self.set_paused(True)
        super().changeEvent(event)

    def _open_window(self, game: Openable) -> None:
        self.set_paused(True)
        super()._open_window(game)

    def _save_and_close(self) -> None:
        self.set_paused(True)
        super()._save_and_close()

    # The view, and files

    def show_game(self) -> None:
        self.score.forget()
        super().show_game()
        self._zoom_in_on_marathon()

    def _zoom_in_on_marathon(self) -> None:
        """Open a marathon near its middle, close enough to play. Any other board opens whole."""
        if self.session.level == MARATHON:
            middle = (self.session.game.rows + SECTOR_SIDE) // 2  # of a sector
            show_close_up(self.view, (middle, middle))

    def _apply_settings(self) -> None:
        super()._apply_settings()
        self.session.uses_unsure = self.settings["unsure_marks"]
        self.session.start_after_marathon = self.settings["start"]

    def show_help(self) -> None:
        sectors = self.view.sectors
        rules = f"{self.RULES} {SECTORS}" if sectors and sectors.exist else self.RULES
        show_help(self, rules, self.CONTROLS, neighbours_figure(self.view))

    def _export(self) -> None:
        self._write_file("Export", _EXPORT_SUFFIXES, self.session.save)

    def _read(self, source: Path | str) -> Document | None:
        return self._load_with_room(partial(super()._read, source))

    def _load_with_room(self, load: Callable[[], Loaded]) -> Loaded | None:
        """Return what `load` does, or None if the player cancels.

        The game in hand is kept meanwhile, so that a bad file costs nothing. If both do not fit in
        memory, the player is asked to leave the game first.
        """
        try:
            return load()
        except MemoryError:
            if not self.session.is_large:
                raise
        if not (self.session.confirm(_NO_ROOM) and self._put_away()):
            return None
        self.session.free_board()
        return load()
