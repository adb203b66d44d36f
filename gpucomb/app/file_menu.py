"""Opening, pasting, dropping, saving and exporting, in the window."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog
from vispy.io import write_png

from gpucomb.app.menus import add_action
from gpucomb.files import replacing
from gpucomb.formats import disk
from gpucomb.mines.game import Game

if TYPE_CHECKING:
    from gpucomb.app.window import Window

_SAVE = {"Saved game (*.comb)": "comb"}
_EXPORT = {"Text grid (*.txt)": "txt", "MBF (*.mbf)": "mbf"}
_PICTURE = {"PNG picture (*.png)": "png"}


class FileMenu:
    def __init__(self, window: "Window") -> None:
        self._window, self._folder = window, ""
        menu, later = window.menuBar().addMenu("&File"), window.later
        add_action(menu, "&Open...", later(self._open), "Ctrl+O")
        add_action(
            menu,
            "&Paste a board",
            lambda: self.take(QGuiApplication.clipboard().mimeData()),
            "Ctrl+V",
        )
        add_action(
            menu, "&Save...", later(lambda: self._write("Save", _SAVE, self._save)), "Ctrl+S"
        )
        add_action(
            menu,
            "&Export the layout...",
            later(lambda: self._write("Export", _EXPORT, self._save)),
            "Ctrl+E",
        )
        add_action(
            menu,
            "Screens&hot...",
            later(lambda: self._write("Screenshot", _PICTURE, self._shoot)),
            "F12",
        )
        menu.addSeparator()
        add_action(menu, "&Quit", window.close, "Ctrl+Q")
        window.stage.dropped.connect(self.take)

    def take(self, data: QMimeData | None) -> None:
        """A file or a text, dropped or pasted."""
        window = self._window
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()] if data else []
        text = data.text() if data else ""
        if files:
            window.chores.add(lambda: self._seat(disk.load(files[0], backend=window.backend)))
        else:
            window.chores.add(lambda: self._seat(disk.open_text(text, window.backend)))

    def _open(self) -> None:
        kinds = "Boards (*.comb *.mbf *.txt *.csv);;All files (*)"
        if name := QFileDialog.getOpenFileName(self._window, "Open", self._folder, kinds)[0]:
            self._folder = str(Path(name).parent)
            self._seat(disk.load(name, backend=self._window.backend))

    def _seat(self, game: Game) -> None:
        if self._window.keeper.put_away():  # the game in progress can be resumed later
            self._window.seat(game, loaded=True)

    def _write(self, title: str, kinds: dict[str, str], write: Callable[[Path], None]) -> None:
        dialog = QFileDialog(self._window, title, self._folder, ";;".join(kinds))
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(kinds.values())))
        dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(kinds[kind]))
        if dialog.exec():
            path = Path(dialog.selectedFiles()[0])
            self._folder = str(path.parent)
            write(path)
            self._window.say(f"Wrote {path}.")

    def _save(self, path: Path) -> None:
        table = self._window.table
        table.read_clock()
        table.game.save(path)
        if not table.is_over:  # the file gives the layout away
            table.disqualify()

    def _shoot(self, path: Path) -> None:
        if path.suffix.lower() != ".png":
            raise ValueError(f"a picture's name must end in .png, and {path.name!r} does not")
        with replacing(path) as draft:
            write_png(draft, self._window.stage.picture(time.monotonic()))
