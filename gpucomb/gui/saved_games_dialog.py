"""The dialog that lists the games in progress, to resume or delete."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QDateTime, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gpucomb.errors import error_message, sentence
from gpucomb.gui import dialogs
from gpucomb.gui.actions import add_action
from gpucomb.storage import preview
from gpucomb.storage.saved_games import SavedGame, UnreadableGame, delete_saved_game, saved_games
from gpucomb.system import progress

Entry = SavedGame | UnreadableGame

_PICTURE_SIZE = QSize(176, 128)
_BACKGROUND = QColor("#090b12")
_LEAST_PIXELS_FOR_GAPS = 4  # of a bin's side
_COLOURS = {
    "0": QColor("#343d58"),
    preview.EXPLODED: QColor("#ff4fa3"),
    preview.FLAG: QColor("#ff8a3d"),
    preview.EMITTER: QColor("#ffd83d"),
} | {
    # Even the first shade is bright, so that the first open cells of a huge board can be found.
    str(shade): QColor.fromHsvF(0.53, 0.8, 0.55 + 0.45 * shade / preview.FULL_SHADE)
    for shade in range(1, preview.FULL_SHADE + 1)
}
_NO_GAMES = "No game is in progress. One that you leave unfinished waits here."


def choose_saved_game(
    parent: QWidget, in_hand: SavedGame | None, own_path: Path | None
) -> SavedGame | None:
    """List the games in progress. Return the game to resume, or None.

    `in_hand` is the window's own game, which is listed in place of its file, `own_path`.
    """
    with progress.watched_by(None):  # what is drawn or read meanwhile is no part of a task
        entries = [
            entry.with_preview() if isinstance(entry, SavedGame) else entry
            for entry in saved_games()
            if entry.path != own_path
        ]
        dialog = SavedGamesDialog(parent, [in_hand, *entries] if in_hand else entries)
        chosen = dialog.selected if dialog.exec() else None
    dialog.deleteLater()
    return chosen if isinstance(chosen, SavedGame) else None


class SavedGamesDialog(QDialog):
    """Lists each game's picture, progress and date. Accepting the dialog resumes `selected`."""

    def __init__(self, parent: QWidget, entries: Sequence[Entry]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Games in progress")
        self.entries = list(entries)
        self.list = QListWidget()
        self.list.setIconSize(_PICTURE_SIZE)
        self.list.setSpacing(3)
        self.list.setWordWrap(True)
        self.list.setStyleSheet("QListWidget { selection-background-color: #22507a; }")
        self._empty_label = QLabel(_NO_GAMES, alignment=Qt.AlignmentFlag.AlignCenter)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self._resume = buttons.addButton("&Resume", QDialogButtonBox.ButtonRole.AcceptRole)
        self._resume.setDefault(True)
        self._delete = buttons.addButton("&Delete...", QDialogButtonBox.ButtonRole.ActionRole)
        self._delete.setAutoDefault(False)
        self._delete.clicked.connect(self._delete_selected)
        add_action(self, "Delete", self._delete.click, "Del")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        for widget in (self.list, self._empty_label, buttons):
            layout.addWidget(widget)

        for entry in self.entries:
            picture = _picture(entry)
            icon = QIcon(picture)
            icon.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint it
            self.list.addItem(QListWidgetItem(icon, describe(entry)))
        self.list.currentRowChanged.connect(self._follow_selection)
        self.list.itemDoubleClicked.connect(self._resume.click)
        waiting = (row for row, entry in enumerate(entries) if not entry.is_open)
        self.list.setCurrentRow(next(waiting, 0))
        self._follow_selection()
        dialogs.resize_within_screen(self, 620, 560)

    @property
    def selected(self) -> Entry | None:
        """The entry that the buttons act on."""
        row = self.list.currentRow()
        return self.entries[row] if 0 <= row < len(self.entries) else None

    def _follow_selection(self) -> None:
        entry = self.selected
        is_waiting = entry is not None and not entry.is_open
        self._resume.setEnabled(isinstance(entry, SavedGame) and (is_waiting or not entry.path))
        self._delete.setEnabled(is_waiting)
        self.list.setVisible(bool(self.entries))
        self._empty_label.setVisible(not self.entries)

    def _delete_selected(self) -> None:
        entry = self.selected
        if entry is None or entry.path is None:
            return
        if not dialogs.confirm(self, f"Delete this game for good?\n\n{describe(entry)}"):
            return
        try:
            delete_saved_game(entry.path)
        except (OSError, ValueError) as error:
            dialogs.warn(self, sentence(error_message(error)))
            return
        row = self.list.currentRow()
        del self.entries[row]
        self.list.takeItem(row)
        self._follow_selection()


def describe(entry: Entry) -> str:
    """A few lines on a game: what it is, how far it has got, and when it was last played."""
    date = QDateTime.fromMSecsSinceEpoch(entry.saved_at // 10**6).toString("d MMMM yyyy, HH:mm")
    if isinstance(entry, UnreadableGame):
        return f"{entry.path.name}\nIt cannot be resumed: {entry.cause}.\nSaved on {date}"
    lines = [entry.title, entry.progress]
    if entry.seconds:
        lines.append(f"{_duration(entry.seconds)} on the clock")
    if entry.is_open:
        lines.append("Open in another window" if entry.path else "Open in this window")
    else:
        lines.append(f"Last played on {date}")
    return "\n".join(lines)


def _duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    if minutes < 60:
        return f"{minutes} min {rest} s" if minutes else f"{rest} s"
    hours, minutes = divmod(minutes, 60)
    return f"{hours:,} h {minutes} min"


def _picture(entry: Entry) -> QPixmap:
    pixmap = QPixmap(_PICTURE_SIZE)
    pixmap.fill(_BACKGROUND)
    with QPainter(pixmap) as painter:
        if isinstance(entry, SavedGame) and entry.preview:
            rows = entry.preview.picture
            shows_cells = (len(rows), len(rows[0])) == (entry.shape.rows, entry.shape.columns)
            _draw_bins(painter, rows, is_staggered=shows_cells and entry.shape.grid == "hex")
        else:
            painter.setPen(QColor("#8a93b0"))
            painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, "No picture")
    return pixmap


def _draw_bins(painter: QPainter, rows: list[str], is_staggered: bool) -> None:
    """Draw a preview's picture in the middle. Staggered, even columns lie half a bin lower."""
    across = len(rows[0])
    down = len(rows) + (0.5 if is_staggered else 0)
    side = int(min(_PICTURE_SIZE.width() / across, _PICTURE_SIZE.height() / down))
    filled = side - 1 if side >= _LEAST_PIXELS_FOR_GAPS else side
    left = (_PICTURE_SIZE.width() - side * across) // 2
    top = int(_PICTURE_SIZE.height() - side * down) // 2
    for row, characters in enumerate(rows):
        for column, character in enumerate(characters):
            lower = side // 2 if is_staggered and column % 2 == 0 else 0
            x, y = left + column * side, top + row * side + lower
            painter.fillRect(x, y, filled, filled, _COLOURS[character])
