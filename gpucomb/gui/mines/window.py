"""The window for Minesweeper."""

import time
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QEvent, Qt, QTimer

from gpucomb.gui.dialogs import choose, show_help
from gpucomb.gui.file_menu import add_file_menu
from gpucomb.gui.mines import dialogs, menus
from gpucomb.gui.mines.custom_dialog import CustomBoardDialog
from gpucomb.gui.mines.help import CONTROLS, RULES, SECTORS, neighbours_figure
from gpucomb.gui.mines.mouse import Click
from gpucomb.gui.mines.results_controller import AFTER_THE_END, ResultsController
from gpucomb.gui.mines.score_controller import ScoreController
from gpucomb.gui.mines.solver_controller import WITH_PROBABILITIES, SolverController
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.gui.saved_games_dialog import describe
from gpucomb.gui.view_menu import add_setting, add_view_entries
from gpucomb.gui.window import Document, GameWindow, Shared
from gpucomb.mines.game import Game
from gpucomb.mines.levels import MARATHON
from gpucomb.render.mines.picking import Hit
from gpucomb.render.mines.view import MinesView
from gpucomb.render.mines.viewpoint import restore_viewpoint, show_close_up, viewpoint_of
from gpucomb.render.themes import THEMES
from gpucomb.session.mines import ClickAction, MinesSession, Move
from gpucomb.storage import records
from gpucomb.storage.autosave import AutosaveFile, stored_viewpoint
from gpucomb.storage.saved_games import SavedGame, waiting_marathon

Loaded = TypeVar("Loaded")

_WHILE_PLAYING = "Click to reveal, right-click to mark, click a number to chord. F1 has the rest."
_PAUSED = "Paused. Click, or press P, to go on."
_RESUME, _START_ANOTHER = "&Resume it", "&Start another"
_NO_ROOM = "There is no room for that board beside this one. Leave this game, and try again?"
_EXPORT_SUFFIXES = {"Text grid (*.txt)": "txt", "MBF (*.mbf)": "mbf"}


