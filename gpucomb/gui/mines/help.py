"""What Minesweeper's help page says."""

from itertools import product

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from gpucomb.compute.tiling import SECTOR_SIDE
from gpucomb.grid import Shape
from gpucomb.gui.dialogs import UNDO_CONTROL, Control, Figure
from gpucomb.render.mines.view import MinesView

RULES = (
    "Open every cell that has no mine. A number tells how many of a cell's neighbours are mines. "
    "A chord opens the rest of them, once that many are flagged."
)
SECTORS = (
    f"This board is divided into <b>sectors</b> of {SECTOR_SIDE} x {SECTOR_SIDE}. Once all its "
    "safe cells are open, a sector turns gold if it is clean, or is striped if a mine has exploded "
    "in it. The clean sectors are your score. N flies to the nearest place with a safe cell."
)
CONTROLS = (
    Control("Reveal, or chord on a number", "Left button", "Space or Enter"),
    Control("Mark", "Right button, Ctrl-click or Alt-click", "F"),
    Control("Chord", "Middle button, or left and right", "C"),
    Control("Move the cursor", "", "Arrow keys"),
    Control("Zoom", "Wheel or pinch; from afar, a click", "+ and -"),
    Control("Pan", "Drag, or click the minimap", "W, A, S and D"),
    Control("Fit the board; go to a cell", "", "Home; G"),
    Control("New game; the same board", "Click a cell after the end", "F2; F3"),
    Control("Retry from before the losing move", "", "R"),
    Control("Review a finished game", "", "V"),
    Control("Custom board", "", "F4"),
    Control("Best times; statistics", "", "F8; F9"),
    Control("Export the layout; play Beams", "", "Ctrl+E; Ctrl+B"),
    Control("Pause", "Minimise", "P"),
    Control("Hint; probabilities; a safe place", "", "H; O; N"),
    Control("Autoplay; step; speed", "", "F5; F6; [ and ]"),
    UNDO_CONTROL,
)

_NEIGHBOURS = {
    "hex": "On this hex grid, a cell has <b>six neighbours</b>: the one above it, the one below "
    "it, and the two that it touches on each side.",
    "square": "On this square grid, a cell has <b>eight neighbours</b>: those above, below and "
    "beside it, and the four at its corners.",
}
_PIXELS_A_BLOCK = 4
_GAP_PIXELS = 3


def neighbours_figure(view: MinesView) -> Figure:
    """A few cells as they lie in a view, with the neighbours of the middle one numbered."""
    grid = view.cells.shape.grid
    shape = Shape(grid, 3, 5)
    middle = 1, 2
    neighbours = sorted(shape.neighbours(*middle))
    polygons = {}
    whole = QRectF()
    for cell in product(range(shape.rows), range(shape.columns)):
        x, z = shape.centre(*cell)
        centre = QPointF(x * view.outline.stretch, z)
        corners = [centre + QPointF(*corner) for corner in view.outline.corners]
        polygons[cell] = QPolygonF([corner * _PIXELS_A_BLOCK for corner in corners])
        whole = whole.united(polygons[cell].boundingRect())

    image = QImage(whole.size().toSize(), QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(-whole.topLeft())
        painter.setPen(QPen(QColor("#11141f"), _GAP_PIXELS))
        for cell, polygon in polygons.items():
            if cell in neighbours:
                colour, label = "#2fd8ff", str(neighbours.index(cell) + 1)
            else:
                colour, label = "#ffd83d" if cell == middle else "#343d58", ""
            painter.setBrush(QColor(colour))
            painter.drawPolygon(polygon)
            painter.drawText(polygon.boundingRect(), Qt.AlignmentFlag.AlignCenter, label)
    return Figure(image, f"{_NEIGHBOURS[grid]} Point at a cell of the board to see its neighbours.")
