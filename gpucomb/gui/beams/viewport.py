"""The part of the window that shows Beams, and takes the pointer."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from gpucomb.compute.protocols import Backend
from gpucomb.gui.viewport import Viewport
from gpucomb.render.beams.scene import BeamsScene
from gpucomb.render.beams.view import BeamsView


class BeamsViewport(Viewport[BeamsView]):
    """Reports the left button's drags, as rows and columns with their fractions."""

    pressed = Signal(float, float)
    dragged = Signal(float, float)
    released = Signal()

    def __init__(self, view: BeamsView, backend: Backend) -> None:
        super().__init__(view, partial(BeamsScene, backend=backend))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(*self._point_under(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(*self._point_under(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.released.emit()

    def _point_under(self, event: QMouseEvent) -> list[float]:
        return list(self.view.position_at(*self._pixel_at(event.position())).tolist())
