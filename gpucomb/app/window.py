"""The window: the stage, with menus above it and a status line below."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLabel, QMainWindow, QWidget

from gpucomb.app import dialogs, records
from gpucomb.app.autosave import Autosave
from gpucomb.app.chores import STOPPED, Chores
from gpucomb.app.file_menu import FileMenu
from gpucomb.app.game_menu import GameMenu
from gpucomb.app.keeper import Keeper
from gpucomb.app.menus import add_action
from gpucomb.app.mouse import Click
from gpucomb.app.settings import Settings
from gpucomb.app.solver_menu import SolverMenu
from gpucomb.app.stage import Stage
from gpucomb.app.table import Table
from gpucomb.app.view_menu import add_view_menu
from gpucomb.compute.select import name_of
from gpucomb.mines.game import Game
from gpucomb.render.quality import Quality
from gpucomb.render.themes import Theme
from gpucomb.render.view import View

_CONTROLS = "Click to reveal, right-click to mark, click a number to chord. F1 has the rest."
_AFTER_THE_END = "Click a cell, or press F2, for a new game."
_PAUSED = "Paused. Click, or press P, to go on."


class Window(QMainWindow):
    def __init__(
        self, table: Table, theme: Theme, quality: Quality, settings: Settings, autosave: Autosave
    ) -> None:
        super().__init__()
        self.table, self.settings = table, settings
        self.backend = name_of(table.game.backend, table.game.device)
        size = settings["width"], settings["height"]
        self.stage = Stage(View(table.game, theme, quality, size), self.click)
        self.stage.woken.connect(lambda: self.set_paused(False))
        self.chores = Chores(self)
        self.chores.progressed.connect(self.statusBar().showMessage)
        self.chores.failed.connect(self._show_trouble)
        self.chores.finished.connect(self._refresh)
        self.keeper = Keeper(self, table, self.chores, autosave)
        table.on_ending = self._note_ending
        self._ticker = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._show_clock)
        self._may_close = False

        self._holder = QWidget.createWindowContainer(self.stage)
        self._holder.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._holder.setMinimumSize(160, 90)
        self.setCentralWidget(self._holder)
        self.setAcceptDrops(True)
        self._hint, self._terms = QLabel(_CONTROLS), QLabel()
        self._terms.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.statusBar().addWidget(self._hint, 1)
        self.statusBar().addPermanentWidget(self._terms)
        for label in (self._hint, self._terms):
            label.setTextFormat(Qt.TextFormat.PlainText)
            label.setMinimumWidth(1)  # or their text would set the window's least width

        self._files, self._games = FileMenu(self), GameMenu(self)
        add_view_menu(self)
        self.solver = SolverMenu(self.menuBar(), table, self.stage, self.chores)
        self.solver.said.connect(self.say)
        add_action(
            self.menuBar().addMenu("&Help"), "&Controls", lambda: dialogs.show_help(self), "F1"
        )
        self.apply_settings()
        self._refresh()
        bars = self.menuBar().sizeHint().height() + self.statusBar().sizeHint().height()
        room = self.screen().availableSize()
        self.resize(min(size[0], room.width()), min(size[1] + bars, room.height()))

    @property
    def view(self) -> View:
        return self.stage.view

    def later(self, chore: Callable[[], object]) -> Callable[[], None]:
        """A dialog waits its turn too: opened from inside a long move, it would hold that up."""
        return lambda: self.chores.add(chore)

    def at_once(self, chore: Callable[[], object]) -> None:
        """For starting over, which need not wait for a long move."""
        self.stop()
        self.chores.add(chore)
        self.chores.add(self.after_move)

    def stop(self) -> None:
        self.solver.pause()
        self.chores.stop()

    def say(self, text: str) -> None:
        self._hint.setText(text)

    def click(self, click: Click) -> None:
        def play() -> None:
            if game is self.table.game and self.table.click(
                click.move, click.hit.cell, click.when, confirm
            ):
                self.after_move()
                self.view.cursor = self.view.cursor and click.hit.cell
                self.view.pond.drop(click.hit.point, time.monotonic())

        def confirm() -> bool:
            return dialogs.agrees(self, "Start a new game? This board will be gone.")

        game = self.table.game
        self.chores.add(play)

    def after_move(self) -> None:
        self.say(_AFTER_THE_END if self.table.is_over else _CONTROLS)
        self.solver.follow_move()

    def seat(self, game: Game, seed_was_chosen: bool = False, loaded: bool = False) -> None:
        self.table.seat(game, seed_was_chosen, loaded)
        self.stage.show_view(View(game, self.view.theme, self.view.quality, self.view.camera.size))
        self.apply_settings()
        self.after_move()

    def set_theme(self, theme: Theme) -> None:
        old, new = self.view, View(self.table.game, theme, self.view.quality, self.view.camera.size)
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
        self._show_clock()

    def apply_settings(self) -> None:
        self.table.uses_unsure = self.settings["unsure_marks"]
        self.view.pond.frozen = self.settings["reduced_motion"]

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange and self.isMinimized():
            self.set_paused(True)
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._files.take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        """Saving is a chore like any other, so it waits for a long move to be taken back."""
        event.setAccepted(self._may_close)
        if self._may_close:
            self.stage.close_scene()
        else:
            self.stop()
            self.chores.add(self._save_and_close)

    def _save_and_close(self) -> None:
        self.set_paused(True)
        if not self._may_close and self.keeper.put_away():
            if self.windowState() == Qt.WindowState.WindowNoState:
                self.settings.change(width=self._holder.width(), height=self._holder.height())
            self._may_close = True
            self.close()

    def _note_ending(self) -> None:
        def keep() -> None:
            record = records.Record.of(self.table)
            self.say(f"{record} {_AFTER_THE_END}")
            records.keep(record)
            if records.best_times().get(record.kind, [None])[0] == record:
                self.say(f"A new best time! {record} {_AFTER_THE_END}")

        self.chores.add_next(keep)

    def _show_trouble(self, trouble: str) -> None:
        if trouble == STOPPED:
            self.statusBar().showMessage(trouble, 8000)
        else:
            dialogs.tell(self, trouble)

    def _refresh(self) -> None:
        game = self.table.game
        self.setWindowTitle(f"gpucomb: {game.rows:,} x {game.columns:,} {game.grid}")
        self.statusBar().clearMessage()
        self._terms.setText(f"{self.table.terms} Backend: {self.backend}.")
        if not self._may_close:
            self.keeper.follow()
        self._show_clock()

    def _show_clock(self) -> None:
        """And ask to be called again when its next second begins."""
        seconds = self.table.read_clock()
        self.view.seconds, self.view.paused = int(seconds), self.table.paused
        self._ticker.stop()
        if self.table.is_running:
            self._ticker.start(int(1000 * (1 - seconds % 1)) + 5)
        self.stage.update()
