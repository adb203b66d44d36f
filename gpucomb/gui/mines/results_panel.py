"""The strip below the board that tells how a game went."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QDockWidget, QHBoxLayout, QLayout, QVBoxLayout, QWidget

from gpucomb.gui.mines.figure_row import (
    BEST_COLOUR,
    LOST_COLOUR,
    MUTED_COLOUR,
    WON_COLOUR,
    FigureRow,
    plain_label,
    set_colour,
)
from gpucomb.session.figures import Figure

_FIGURES = 4
_MARGIN = 14
_HEADING_GAP = 24
# In lines of text: the width from which the sentences go beside the figures, and the least height
# with them there or below. It leaves room for most games, so that the board seldom has to move.
_WIDE_LINES = 70
_WIDE_HEIGHT_LINES = 4
_NARROW_HEIGHT_LINES = 6.8


class GameResults(NamedTuple):
    """What the panel says of one game."""

    won: bool
    is_new_best: bool
    figures: list[Figure]
    sentence: str  # on the record, or the verdict
    footnote: str  # why it is unranked, and how to retry


class ResultsPanel(QDockWidget):
    """Shows a GameResults. It cannot be moved or closed, and takes neither clicks nor keys."""

    def __init__(self) -> None:
        super().__init__()
        self.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        self.setTitleBarWidget(QWidget())
        self.toggleViewAction().setVisible(False)
        self.heading = plain_label(size=2, bold=True)
        self.figures = FigureRow(_FIGURES)
        self.sentence = plain_label()
        self.footnote = plain_label(MUTED_COLOUR)

        numbers = QHBoxLayout()
        numbers.setSpacing(_HEADING_GAP)
        numbers.addWidget(self.heading)
        numbers.addWidget(self.figures)
        numbers.addStretch()
        words = QVBoxLayout()
        words.setSpacing(1)
        words.addStretch()
        for label in (self.sentence, self.footnote):
            label.setWordWrap(True)
            words.addWidget(label)
        words.addStretch()

        self._body = QWidget()
        self._body.setMinimumWidth(1)  # or its text would set the window's least width
        self._layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, self._body)
        self._layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self._layout.setContentsMargins(_MARGIN, 2, _MARGIN, 2)
        self._layout.addLayout(numbers)
        self._layout.addLayout(words, 1)
        self.setWidget(self._body)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hide()

    def show_report(self, report: GameResults, width: int) -> None:
        """Show how a game went, in a window of this width."""
        self.heading.setText("Won" if report.won else "Lost")
        set_colour(self.heading, WON_COLOUR if report.won else LOST_COLOUR)
        self.figures.show_figures(report.figures)
        usual = self.palette().windowText().color()
        for label in (self.sentence, self.figures.values[0]):
            set_colour(label, BEST_COLOUR if report.is_new_best else usual)
        self._show_texts(report.sentence, report.footnote, with_figures=True)
        self._fit(width)
        self.show()

    def show_note(self, note: str) -> None:
        """Take the results away, and keep their room, with one line in it."""
        self._show_texts("", note, with_figures=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit(event.size().width())

    def _show_texts(self, sentence: str, footnote: str, with_figures: bool) -> None:
        self.heading.setVisible(with_figures)
        self.figures.setVisible(with_figures)
        for label, text in ((self.sentence, sentence), (self.footnote, footnote)):
            label.setText(text)
            label.setVisible(bool(text))

    def _fit(self, width: int) -> None:
        """Lay the panel out for a width, and take the height that its text then needs."""
        line = self.fontMetrics().height()
        is_wide = width >= _WIDE_LINES * line
        direction = QBoxLayout.Direction
        self._layout.setDirection(direction.LeftToRight if is_wide else direction.TopToBottom)
        self._layout.setSpacing(32 if is_wide else 2)
        # Long figures may need the heading's room. The board's counter says the same as it does.
        needed = self.heading.sizeHint().width() + _HEADING_GAP + self.figures.sizeHint().width()
        self.heading.setVisible(not self.figures.isHidden() and needed + 2 * _MARGIN <= width)
        self._layout.invalidate()
        least = round(line * (_WIDE_HEIGHT_LINES if is_wide else _NARROW_HEIGHT_LINES))
        self._body.setFixedHeight(max(least, self._layout.heightForWidth(width)))
