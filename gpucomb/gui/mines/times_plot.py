"""A plot of the latest games: the time of each win, the best so far, and the losses."""

import math
from collections.abc import Sequence
from statistics import median

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from gpucomb.gui.mines.figure_row import BEST_COLOUR, LOST_COLOUR, MUTED_COLOUR, WON_COLOUR
from gpucomb.storage.records import Result

_MAX_GAMES = 500  # more would run together
# The axis ends at about this many medians, so that one game left running cannot flatten the rest.
_MAX_MEDIANS = 3
_MAX_GRID_STEPS = 5
_UNITS = (("h", 3_600_000), ("min", 60_000), ("s", 1000))  # in milliseconds
_LEAST_UNITS = 10  # that an axis must span to be labelled in a larger unit
_LOSS_LANE = 16  # pixels below the axis
_GRID_COLOUR = QColor(255, 255, 255, 24)
_CARD_COLOUR = QColor(255, 255, 255, 9)
_Align = Qt.AlignmentFlag


class TimesPlot(QWidget):
    """Games run from left to right in the order of play, and times run upward from 0."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(160)
        self.show_results([])

    def show_results(self, results: Sequence[Result]) -> None:
        """Plot the latest of these games."""
        self._results = results[-_MAX_GAMES:]
        self._skipped = len(results) - len(self._results)
        earlier = (result.milliseconds for result in results[: self._skipped] if result.won)
        self._earlier_best: float = min(earlier, default=math.inf)
        times = [result.milliseconds for result in self._results if result.won]
        longest = max(min(max(times), _MAX_MEDIANS * median(times)), 1000) if times else 1000
        self._unit_name, self._unit = next(
            (unit for unit in _UNITS if longest >= _LEAST_UNITS * unit[1]), _UNITS[-1]
        )
        self._step = _round_step(longest / self._unit / _MAX_GRID_STEPS) * self._unit
        self._steps = math.ceil(longest / self._step)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(_CARD_COLOUR)
            painter.drawRoundedRect(self.rect(), 8, 8)
            if not self._results:
                painter.setPen(MUTED_COLOUR)
                painter.drawText(self.rect(), _Align.AlignCenter, "No such games yet.")
                return
            self._paint_axes(painter)
            self._paint_legend(painter)
            self._paint_best_so_far(painter)
            self._paint_games(painter)

    @property
    def _area(self) -> QRectF:
        """The part within the axes."""
        line = self.fontMetrics().height()
        return QRectF(self.rect()).adjusted(4.2 * line, 2.8 * line, -line, -2 * line - _LOSS_LANE)

    def _point(self, index: float, milliseconds: float) -> QPointF:
        """Where a game is drawn. A time beyond the axis is drawn at its end."""
        area = self._area
        across = (index + 0.5) / len(self._results)
        up = min(milliseconds / (self._step * self._steps), 1)
        return QPointF(area.left() + across * area.width(), area.bottom() - up * area.height())

    def _paint_axes(self, painter: QPainter) -> None:
        area = self._area
        line = self.fontMetrics().height()
        for step in range(self._steps + 1):
            y = round(self._point(0, step * self._step).y()) + 0.5
            painter.setPen(_GRID_COLOUR)
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
            painter.setPen(MUTED_COLOUR)
            label = f"{step * self._step / self._unit:g} {self._unit_name}"
            box = QRectF(0, y - line / 2, area.left() - 8, line)
            painter.drawText(box, _Align.AlignRight, label)
        below = QRectF(area.left(), area.bottom() + _LOSS_LANE + 4, area.width(), line)
        for index, side in ((0, _Align.AlignLeft), (len(self._results) - 1, _Align.AlignRight)):
            day = self._results[index].date[:10]
            painter.drawText(below, side, f"Game {self._skipped + index + 1:,}, {day}")

    def _paint_legend(self, painter: QPainter) -> None:
        metrics = self.fontMetrics()
        at = QPointF(self._area.left() + 4, 1.2 * metrics.height())
        marks = {"Win": _paint_win, "Fastest so far": _paint_best, "Loss": _paint_loss}
        for name, paint in marks.items():
            paint(painter, at)
            painter.setPen(MUTED_COLOUR)
            painter.drawText(at + QPointF(11, metrics.capHeight() / 2), name)
            at += QPointF(metrics.horizontalAdvance(name) + 36, 0)

    def _paint_best_so_far(self, painter: QPainter) -> None:
        """A line that steps down at each new best, with a glow below it."""
        best = self._earlier_best
        points = [self._point(-0.5, best)] if math.isfinite(best) else []
        for index, result in enumerate(self._results):
            if result.won and result.milliseconds < best:
                if points:
                    points.append(self._point(index, best))
                best = result.milliseconds
                points.append(self._point(index, best))
        if not points:
            return
        area = self._area
        points.append(QPointF(area.right(), points[-1].y()))
        glow = QLinearGradient(0, points[0].y(), 0, area.bottom())
        for position, alpha in ((0, 60), (1, 4)):
            colour = QColor(BEST_COLOUR)
            colour.setAlpha(alpha)
            glow.setColorAt(position, colour)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(glow)
        painter.drawPolygon([*points, area.bottomRight(), QPointF(points[0].x(), area.bottom())])
        painter.setPen(QPen(BEST_COLOUR, 1.5))
        painter.drawPolyline(points)

    def _paint_games(self, painter: QPainter) -> None:
        best = self._earlier_best
        for index, result in enumerate(self._results):
            point = self._point(index, result.milliseconds)
            if not result.won:
                _paint_loss(painter, self._point(index, 0) + QPointF(0, _LOSS_LANE / 2 + 1))
            elif result.milliseconds > self._step * self._steps:
                _paint_shape(painter, point, WON_COLOUR, [(0, -8), (4, -1), (-4, -1)])
            elif result.milliseconds < best:
                _paint_best(painter, point)
            else:
                _paint_win(painter, point)
            if result.won:
                best = min(best, result.milliseconds)


def _round_step(least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is at least this much."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _paint_win(painter: QPainter, at: QPointF) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(WON_COLOUR)
    painter.drawEllipse(at, 3, 3)


def _paint_best(painter: QPainter, at: QPointF) -> None:
    _paint_shape(painter, at, BEST_COLOUR, [(0, -6), (5, 0), (0, 6), (-5, 0)])


def _paint_loss(painter: QPainter, at: QPointF) -> None:
    painter.setPen(QPen(LOST_COLOUR, 1.2))
    painter.drawLine(at - QPointF(0, 4), at + QPointF(0, 4))


def _paint_shape(
    painter: QPainter, at: QPointF, colour: QColor, corners: list[tuple[int, int]]
) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([at + QPointF(*corner) for corner in corners]))
