"""The application: it opens windows on new, loaded or resumed games, and runs until they close."""

import gc
import signal
import sys
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor, QPalette

from gpucomb.beams.puzzle import Beams
from gpucomb.compute.protocols import Backend
from gpucomb.errors import tell
from gpucomb.formats.dispatch import Opened
from gpucomb.gui.about import application_icon
from gpucomb.gui.beams.window import BeamsWindow
from gpucomb.gui.mines.position_window import PositionWindow
from gpucomb.gui.mines.review_window import ReviewWindow
from gpucomb.gui.mines.window import MinesWindow
from gpucomb.gui.signals import signals_handled_by
from gpucomb.gui.tasks import TaskQueue
from gpucomb.gui.window import GameWindow, Openable, Shared
from gpucomb.mines.game import Game
from gpucomb.mines.levels import MARATHON
from gpucomb.mines.position import Position
from gpucomb.options.board import BoardOptions
from gpucomb.render.gl.qt import start_qt
from gpucomb.render.quality import Quality
from gpucomb.session.beams import DEFAULT_DIFFICULTY, BeamsSession, size_for
from gpucomb.session.mines import MinesSession
from gpucomb.session.position import PositionSession
from gpucomb.session.review import ReviewSession
from gpucomb.storage.autosave import AutosaveFile, stored_viewpoint
from gpucomb.storage.saved_games import SavedGame
from gpucomb.storage.settings import Settings
from gpucomb.system import progress

_BUTTON_COLOUR = "#262c3f"
_WINDOW_COLOUR = "#11141f"
# Fusion draws these in a darker shade of the window's colour, which is too dark to have one.
_STYLE_SHEET = """
QMenu::separator { height: 1px; margin: 4px 8px; background: #3a425c; }
QMenu::indicator:non-exclusive:unchecked {
    width: 8px; height: 8px; left: 3px; border: 1px solid #66708f;
}
QFileDialog QToolButton { background: #66708f; }
"""


