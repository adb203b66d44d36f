"""A row of large figures, and the colours that the results and the statistics share."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from gpucomb.session.figures import Figure

WON_COLOUR = QColor("#5fe3a1")
LOST_COLOUR = QColor("#ff7b8a")
BEST_COLOUR = QColor("#ffd35c")
MUTED_COLOUR = QColor("#98a2b8")


class FigureRow(QWidget):
    """Figures side by side, each above its label."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.values = [plain_label(size=1.45, bold=True) for _ in range(count)]
        self._labels = [plain_label(MUTED_COLOUR, size=0.9) for _ in range(count)]
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setHorizontalSpacing(24)
        layout.setVerticalSpacing(0)
        for column in range(count):
            layout.addWidget(self.values[column], 0, column, Qt.AlignmentFlag.AlignBottom)
            layout.addWidget(self._labels[column], 1, column, Qt.AlignmentFlag.AlignTop)

    def show_figures(self, figures: Sequence[Figure]) -> None:
        """Show as many figures as the row was made for."""
        for figure, value, label in zip(figures, self.values, self._labels, strict=True):
            value.setText(figure.value)
            label.setText(figure.label)


def plain_label(colour: QColor | None = None, size: float = 1, bold: bool = False) -> QLabel:
    """A label that takes no markup. Its size is a multiple of the usual one."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    font = label.font()
    font.setPointSizeF(size * label.fontInfo().pointSizeF())
    font.setBold(bold)
    label.setFont(font)
    if colour is not None:
        set_colour(label, colour)
    return label


def set_colour(label: QLabel, colour: QColor) -> None:
    """Change the colour of a label's text."""
    label.setForegroundRole(QPalette.ColorRole.WindowText)  # or a toolbar would choose another
    palette = label.palette()
    palette.setColor(label.foregroundRole(), colour)
    label.setPalette(palette)