class MinesWindow(GameWindow[MinesSession, MinesView]):
    """Adds clicks, the camera, the clock, best times and the solver to a GameWindow."""

    RULES = RULES
    CONTROLS = CONTROLS

    viewport: MinesViewport

    def __init__(self, shared: Shared, session: MinesSession, autosave: AutosaveFile[Game]) -> None:
        theme = THEMES[shared.theme_name]
        view = MinesView(session.game, theme, shared.quality, shared.viewport_size)
        _zoom_in_on_marathon(view, session)
        super().__init__(shared, session, MinesViewport(view), autosave)
        self.autosave.viewpoint = lambda: viewpoint_of(self.view.camera)
        self.solver = SolverController(self, session, self.viewport, self.tasks)
        self.results = ResultsController(self, self.solver.flights)
        self.score = ScoreController(self.status_bar)
        self._clock_timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)

        self.viewport.clicked.connect(self.click)
        self.viewport.clicked_while_paused.connect(lambda: self.set_paused(False))
        self.solver.status_changed.connect(self.set_status)
        self._clock_timer.timeout.connect(self._show_clock)
        self._add_menus()
        self._finish_set_up()

    def _add_menus(self) -> None:
        bar = self.menuBar()
        add_file_menu(bar, self, ("&Export the layout...", self._export, "Ctrl+E"))
        game_menu = bar.addMenu("&Game")
        menus.add_game_entries(game_menu, self)
        self.results.add_entries(game_menu)
        game_menu.addSeparator()
        self._add_history_entries(game_menu, self.session)
        view_menu = bar.addMenu("&View")
        go_to_cell = partial(dialogs.go_to_cell, self, self.viewport)
        menus.add_camera_entries(view_menu, self.viewport, self.tasks.queued(go_to_cell))
        view_menu.addSeparator()
        add_setting(view_menu, self, "&Unsure marks", "unsure_marks")
        add_view_entries(view_menu, self)
        self.solver.add_entries(bar.addMenu("&Solver"))
        menus.add_cursor_keys(self, self.viewport, self._click_at_cursor)

    # Moves

    def click(self, click: Click) -> None:
        """Queue a click, and its ripple."""
        # A click that waits behind a long task may find another board there when its turn comes.
        clicked_game = weakref.ref(self.session.game)

        def task() -> None:
            move = Move(click.action, click.hit.cell, click.when)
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
        cursor = self.view.cursor
        if self.session.paused:
            self.set_paused(False)
        elif cursor is None:
            self.viewport.move_cursor(0, 0)
        else:
            centre = np.array(self.view.camera.shape.centre(*cursor))
            self.click(Click(action, Hit(cursor, centre), time.monotonic(), self.view.is_readable))

    def after_move(self) -> None:
        self.set_status(AFTER_THE_END if self.session.is_over else self._advice)
        self.solver.after_move()
        self.results.after_move()

    @property
    def _advice(self) -> str:
        """What the status line says during play, while there is no news."""
        return WITH_PROBABILITIES if self.solver.shows_probabilities else _WHILE_PLAYING

    def _cancel(self) -> None:
        self.solver.pause()
        super()._cancel()

    # The Game menu: see menus.GameCommands

    def new_game(self) -> None:
        self.cancel_and_play(self.session.new_game)

    def restart(self) -> None:
        self.cancel_and_play(self.session.restart)

    def current_option(self, option: str) -> str:
        return str(getattr(records.category_of(self.session.game), option))

    def choose_option(self, option: str, value: str) -> None:
        def start() -> None:
            if value == MARATHON and not self.offer_marathon():
                return
            has_started = self.session.start_similar(option, value)
            # The marathon and its start are not what the next run should begin with.
            if has_started and (option == "grid" or self.session.level != MARATHON):
                self.settings.change(**{option: value})

        self.cancel_and_play(start)

    def choose_custom_board(self) -> None:
        dialog = CustomBoardDialog(self, self.session.state, self.settings["custom_board"])
        options = dialog.options if dialog.exec() else None
        dialog.deleteLater()
        if options:
            self.settings.change(custom_board=dialog.entries)
            self.session.start(options)

    def toggle_pause(self) -> None:
        self.set_paused(not self.session.paused)

    def open_beams(self) -> None:
        self._open_window(None)

    # Games in progress

    def show_saved_games(self) -> None:
        self.set_paused(True)
        super().show_saved_games()

    def offer_marathon(self) -> bool:
        """Offer the marathon that is in progress, if one is. Tell whether a new one is wanted."""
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
        """Look where the player last did, and say that the game waits for them."""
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
            self.score.update(self.session.game, self.view)
        self._show_clock()

    def _show_clock(self) -> None:
        """Draw the clock, and ask to be called again when its next second begins."""
        seconds = self.session.read_clock()
        self.view.seconds = int(seconds)
        self.view.paused = self.session.paused
        self._clock_timer.stop()
        if self.session.clock_is_running:
            self._clock_timer.start(int(1000 * (1 - seconds % 1)) + 5)
        self.viewport.update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange and self.isMinimized():
            self.set_paused(True)
        super().changeEvent(event)

    def _open_window(self, game: Document | SavedGame | None) -> None:
        self.set_paused(True)
        super()._open_window(game)

    def _save_and_close(self) -> None:
        self.set_paused(True)
        super()._save_and_close()

    # The view, and files

    def show_game(self) -> None:
        self.score.forget()
        super().show_game()

    def _make_view(self, old: MinesView | None) -> MinesView:
        theme = THEMES[self.theme_name]
        view = MinesView(self.session.game, theme, self.shared.quality, self.view.camera.size)
        if old:
            view.take_place_of(old)
        else:
            _zoom_in_on_marathon(view, self.session)
        return view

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
        """Load beside the game in hand, so that a bad file costs nothing, if there is room."""
        try:
            return load()
        except MemoryError:
            if not self.session.is_large:
                raise
        if not (self.session.confirm(_NO_ROOM) and self._put_away()):
            return None
        self.session.free_board()
        return load()


def _zoom_in_on_marathon(view: MinesView, session: MinesSession) -> None:
    """A marathon is for playing, so it opens near its middle. Any other board opens whole."""
    if session.level == MARATHON:
        show_close_up(view, (session.game.rows // 2, session.game.columns // 2))
