"""What Minesweeper's help page says."""

from itertools import product

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from gpucomb.grid import CELL_DEPTH, CELL_WIDTH, Shape
from gpucomb.gui.dialogs import UNDO_CONTROL, Control, Figure

RULES = (
    "Open every cell that has no mine. A number tells how many of a cell's neighbours are mines. "
    "A chord opens the rest of them, once that many are flagged."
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
    Control("Custom board; games in progress", "", "F4; Ctrl+L"),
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


def neighbours_figure(grid: str) -> Figure:
    """A few cells as they lie on the board, with the neighbours of the middle one numbered."""
    shape = Shape(grid, 3, 5)
    middle = 1, 2
    neighbours = sorted(shape.neighbours(*middle))
    width, depth = (_PIXELS_A_BLOCK * side for side in shape.extent)
    image = QImage(width, depth, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setPen(QColor("#11141f"))
        for cell in product(range(shape.rows), range(shape.columns)):
            blocks = *shape.corner(*cell), CELL_WIDTH, CELL_DEPTH
            box = QRect(*(_PIXELS_A_BLOCK * length for length in blocks))
            if cell in neighbours:
                painter.fillRect(box, QColor("#2fd8ff"))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(neighbours.index(cell) + 1))
            else:
                painter.fillRect(box, QColor("#ffd83d" if cell == middle else "#343d58"))
    return Figure(image, f"{_NEIGHBOURS[grid]} Point at a cell of the board to see its neighbours.")
