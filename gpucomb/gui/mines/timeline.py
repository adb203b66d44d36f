"""A review's timeline: a game from left to right, with its guesses marked."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from gpucomb.gui.mines.figure_row import BEST_COLOUR, LOST_COLOUR, MUTED_COLOUR
from gpucomb.session.review import ReviewSession
from gpucomb.solver.review import FORCED_GUESS

HEIGHT = 44
_MARGIN = 16
_MARK = 7  # half the width of a guess's mark, in pixels


class Timeline(QWidget):
    """A tick for each move, a diamond for a forced guess, and a triangle for a needless one."""

    chosen = Signal(int)  # with the index of the move that was clicked or dragged to

    def __init__(self, session: ReviewSession) -> None:
        super().__init__()
        self._session = session
        self.setFixedHeight(HEIGHT)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def x_of(self, index: int) -> float:
        """Return where a move is drawn: by its time or, in a game with no clock, by its index."""
        session = self._session
        if session.total_seconds:
            share = min(1, session.seconds_at(index) / session.total_seconds)
        else:
            share = index / max(1, len(session.moves))
        return _MARGIN + share * (self.width() - 2 * _MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        line = HEIGHT - 14
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(MUTED_COLOUR)
            painter.drawLine(_MARGIN, line, self.width() - _MARGIN, line)
            for index, grade in self._session.grades.items():
                x = self.x_of(index)
                painter.setPen(MUTED_COLOUR)
                painter.drawLine(QPointF(x, line - 4), QPointF(x, line + 4))
                if grade.is_guess:
                    is_forced = grade.grade == FORCED_GUESS
                    corners = (
                        [(-1, 0), (0, -1), (1, 0), (0, 1)]
                        if is_forced
                        else [(-1, -1), (1, -1), (0, 1)]
                    )
                    painter.setPen(Qt.PenStyle.NoPen)
                    painter.setBrush(BEST_COLOUR if is_forced else LOST_COLOUR)
                    painter.drawPolygon(
                        QPolygonF([QPointF(x + _MARK * a, 14 + _MARK * b) for a, b in corners])
                    )
            painter.setPen(QPen(QColor("white"), 2))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QRectF(self.x_of(self._session.index) - 7, line - 7, 14, 14))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        stops = [*self._session.grades, len(self._session.moves)]
        self.chosen.emit(min(stops, key=lambda index: abs(self.x_of(index) - event.position().x())))

    mouseMoveEvent = mousePressEvent
