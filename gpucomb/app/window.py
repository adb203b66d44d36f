"""The window: the stage, with menus above it and a status line below."""

import re
import signal
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QSocketNotifier, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QColor, QPalette
from PySide6.QtWidgets import QInputDialog, QLabel, QMainWindow, QMessageBox, QWidget

from gpucomb import progress
from gpucomb.app.chores import Chores
from gpucomb.app.display import start_qt
from gpucomb.app.menus import add_action
from gpucomb.app.mouse import Click
from gpucomb.app.solver_menu import SolverMenu
from gpucomb.app.stage import Stage
from gpucomb.app.table import Table
from gpucomb.compute.select import name_of
from gpucomb.mines import arguments
from gpucomb.render.quality import Quality
from gpucomb.render.themes import Theme
from gpucomb.render.view import View

_STAGE_SIZE = 1280, 720
_CONTROLS = "Click to reveal, right-click to mark, click a number to chord. The wheel zooms."
_AFTER_THE_END = "Click a cell, or press F2, for a new game."
_ZOOM_STEP, _PAN_STEP = 1.5, 0.15


class Window(QMainWindow):
    def __init__(self, table: Table, theme: Theme, quality: Quality) -> None:
        super().__init__()
        self.table, game = table, table.game
        self.view = View(game, theme, quality, _STAGE_SIZE)
        self.stage = Stage(self.view, lambda click: self.chores.add(lambda: self._play(click)))
        self.chores = Chores(self)
        self.chores.progressed.connect(self.statusBar().showMessage)
        self.chores.failed.connect(lambda trouble: self.statusBar().showMessage(trouble, 8000))
        self.chores.finished.connect(self._refresh)

        holder = QWidget.createWindowContainer(self.stage)
        holder.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        holder.setMinimumSize(160, 90)
        self.setCentralWidget(holder)
        self._hint, self._terms = QLabel(_CONTROLS), QLabel()
        self._terms.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.statusBar().addWidget(self._hint, 1)
        self.statusBar().addPermanentWidget(self._terms)
        for label in (self._hint, self._terms):
            label.setMinimumWidth(1)  # or their text would set the window's least width
        self._add_menus()
        self.solver = SolverMenu(self.menuBar(), table, self.stage, self.chores)
        self.solver.said.connect(self._hint.setText)
        self.setWindowTitle(f"gpucomb: {game.rows:,} x {game.columns:,} {game.grid}")
        self._refresh()

        bars = self.menuBar().sizeHint().height() + self.statusBar().sizeHint().height()
        room = self.screen().availableSize()
        self.resize(min(_STAGE_SIZE[0], room.width()), min(_STAGE_SIZE[1] + bars, room.height()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.solver.pause()
        self.chores.stop()
        self.stage.close_scene()
        event.accept()

    def interrupt(self) -> None:
        """Ctrl+C stops long work or, if there is none, the program."""
        if self.chores.busy and not start_qt().activeModalWidget():
            self._stop()
        else:
            self._stop()
            start_qt().closeAllWindows()

    def _add_menus(self) -> None:
        game, stage = self.menuBar().addMenu("&Game"), self.stage
        add_action(game, "&New game", self._start_again, "F2", "Ctrl+N")
        add_action(game, "&Stop a long move", self._stop, "Esc")
        add_action(game, "&Quit", self.close, "Ctrl+Q")

        view = self.menuBar().addMenu("&View")
        add_action(view, "Zoom &in", lambda: stage.zoom(_ZOOM_STEP), "+", "=", "Ctrl++", "Ctrl+=")
        add_action(view, "Zoom &out", lambda: stage.zoom(1 / _ZOOM_STEP), "-", "Ctrl+-")
        add_action(view, "&Fit the board", self._fit, "Home", "0", "Ctrl+0")
        # A dialog waits its turn too: opened from inside a long move, it would hold that move up.
        add_action(view, "&Go to cell...", lambda: self.chores.add(self._go_to_cell), "Ctrl+G", "G")
        view.addSeparator()
        add_action(view, "Look left", lambda: stage.pan(-_PAN_STEP, 0), "Left", "A")
        add_action(view, "Look right", lambda: stage.pan(_PAN_STEP, 0), "Right", "D")
        add_action(view, "Look up", lambda: stage.pan(0, -_PAN_STEP), "Up", "W")
        add_action(view, "Look down", lambda: stage.pan(0, _PAN_STEP), "Down", "S")

    def _play(self, click: Click) -> None:
        if self.table.click(click.move, click.hit.cell, click.when, self._confirm_new_game):
            self._after_move()
            self.view.pond.drop(click.hit.point, time.monotonic())

    def _start_again(self) -> None:
        self._stop()
        self.chores.add(self._new_game)

    def _new_game(self) -> None:
        self.table.new_game()
        self._after_move()

    def _after_move(self) -> None:
        self._hint.setText(_AFTER_THE_END if self.table.is_over else _CONTROLS)
        self.solver.follow_move()

    def _confirm_new_game(self) -> bool:
        question = "Start a new game? This board will be gone."
        with progress.watched_by(None):
            answer = QMessageBox.question(self, "New game", question)
        return answer == QMessageBox.StandardButton.Yes

    def _stop(self) -> None:
        self.solver.pause()
        self.chores.stop()

    def _fit(self) -> None:
        self.view.camera.fit()
        self.stage.update()

    def _go_to_cell(self) -> None:
        camera, text = self.view.camera, ""
        prompt = asking = (
            f"Row (0 to {camera.shape.rows - 1}), column (0 to {camera.shape.columns - 1})"
        )
        while True:
            text, accepted = QInputDialog.getText(self, "Go to cell", prompt, text=text)
            if not accepted:
                return
            numbers = re.fullmatch(
                r"\s*([0-9]{1,20})[\s,;]+([0-9]{1,20})\s*", text.replace("_", "")
            )
            try:
                if numbers is None:
                    raise ValueError("type two numbers, such as 3, 4")
                cell = arguments.cell(camera.shape, int(numbers[1]), int(numbers[2]))
                break
            except (ValueError, IndexError) as error:
                prompt = f"{str(error).capitalize()}.\n{asking}"
        self.stage.go_to(cell)

    def _refresh(self) -> None:
        game = self.table.game
        self.statusBar().clearMessage()
        self._terms.setText(f"{self.table.terms} Backend: {name_of(game.backend, game.device)}.")
        self.stage.update()


def play_in_window(table: Table, theme: Theme, quality: Quality) -> None:
    application = start_qt()
    application.setStyle("Fusion")  # the one style that follows a palette everywhere
    application.setPalette(QPalette(QColor("#262c3f"), QColor("#11141f")))
    window = Window(table, theme, quality)
    failures: list[BaseException] = []

    def fail(_: object, error: BaseException, __: object) -> None:
        """Qt would print a handler's exception and carry on, in every frame."""
        failures.append(error)
        application.exit()

    outer_hook, sys.excepthook = sys.excepthook, fail
    try:
        with _interrupts_go_to(window.interrupt), progress.watched_by(None):
            window.show()
            application.exec()
    finally:
        sys.excepthook = outer_hook
        window.close()
    if failures:
        raise failures[0]


@contextmanager
def _interrupts_go_to(handler: Callable[[], None]) -> Iterator[None]:
    """Python handles a signal only once it runs again, so have the signal wake Qt's idle loop."""
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        notifier = QSocketNotifier(reader.fileno(), QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: reader.recv(64))
        outer_socket = signal.set_wakeup_fd(writer.fileno())
        outer_handler = signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, handler))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, outer_handler)
            signal.set_wakeup_fd(outer_socket)
            notifier.setEnabled(False)
