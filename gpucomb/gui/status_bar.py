"""The status bar. A message wraps to be read in full, and never changes the bar's height."""

import html
import math

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSizePolicy, QStatusBar, QWidget

from gpucomb.grid import Cell, Shape

# There are enough lines for a message of this many characters, which the longest hints come to.
_LONGEST_MESSAGE = 230
_MAX_LINES = 5
_PADDING = 8  # pixels, above and below the text together
_GAP = 18  # pixels, between the message and the details


class StatusBar(QStatusBar):
    """Shows a message and, if there is room beside it, the score and the game's details.

    The bar's height depends only on its width. `showMessage` covers the message for a while.
    """

    def __init__(self) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.text = ""  # the message
        self.message_label = QLabel(wordWrap=True)
        self.score_label = QLabel()
        self._details_label = QLabel()
        self._details_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.cell_label = QLabel(
            alignment=Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        )
        self.cell_label.hide()
        self._row = QWidget()
        # Or the text would set the window's least size.
        self._row.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        layout = QHBoxLayout(self._row)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.setSpacing(_GAP)
        layout.addWidget(self.message_label, 1)
        layout.addWidget(self.score_label)
        layout.addWidget(self._details_label)
        layout.addWidget(self.cell_label)
        for label in (self.message_label, self.score_label, self._details_label):
            label.setTextFormat(Qt.TextFormat.PlainText)
        self.addPermanentWidget(self._row, 1)
        self.messageChanged.connect(self._lay_out)

    def set_text(self, text: str) -> None:
        """Show a message, until the next."""
        self.text = text
        self._lay_out()

    def set_score(self, text: str) -> None:
        """Show the score, which is given room before the details are."""
        self.score_label.setText(text)
        self._lay_out()

    def set_details(self, text: str) -> None:
        """Show what is worth knowing but never urgent, such as the level."""
        self._details_label.setText(text)
        self._lay_out()

    def set_cell(self, cell: Cell | None, shape: Shape) -> None:
        """Show which cell is pointed at. Its room is kept, so that the bar holds still."""
        self.cell_label.setText("" if cell is None else str(cell))
        width = self.fontMetrics().horizontalAdvance(f"{shape.rows, shape.columns}0")
        if self.cell_label.isHidden() or width != self.cell_label.width():
            self.cell_label.setFixedWidth(width)
            self.cell_label.show()
            self._lay_out()

    def height_at(self, width: int) -> int:
        """The height that the bar has in a window of this width."""
        metrics = self.fontMetrics()
        lines = math.ceil(_LONGEST_MESSAGE * metrics.averageCharWidth() / max(width, 1))
        return min(lines, _MAX_LINES) * metrics.lineSpacing() + _PADDING

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.setFixedHeight(self.height_at(self.width()))
        self._lay_out()

    def _lay_out(self) -> None:
        text = self.currentMessage() or self.text
        self.message_label.setText(text)
        # In a tiny window, or after a very long path, even all of the bar may be too little.
        is_cut_off = not self._fits(text, max(1, self.width() - _GAP))
        self.message_label.setToolTip(f"<p>{html.escape(text)}</p>" if is_cut_off else "")
        room = self.width() - _GAP - (0 if self.cell_label.isHidden() else self.cell_label.width())
        for label in (self.score_label, self._details_label):
            if label.text():
                room -= label.sizeHint().width() + _GAP
            label.setVisible(bool(label.text()) and room > 0 and self._fits(text, room))

    def _fits(self, text: str, width: int) -> bool:
        room = QRect(0, 0, width, self.height() - _PADDING)
        needed = self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, text)
        return needed.width() <= room.width() and needed.height() <= room.height() + 1
