"""What both games' windows are made of: a stage, a status line, tasks, and saving on closing."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QLabel, QMainWindow, QWidget

from gpucomb.gui import dialogs
from gpucomb.gui.autosave_controller import AutosaveController
from gpucomb.gui.tasks import STOPPED, TaskQueue
from gpucomb.gui.viewport import Viewport
from gpucomb.storage.autosave import AutosaveFile, Session
from gpucomb.storage.settings import Settings


class GameWindow(QMainWindow):
    opened: list["GameWindow"] = []  # noqa: RUF012  (Qt keeps no window alive by itself)

    def __init__(
        self, surface: Viewport, seat: Session, settings: Settings, autosave: AutosaveFile
    ) -> None:
        super().__init__()
        self.opened.append(self)
        self.surface, self.settings = surface, settings
        self.tasks = TaskQueue(self)
        self.tasks.progressed.connect(self.statusBar().showMessage)
        self.tasks.failed.connect(self._show_trouble)
        self.tasks.finished.connect(self.refresh)
        self.autosave_controller = AutosaveController(self, seat, self.tasks, autosave)
        self._may_close = False

        self._holder = QWidget.createWindowContainer(surface)
        self._holder.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._holder.setMinimumSize(160, 90)
        self.setCentralWidget(self._holder)
        self._hint, self._terms = QLabel(), QLabel()
        self._terms.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.statusBar().addWidget(self._hint, 1)
        self.statusBar().addPermanentWidget(self._terms)
        for label in (self._hint, self._terms):
            label.setTextFormat(Qt.TextFormat.PlainText)
            label.setMinimumWidth(1)  # or their text would set the window's least width

    def take_stored_size(self) -> None:
        """Call this once the menus are there."""
        bars = self.menuBar().sizeHint().height() + self.statusBar().sizeHint().height()
        room, width, height = (
            self.screen().availableSize(),
            self.settings["width"],
            self.settings["height"],
        )
        self.resize(min(width, room.width()), min(height + bars, room.height()))

    def later(self, task: Callable[[], object]) -> Callable[[], None]:
        """A dialog waits its turn too: opened from inside a long move, it would hold that up."""
        return lambda: self.tasks.add(task)

    def stop(self) -> None:
        self.tasks.stop()

    def say(self, text: str) -> None:
        self._hint.setText(text)

    def refresh(self) -> None:
        """Called after every task."""
        self.statusBar().clearMessage()
        if not self._may_close:
            self.autosave_controller.follow()
        self.surface.update()

    def closeEvent(self, event: QCloseEvent) -> None:
        """Saving is a task like any other, so it waits for a long move to be taken back."""
        event.setAccepted(self._may_close)
        if self._may_close:
            self.surface.close_scene()
        else:
            self.stop()
            self.tasks.add(self._save_and_close)

    def _save_and_close(self) -> None:
        if not self._may_close and self.autosave_controller.save_before_leaving():
            if self.windowState() == Qt.WindowState.WindowNoState:
                self.settings.change(width=self._holder.width(), height=self._holder.height())
            self._may_close = True
            self.close()

    def _show_trouble(self, trouble: str) -> None:
        if trouble == STOPPED:
            self.statusBar().showMessage(trouble, 8000)
        else:
            dialogs.tell(self, trouble)
