"""The window that both games share: a viewport, with menus above it and a status line below.

It owns files, drops, themes, help, undo and redo, autosave and closing. gui/mines/ and gui/beams/
add each game's input and its own menu.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtCore import QMimeData, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QWidget

from gpucomb.beams.puzzle import Beams
from gpucomb.compute.protocols import Backend
from gpucomb.formats import dispatch
from gpucomb.grid import Cell
from gpucomb.gui import dialogs
from gpucomb.gui.about import show_about
from gpucomb.gui.actions import add_action, add_choices, add_switch
from gpucomb.gui.autosave_controller import AutosaveController
from gpucomb.gui.saved_games_dialog import choose_saved_game
from gpucomb.gui.status_bar import StatusBar
from gpucomb.gui.tasks import Task, TaskQueue, WindowTasks
from gpucomb.gui.viewport import Viewport, ViewT
from gpucomb.mines.game import Game
from gpucomb.mines.position import Position
from gpucomb.pictures.picture import png_file
from gpucomb.render.beams.view import require_drawable
from gpucomb.render.quality import Quality
from gpucomb.render.themes import THEMES
from gpucomb.session.base import Session
from gpucomb.session.review import ReviewSession
from gpucomb.storage.autosave import AutosaveFile
from gpucomb.storage.saved_games import SavedGame
from gpucomb.storage.settings import Settings

Document = Game | Beams | Position  # what a file or a text can hold
Openable = Document | SavedGame | ReviewSession | None
SessionT = TypeVar("SessionT", bound=Session[Any])

_STOPPED = "Stopped. Any move under way was taken back."
_STOPPED_BETWEEN_BOARDS = "Stopped. The old board had been left by then. Ctrl+L lists saved games."
_STOPPED_CLOSING = "Stopped. The game was not saved, so the window stays open."
_PUT_AWAY = "The last game was kept. Ctrl+L lists the games in progress."
_STOPPED_MILLISECONDS = 8000
_LEAST_SIZE = 160, 90


@dataclass
class Shared:
    """What all of the application's windows have in common."""

    settings: Settings
    backend: Backend
    quality: Quality
    theme_name: str
    windows: "list[GameWindow[Any, Any]]"
    task_queue: TaskQueue
    # Opens another window on a game. None opens Beams, on its last puzzle or a new one.
    open_window: Callable[[Openable], None]

    @property
    def viewport_size(self) -> tuple[int, int]:
        """The size that the last window had."""
        return self.settings["width"], self.settings["height"]

    def new_view(
        self, kind: Callable[..., ViewT], game: Document, size: tuple[int, int] | None = None
    ) -> ViewT:
        """Return a view of a game in the chosen theme, by default as large as the last window."""
        return kind(game, THEMES[self.theme_name], self.quality, size or self.viewport_size)