class Application:
    """Owns the windows, and what they share. Open a window, and then call `run`."""

    def __init__(self, backend: Backend, quality: Quality, theme_name: str | None = None) -> None:
        self._qt = start_qt()
        self._qt.setStyle("Fusion")  # the one style that follows a palette everywhere
        self._qt.setPalette(QPalette(QColor(_BUTTON_COLOUR), QColor(_WINDOW_COLOUR)))
        self._qt.setStyleSheet(_STYLE_SHEET)
        self._qt.setWindowIcon(application_icon())
        self.windows: list[GameWindow[Any, Any]] = []
        settings = Settings(self._warn)
        theme_name = theme_name or settings["theme"]
        self._shared = Shared(
            settings, backend, quality, theme_name, self.windows, TaskQueue(), self._open_another
        )

    def open_mines(self, options: BoardOptions) -> None:
        """Open Minesweeper. With no options and no file, resume the last game if there is one."""
        autosave = AutosaveFile(Game)
        if not options.given and options.file is None:
            resumed = autosave.resume(self._shared.backend, self._warn)
            if resumed:
                self._resume_mines(resumed, autosave)
                return
            settings = self._shared.settings
            options = BoardOptions(settings["level"], settings["grid"], start=settings["start"])
        game = options.make_game_or_position(self._shared.backend)
        if isinstance(game, Position):
            self._open_another(game)
            return
        session = MinesSession(game, seed_was_chosen=options.seed is not None)
        if options.file:
            session.load(game)
        window = self._show_mines(session, autosave)
        if options.level == MARATHON and options.given == ["level"] and options.file is None:
            window.tasks.add(window.offer_marathon)

    def open_beams(
        self, puzzle: Beams | None = None, difficulty: int | None = None, seed: int | None = None
    ) -> None:
        """Open Beams. With no arguments, resume the last puzzle if there is one."""
        autosave = AutosaveFile(Beams)
        resumed = None
        if puzzle is None and difficulty is None and seed is None:
            resumed = autosave.resume(self._shared.backend, self._warn)
            puzzle = resumed.game if resumed else None
        if puzzle is None:  # made before its window, so that stopping it leaves nothing behind
            size = size_for(difficulty or DEFAULT_DIFFICULTY, *self._shared.viewport_size)
            session = BeamsSession.generate(size, seed)
        else:
            session = BeamsSession(puzzle, resumed=resumed is not None)
            session.restore_metadata(resumed and resumed.metadata)
        self._show(BeamsWindow(self._shared, session, autosave))

    def run(self) -> None:
        """Handle events until the last window has closed."""
        failures: list[BaseException] = []

        def fail(_: object, error: BaseException, __: object) -> None:
            # Qt would print a handler's exception and carry on, perhaps in every frame.
            failures.append(error)
            self._qt.exit()

        outer_hook = sys.excepthook
        sys.excepthook = fail
        try:
            with signals_handled_by(self._handle_signal), progress.watched_by(None):
                self._qt.exec()
        finally:
            sys.excepthook = outer_hook
            for window in self.windows:
                window.viewport.close_scene()
        if failures:
            raise failures[0]

    def _open_another(self, game: Openable) -> None:
        if isinstance(game, SavedGame):
            self._resume(game)
        elif isinstance(game, ReviewSession):
            self._show(ReviewWindow(self._shared, game))
        elif isinstance(game, Game):
            session = MinesSession(game)
            session.load(game)
            self._show_mines(session, AutosaveFile(Game))
        elif isinstance(game, Position):
            self._show(PositionWindow(self._shared, PositionSession(game)))
        else:
            self.open_beams(game)

    def _resume(self, saved: SavedGame) -> None:
        assert saved.path is not None
        backend = self._shared.backend
        if saved.kind is Beams:
            beams_file = AutosaveFile(Beams)
            puzzle, metadata = beams_file.take_over(saved.path, backend)
            session = BeamsSession(puzzle, resumed=True)
            session.restore_metadata(metadata)
            self._show(BeamsWindow(self._shared, session, beams_file))
        else:
            mines_file = AutosaveFile(Game)
            self._resume_mines(mines_file.take_over(saved.path, backend), mines_file)

    def _resume_mines(self, resumed: Opened[Game], autosave: AutosaveFile[Game]) -> None:
        session = MinesSession(resumed.game)
        session.resume(resumed.game, resumed.metadata)
        self._show_mines(session, autosave).show_resumed(stored_viewpoint(resumed.metadata))

    def _show_mines(self, session: MinesSession, autosave: AutosaveFile[Game]) -> MinesWindow:
        window = MinesWindow(self._shared, session, autosave)
        self._show(window)
        return window

    def _show(self, window: GameWindow[Any, Any]) -> None:
        self.windows.append(window)  # Qt keeps no window alive by itself
        window.closed.connect(partial(self._forget, window))
        with progress.watched_by(None):  # its first frame is no part of the work that opened it
            window.show()

    def _forget(self, window: GameWindow[Any, Any]) -> None:
        """Delete a closed window and free its board, which may fill the card."""
        self.windows.remove(window)
        # Not at once, since PySide 6.7 lets go of a window's slots a few events later.
        window.destroyed.connect(lambda: QTimer.singleShot(50, self._free_memory))
        window.deleteLater()

    def _free_memory(self) -> None:
        gc.collect()  # a window and its session refer to each other
        self._shared.backend.return_free_memory()

    def _warn(self, text: str) -> None:
        """Warn in the terminal now, and in the newest window once there is one."""

        def show() -> None:
            if self.windows:
                self.windows[-1].warn(text)

        tell(text)
        QTimer.singleShot(0, show)

    def _handle_signal(self, number: int) -> None:
        """Close the windows. If long work is running, Ctrl+C only stops that work."""
        dialog = self._qt.activeModalWidget()
        is_busy = self._shared.task_queue.running_for is not None
        if number == signal.SIGINT and is_busy and not dialog:
            for window in self.windows:
                window.stop()
            return
        if dialog:
            dialog.close()
        for window in list(self.windows):
            window.close_without_asking()
