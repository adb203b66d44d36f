"""The part of the window that shows Beams, and takes the pointer."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent

from gpucomb.compute.protocols import Backend
from gpucomb.gui.viewport import Viewport
from gpucomb.render.beams.scene import BeamsScene
from gpucomb.render.beams.view import BeamsView
from gpucomb.render.camera import Pixel

_PANNING_BUTTONS = Qt.MouseButton.MiddleButton | Qt.MouseButton.RightButton


class BeamsViewport(Viewport[BeamsView]):
    """Reports the left button's drags, and pans with those of the other buttons.

    Whether the left button holds a beam depends on moves that may still be queued. So it is the
    window that decides whether its drag stretches or pans.
    """

    pressed = Signal(object)  # with a row and a column, and their fractions
    dragged = Signal(object, object, object)  # with such a point, the last pixel and this one
    released = Signal()

    def __init__(self, view: BeamsView, backend: Backend) -> None:
        super().__init__(view, partial(BeamsScene, backend=backend))
        self._last_pixel: Pixel | None = None  # of the drag that is under way

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_pixel = self._pixel_at(event.position())
        if event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(self.view.position_at(*self._last_pixel))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        start = self._last_pixel
        if start is None:
            return
        end = self._last_pixel = self._pixel_at(event.position())
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(self.view.position_at(*end), start, end)
        elif event.buttons() & _PANNING_BUTTONS:
            self.view.camera.drag(start, end)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.released.emit()

    def _cancel_press(self) -> None:
        if self._last_pixel is not None:
            self._last_pixel = None
            self.released.emit()
