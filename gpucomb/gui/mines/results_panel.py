"""The strip below the board that tells how a game went.

It is always there, and its height depends on its width alone. So the board never moves for it.
"""

import html
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLayout,
    QSizePolicy,
    QToolBar,
    QVBoxLayout,
    QWidget,
)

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
_NOTICE_MILLISECONDS = 5000
# In lines of text: the width from which the sentences go beside the figures, and the height with
# them there or below.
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


class ResultsPanel(QToolBar):
    """Shows a GameResults. It cannot be moved or closed, and takes neither clicks nor keys."""

    def __init__(self) -> None:
        super().__init__()
        self.setMovable(False)
        self.setStyleSheet("QToolBar { border: none; padding: 0; }")
        if layout := self.layout():
            layout.setContentsMargins(0, 0, 0, 0)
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
        self._body.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.addWidget(self._body)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._notice_timer = QTimer(self, singleShot=True, interval=_NOTICE_MILLISECONDS)
        self._notice_timer.timeout.connect(self.sentence.hide)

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

    def show_note(self, note: str) -> None:
        """Show one line in place of the results."""
        self._show_texts("", note, with_figures=False)

    def show_goals(self, goals: str, notice: str | None) -> None:
        """Show a large board's goals and, for a few seconds, any news of them."""
        if notice or not self._notice_timer.isActive():
            self._show_texts(notice or "", goals, with_figures=False)
        self.footnote.setText(goals)
        if notice:
            set_colour(self.sentence, LOST_COLOUR if "scarred" in notice else BEST_COLOUR)
            self._notice_timer.start()

    def height_at(self, width: int) -> int:
        """Return the height that the panel has in a window of this width."""
        line = self.fontMetrics().height()
        return round(
            line * (_WIDE_HEIGHT_LINES if width >= _WIDE_LINES * line else _NARROW_HEIGHT_LINES)
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit(event.size().width())

    def _show_texts(self, sentence: str, footnote: str, with_figures: bool) -> None:
        self._notice_timer.stop()
        self.setToolTip(f"<p>{html.escape(f'{sentence} {footnote}')}</p>")  # if they are cut off
        self.heading.setVisible(with_figures)
        self.figures.setVisible(with_figures)
        for label, text in ((self.sentence, sentence), (self.footnote, footnote)):
            label.setText(text)
            label.setVisible(bool(text))

    def _fit(self, width: int) -> None:
        """Lay the panel out for a width."""
        line = self.fontMetrics().height()
        is_wide = width >= _WIDE_LINES * line
        direction = QBoxLayout.Direction
        self._layout.setDirection(direction.LeftToRight if is_wide else direction.TopToBottom)
        self._layout.setSpacing(32 if is_wide else 2)
        # Long figures may need the heading's room. The board's counter says the same as it does.
        needed = self.heading.sizeHint().width() + _HEADING_GAP + self.figures.sizeHint().width()
        self.heading.setVisible(not self.figures.isHidden() and needed + 2 * _MARGIN <= width)
        self._layout.invalidate()
        self._body.setFixedHeight(self.height_at(width))
