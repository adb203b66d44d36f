"""The window: the stage, with menus above it and a status line below."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent

from gpucomb.beams.puzzle import Beams
from gpucomb.gui import dialogs
from gpucomb.gui.actions import add_action
from gpucomb.gui.beams.window import open_beams
from gpucomb.gui.file_menu import FileMenu
from gpucomb.gui.mines.game_menu import GameMenu
from gpucomb.gui.mines.solver_menu import SolverMenu
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.gui.view_menu import add_view_menu
from gpucomb.gui.window import GameWindow
from gpucomb.mines.game import Game, state_of
from gpucomb.render.mines.view import MinesView
from gpucomb.render.quality import Quality
from gpucomb.render.themes import Theme
from gpucomb.session.mines import MinesSession
from gpucomb.session.mouse import Click
from gpucomb.storage import best_times
from gpucomb.storage.autosave import AutosaveFile
from gpucomb.storage.settings import Settings

_CONTROLS = "Click to reveal, right-click to mark, click a number to chord. F1 has the rest."
_AFTER_THE_END = "Click a cell, or press F2, for a new game."
_PAUSED = "Paused. Click, or press P, to go on."


class MinesWindow(GameWindow):
    def __init__(
        self,
        table: MinesSession,
        theme: Theme,
        quality: Quality,
        settings: Settings,
        autosave: AutosaveFile,
    ) -> None:
        size = settings["width"], settings["height"]
        self.stage = MinesViewport(MinesView(table.game, theme, quality, size), self.click)
        super().__init__(self.stage, table, settings, autosave)
        self.table, self.backend = table, state_of(table.game).backend
        self.stage.woken.connect(lambda: self.set_paused(False))
        table.on_ending = self._note_ending
        self._ticker = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._show_clock)
        self.setAcceptDrops(True)
        self.say(f"Carrying on where you left off. {_CONTROLS}" if table.clicks else _CONTROLS)

        self._files, self._games = FileMenu(self), GameMenu(self)
        add_view_menu(self)
        self.solver = SolverMenu(self.menuBar(), table, self.stage, self.tasks)
        self.solver.said.connect(self.say)
        add_action(
            self.menuBar().addMenu("&Help"), "&Controls", lambda: dialogs.show_help(self), "F1"
        )
        self.apply_settings()
        self.refresh()
        self.take_stored_size()

    @property
    def view(self) -> MinesView:
        return self.stage.view

    def cancel_and_run(self, task: Callable[[], object]) -> None:
        """For starting over, which need not wait for a long move."""
        self.stop()
        self.tasks.add(task)
        self.tasks.add(self.after_move)

    def stop(self) -> None:
        self.solver.pause()
        self.tasks.stop()

    def click(self, click: Click) -> None:
        def play() -> None:
            if game is self.table.game and self.table.click(
                click.move, click.hit.cell, click.when, confirm
            ):
                self.after_move()
                self.view.cursor = self.view.cursor and click.hit.cell
                self.view.ripples.add(click.hit.point, time.monotonic())

        def confirm() -> bool:
            return dialogs.agrees(self, "Start a new game? This board will be gone.")

        game = self.table.game
        self.tasks.add(play)

    def after_move(self) -> None:
        self.say(_AFTER_THE_END if self.table.is_over else _CONTROLS)
        self.solver.follow_move()

    def seat(self, game: Game, seed_was_chosen: bool = False, loaded: bool = False) -> None:
        self.table.seat(game, seed_was_chosen, loaded)
        self.stage.show_view(
            MinesView(game, self.view.theme, self.view.quality, self.view.camera.size)
        )
        self.apply_settings()
        self.after_move()

    def set_theme(self, theme: Theme) -> None:
        old, new = (
            self.view,
            MinesView(self.table.game, theme, self.view.quality, self.view.camera.size),
        )
        if not old.camera.fits:
            new.camera.look_at(old.camera.focus)
            new.camera.scale = old.camera.scale
        new.cursor, new.overlay = old.cursor, old.overlay
        self.stage.show_view(new)
        self.apply_settings()

    def set_paused(self, paused: bool) -> None:
        self.solver.pause()
        self.table.pause() if paused else self.table.resume()
        if not self.table.is_over:
            self.say(_PAUSED if self.table.paused else _CONTROLS)
        self.refresh()

    def apply_settings(self) -> None:
        self.table.uses_unsure = self.settings["unsure_marks"]
        self.view.ripples.disabled = self.settings["reduced_motion"]

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange and self.isMinimized():
            self.set_paused(True)
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._files.take(event.mimeData())

    def open_beams(self, puzzle: Beams | None = None) -> None:
        self.set_paused(True)
        backend, on_warning = state_of(self.table.game).backend, partial(dialogs.tell, self)
        open_beams(puzzle, backend, self.view.quality, self.settings, on_warning).show()

    def _save_and_close(self) -> None:
        self.set_paused(True)
        super()._save_and_close()

    def _note_ending(self) -> None:
        def keep() -> None:
            record = best_times.Record.of(self.table)
            self.say(f"{record} {_AFTER_THE_END}")
            if self.table.endings > 1:  # it was undone, and has its line already
                return
            best_times.keep(record)
            if best_times.best_times().get(record.kind, [None])[0] == record:
                self.say(f"A new best time! {record} {_AFTER_THE_END}")

        self.tasks.add_next(keep)

    def refresh(self) -> None:
        game = self.table.game
        self.setWindowTitle(f"gpucomb: {game.rows:,} x {game.columns:,} {game.grid}")
        self._terms.setText(f"{self.table.terms} Backend: {self.backend.full_name}.")
        super().refresh()
        self._show_clock()

    def _show_clock(self) -> None:
        """And ask to be called again when its next second begins."""
        seconds = self.table.read_clock()
        self.view.seconds, self.view.paused = int(seconds), self.table.paused
        self._ticker.stop()
        if self.table.is_running:
            self._ticker.start(int(1000 * (1 - seconds % 1)) + 5)
        self.stage.update()
