"""Opening, pasting, dropping, saving and exporting, in the window."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from vispy.io import write_png

from gpucomb.atomic_write import atomic_write
from gpucomb.beams.puzzle import Beams
from gpucomb.formats import dispatch
from gpucomb.gui import dialogs
from gpucomb.gui.actions import add_action
from gpucomb.mines.game import Game
from gpucomb.validate import require_png

if TYPE_CHECKING:
    from gpucomb.gui.mines.window import MinesWindow

_SAVE = {"Saved game (*.comb)": "comb"}
_EXPORT = {"Text grid (*.txt)": "txt", "MBF (*.mbf)": "mbf"}
_PICTURE = {"PNG picture (*.png)": "png"}


class FileMenu:
    def __init__(self, window: "MinesWindow") -> None:
        self._window = window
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
        path, text = dialogs.file_or_text(data)
        self._window.tasks.add(lambda: self._seat(self._read(path, text)))

    def _open(self) -> None:
        if path := dialogs.ask_to_open(self._window, "Boards (*.comb *.mbf *.txt *.csv)"):
            self._seat(self._read(path, ""))

    def _read(self, path: Path | None, text: str) -> Game | Beams:
        if path:
            return dispatch.open_any(path, self._window.backend)[0]
        return (
            Beams.from_url(text)
            if "walllogic/" in text
            else dispatch.open_text(text, self._window.backend)
        )

    def _seat(self, game: Game | Beams) -> None:
        if isinstance(game, Beams):
            self._window.open_beams(game)
            return
        was_in_progress = self._window.table.needs_autosave
        if self._window.autosave_controller.save_before_leaving():
            self._window.seat(game, loaded=True)
            if was_in_progress:
                self._window.say(
                    "The game in progress was put away. GlyphBatch gpucomb again to resume it."
                )

    def _write(self, title: str, kinds: dict[str, str], write: Callable[[Path], None]) -> None:
        if path := dialogs.ask_to_save(self._window, title, kinds):
            write(path)
            self._window.say(f"Wrote {path}.")

    def _save(self, path: Path) -> None:
        table = self._window.table
        table.read_clock()
        table.game.save(path)
        if path.suffix.lower() != ".comb" and not table.is_over:  # it gives the layout away
            table.disqualify()

    def _shoot(self, path: Path) -> None:
        require_png(path)
        with atomic_write(path) as draft:
            write_png(draft, self._window.stage.picture(time.monotonic()))
