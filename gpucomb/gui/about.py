"""The application's icon, and its About box."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QMessageBox, QWidget

from gpucomb import __version__
from gpucomb.compute.protocols import Backend

_ICON_SIDE = 256  # Qt scales it down to each size that a desktop asks for
_GLOW_STEPS = 8


def show_about(parent: QWidget, backend: Backend, seed_text: str) -> None:
    """Show the version, the backend, the licence and the credit, and return at once."""
    box = QMessageBox(parent)
    box.setWindowTitle("About gpucomb")
    box.setIconPixmap(parent.windowIcon().pixmap(96))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(
        f"gpucomb {__version__}\n"
        "Hexagonal Minesweeper in glowing, rippling blocks.\n\n"
        f"Backend: {backend.full_name}. {seed_text}\n\n"
        'The blocks and the ripple follow Jasper Flick\'s "Minecomb" tutorial (Catlike Coding).\n\n'
        "gpucomb is under the MIT licence."
    )
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def application_icon() -> QIcon:
    """Return the icon: a glowing hexagon around a smaller one."""
    pixmap = QPixmap(_ICON_SIDE, _ICON_SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(_ICON_SIDE / 2, _ICON_SIDE / 2)
        painter.scale(_ICON_SIDE / 2, _ICON_SIDE / 2)  # the icon now runs from -1 to 1
        painter.setBrush(QColor("#11141f"))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.drawPolygon(_hexagon(0.78))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        _draw_glowing(painter, _hexagon(0.78), QColor("#2fd8ff"))
        painter.setBrush(QColor("#ffd83d"))
        _draw_glowing(painter, _hexagon(0.24), QColor("#ffd83d"))
    return QIcon(pixmap)


def _draw_glowing(painter: QPainter, outline: QPolygonF, colour: QColor) -> None:
    """Draw an outline over ever narrower, faint copies of itself."""
    faint = QColor(colour)
    faint.setAlphaF(0.07)
    strokes = [(faint, 0.12 + 0.04 * step) for step in range(_GLOW_STEPS, 0, -1)]
    for stroke_colour, width in [*strokes, (colour, 0.12)]:
        pen = QPen(stroke_colour, width)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.drawPolygon(outline)


def _hexagon(radius: float) -> QPolygonF:
    angles = [math.radians(60 * corner) for corner in range(6)]
    return QPolygonF([QPointF(math.cos(angle), math.sin(angle)) * radius for angle in angles])