class GameWindow(QMainWindow, Generic[SessionT, ViewT]):
    """A window on one session.

    A subclass makes the viewport, adds its menus, and then calls `_finish_set_up`.
    """

    closed = Signal()

    # For the help page.
    RULES: ClassVar[str]
    CONTROLS: ClassVar[Sequence[dialogs.Control]]
    # For the Save dialog: each filter, and the suffix that it adds.
    SAVE_SUFFIXES: ClassVar[dict[str, str]] = {"Saved game (*.comb)": "comb"}
    # For the View menu: the title of each setting that is on or off, and its name.
    SWITCHES: ClassVar[dict[str, str]] = {"&Reduced motion": "reduced_motion"}

    def __init__(
        self,
        shared: Shared,
        session: SessionT,
        viewport: Viewport[ViewT],
        autosave: AutosaveFile[Any],
    ) -> None:
        super().__init__()
        self.shared = shared
        self.settings = shared.settings
        self.session = session
        self.viewport = viewport
        self.tasks = WindowTasks(shared.task_queue)
        self.autosave = AutosaveController(self, session, self.tasks, autosave)
        self._is_closing = False
        self._is_saving_to_close = False
        self._stopped_text = _STOPPED  # what to say if the running task is stopped
        self.status_bar = StatusBar()
        self.setStatusBar(self.status_bar)
        self._clock_timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._clock_timer.timeout.connect(self._tick)

        session.confirm = lambda question: dialogs.confirm(self, question)
        session.put_away = self._put_away
        session.on_game_replaced = self.show_game
        shared.task_queue.progressed.connect(self.statusBar().showMessage)
        self.tasks.started.connect(self._note_new_task)
        self.tasks.finished.connect(self.refresh)
        self.tasks.stopped.connect(self._show_stopped)
        self.tasks.failed.connect(self.warn)
        viewport.dropped.connect(self._open_dropped)
        self.setAcceptDrops(True)
        self._container = QWidget.createWindowContainer(self.viewport)
        self._container.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._container.setMinimumSize(*_LEAST_SIZE)
        self.setCentralWidget(self._container)

    def _add_file_menu(self, export_title: str, export: Task, export_key: str) -> None:
        """Add the File menu. The arguments describe the entry that exports this kind of game."""
        queued = self.tasks.queued
        menu = self.menuBar().addMenu("&File")
        add_action(menu, "&Games in progress...", queued(self.show_saved_games), "Ctrl+L")
        add_action(menu, "&Open...", queued(self.open_file), "Ctrl+O")
        add_action(menu, "&Paste a board", self.paste, "Ctrl+V")
        add_action(menu, "&Save...", queued(self.save_file), "Ctrl+S")
        add_action(menu, export_title, queued(export), export_key)
        add_action(menu, "Screens&hot...", queued(self.save_screenshot), "F12")
        menu.addSeparator()
        add_action(menu, "C&lose", self.close, "Ctrl+W")
        add_action(menu, "&Quit", _close_every_window, "Ctrl+Q")

    def _add_history_entries(self, menu: QMenu, undo: Task, redo: Task) -> None:
        """Add undo, redo and stop to a game's own menu."""
        menu.addSeparator()
        add_action(menu, "&Undo", partial(self.play, undo), "Ctrl+Z")
        add_action(menu, "&Redo", partial(self.play, redo), "Ctrl+Y", "Ctrl+Shift+Z")
        add_action(menu, "Stop long &work", self.stop, "Esc")

    def _add_view_menu(self, go_to_cell: Task | None = None, shift_pans: bool = True) -> None:
        """Add the View menu. With `shift_pans`, Shift and an arrow key pan too."""
        menu = self.menuBar().addMenu("&View")
        self.viewport.add_entries(menu, shift_pans)
        if go_to_cell:
            add_action(menu, "&Go to cell...", self.tasks.queued(go_to_cell), "Ctrl+G", "G")
        menu.addSeparator()
        add_choices(
            menu.addMenu("&Theme"), THEMES, lambda: self.shared.theme_name, self.choose_theme
        )
        for switch, name in self.SWITCHES.items():
            is_on = partial(self.settings.__getitem__, name)
            add_switch(menu, switch, is_on, partial(self.toggle_setting, name))
        add_action(menu, "Full &screen", self.toggle_full_screen, "F11")

    def _finish_set_up(self, room_below: int = 0) -> None:
        """Add the Help menu, and take the stored size. Call this once the other menus are there.

        `room_below` is the height of what the window has between its viewport and its status bar.
        """
        menu = self.menuBar().addMenu("&Help")
        add_action(menu, "&Controls", self.show_help, "F1")
        add_action(
            menu,
            "&About gpucomb",
            lambda: show_about(self, self.shared.backend, self.session.seed_text),
        )
        width, height = self.shared.viewport_size
        height += room_below + self.menuBar().sizeHint().height() + self.status_bar.height_at(width)
        dialogs.resize_within_screen(self, width, height)
        self.after_move()
        self.refresh()

    @abstractmethod
    def after_move(self) -> None:
        """Clear what a move or a new game has made stale, and update the status line."""

    # Playing

    @property
    def view(self) -> ViewT:
        """The view that the viewport draws."""
        return self.viewport.view

    def play(self, move: Task) -> None:
        """Queue a task, and call `after_move` if the task changes the game."""

        def task() -> None:
            before = self.session.change_key
            move()
            if self.session.change_key != before:
                self.after_move()

        self.tasks.add(task)

    def cancel_and_play(self, move: Task) -> None:
        """Stop this window's work, and queue a task that starts over, such as a new game."""
        self._cancel()
        self.play(move)

    def stop(self) -> None:
        """Stop long work, as Esc does."""
        self._cancel()
        self.tasks.cancel_running()

    def _cancel(self) -> None:
        """Stop whatever this window has under way."""
        self.tasks.cancel()

    def show_game(self) -> None:
        """Make a new view, after the session's game was replaced or changed its shape."""
        self._stopped_text = _STOPPED_BETWEEN_BOARDS
        self.viewport.show_view(self._new_view())
        self.after_move()
        self._apply_settings()

    def _new_view(self) -> ViewT:
        return self.shared.new_view(type(self.view), self.session.game, self.view.camera.size)

    def set_status(self, text: str) -> None:
        """Put a sentence in the status line."""
        self.status_bar.set_text(text)

    def warn(self, text: str) -> None:
        """Show a warning over this window."""
        dialogs.warn(self, text)

    def show_help(self) -> None:
        """Show the rules and the controls."""
        dialogs.show_help(self, self.RULES, self.CONTROLS)

    def refresh(self) -> None:
        """Update the title, the status bar and the picture. This is called after every task."""
        if self._is_closing:
            return
        self.setWindowTitle(f"gpucomb: {self.session.title}")
        self.status_bar.set_details(self.session.status_text)
        self.statusBar().clearMessage()
        self._apply_settings()
        self.autosave.schedule()
        self._tick()

    def _tick(self) -> None:
        """Draw the clock, and ask to be called again when its next second begins."""
        seconds = self.session.read_clock()
        self._show_clock(int(seconds))
        self._clock_timer.stop()
        if self.session.clock_is_running and not self._is_closing:
            self._clock_timer.start(int(1000 * (1 - seconds % 1)) + 5)
        self.viewport.update()

    def _show_clock(self, seconds: int) -> None:
        """Put the time in the view, if this window has a clock."""

    def _show_pointed_cell(self, cell: Cell | None) -> None:
        self.status_bar.set_cell(cell, self.view.camera.shape)

    def _note_new_task(self) -> None:
        self._stopped_text = _STOPPED

    def _show_stopped(self) -> None:
        self.autosave.may_ask = True  # somebody is there after all
        self.statusBar().showMessage(self._stopped_text, _STOPPED_MILLISECONDS)

    # The View menu

    def choose_theme(self, name: str) -> None:
        """Draw every window in another theme, from now on."""
        self.shared.theme_name = name
        self.settings.change(theme=name)
        for window in self.shared.windows:
            window.tasks.add(window._follow_theme)

    def _follow_theme(self) -> None:
        view = self._new_view()
        view.take_place_of(self.view)
        self.viewport.show_view(view)

    def toggle_setting(self, name: str) -> None:
        """Turn a setting on or off."""
        self.settings.change(**{name: not self.settings[name]})
        for window in self.shared.windows:
            window._apply_settings()

    def toggle_full_screen(self) -> None:
        """Fill the screen, or stop filling it."""
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _apply_settings(self) -> None:
        self.view.ripples.disabled = self.settings["reduced_motion"]

    # The File menu

    def show_saved_games(self) -> None:
        """List the games in progress, and resume the one that is chosen."""
        self.session.read_clock()
        in_hand = SavedGame.in_hand(self.session.game) if self.session.needs_autosave else None
        chosen = choose_saved_game(self, in_hand, self.autosave.file.path)
        if chosen:
            self._resume(chosen)

    def _resume(self, saved: SavedGame) -> None:
        if saved.path:  # or else it is the game in hand
            self._open_window(saved)

    def _put_away(self) -> bool:
        """Autosave the game before another replaces it. Return whether it may be replaced."""
        may_leave = self.autosave.save_before_leaving()
        if self.autosave.was_saved:  # said afterwards, or the next game's status would replace it
            self.tasks.add_next(lambda: self.set_status(f"{_PUT_AWAY} {self.status_bar.text}"))
        return may_leave

    def open_file(self) -> None:
        """Ask for a file, and open it."""
        file_filter = "Boards and puzzles (*.comb *.mbf *.mine *.txt *.csv *.avf *.rmv *.evf *.mvf)"
        path = dialogs.ask_to_open(self, file_filter, self._folder)
        if path:
            self.settings.change(folder=str(path.parent))
            self._open(path)

    def paste(self) -> None:
        """Open what the clipboard holds."""
        self._open_dropped(QGuiApplication.clipboard().mimeData())

    def save_file(self) -> None:
        """Ask for a file, and save the game in it."""
        self._write_file("Save", self.SAVE_SUFFIXES, self.session.save)

    def save_screenshot(self) -> None:
        """Ask for a file, and save a picture in it."""

        def write(path: Path) -> None:
            dispatch.require_no_board(path)
            with png_file(path) as save:
                save(self.viewport.picture())

        self._write_file("Screenshot", {"PNG picture (*.png)": "png"}, write)

    def _write_file(
        self, title: str, suffixes: dict[str, str], write: Callable[[Path], None]
    ) -> None:
        path = dialogs.ask_to_save(self, title, suffixes, self._folder, self.session.file_name)
        if path:
            self.settings.change(folder=str(path.parent))
            write(path)
            self.set_status(f"Wrote {path}.")

    @property
    def _folder(self) -> str:
        """Where a file dialog starts: where the last one ended, unless that has gone."""
        folder: str = self.settings["folder"]
        with suppress(OSError):
            if Path(folder).is_dir():
                return folder
        return ""

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._open_dropped(event.mimeData())

    def _open_dropped(self, data: QMimeData | None) -> None:
        """Queue the opening of a file or a text. It is read out now, since Qt frees its data."""
        source: Path | str = ""
        if data is not None:
            files = [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
            source = files[0] if files else data.text()
        if isinstance(source, str) and not source.strip():
            self.warn("There is no file or text to open.")
            return
        self.tasks.add(lambda: self._open(source))

    def _open(self, source: Path | str) -> None:
        """Open a file or a text. A game of another kind gets a window of its own."""
        game = self._read(source)
        if game is None:
            return
        if isinstance(game, Beams):
            require_drawable(game)  # before the game in progress is left
        if not isinstance(game, type(self.session.game)):
            self._open_window(game)
        elif self._put_away():
            self.session.load(game)

    def _read(self, source: Path | str) -> Document | None:
        """Return the game in a file or a text, or None if the player cancels."""
        if isinstance(source, Path):
            return dispatch.open_any(source, self.shared.backend)[0]
        if "walllogic/" in source:
            return Beams.from_url(source)
        return dispatch.open_text(source, self.shared.backend)

    def _open_window(self, game: Openable) -> None:
        self.shared.open_window(game)

    # Closing

    def close_without_asking(self) -> None:
        """Save and close, as on a signal, when nobody may be there to answer a question."""
        self.autosave.may_ask = False
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Queue the save, and close once it is done. A long move is first taken back."""
        event.setAccepted(self._is_closing)
        if self._is_closing:
            self._cancel()
            self.viewport.close_scene()
            self.closed.emit()
            return
        if not self._is_saving_to_close:  # asking twice must not start a long save again
            self._cancel()
        self.tasks.add(self._save_and_close)

    def _save_and_close(self) -> None:
        self._stopped_text = _STOPPED_CLOSING
        self._is_saving_to_close = True
        try:
            may_leave = self.autosave.save_before_leaving()
        finally:
            self._is_saving_to_close = False
        if may_leave:
            if self.windowState() == Qt.WindowState.WindowNoState:
                self.settings.change(width=self._container.width(), height=self._container.height())
            self._is_closing = True
            self.close()


def _close_every_window() -> None:
    # Not closeAllWindows, which stops at the first window that wants to save before it closes.
    for window in QApplication.topLevelWidgets():
        if window.isVisible():
            window.close()
