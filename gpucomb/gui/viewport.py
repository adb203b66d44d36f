"""The OpenGL part of a window, for either game."""

import copy
import math
import time
from abc import abstractmethod
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QDropEvent, QNativeGestureEvent, QTouchEvent, QWheelEvent
from PySide6.QtOpenGL import QOpenGLWindow
from PySide6.QtWidgets import QMenu

from gpucomb.gui.actions import add_action
from gpucomb.render.camera import Pixel
from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.scene import Scene
from gpucomb.render.quality import FULL
from gpucomb.render.view import View

ViewT = TypeVar("ViewT", bound=View)

# Each arrow key, the letter that pans the same way, and its step down and to the right.
ARROWS = (("Left", "A", 0, -1), ("Right", "D", 0, 1), ("Up", "W", -1, 0), ("Down", "S", 1, 0))

_WHEEL_UNITS_A_NOTCH = 120
_ZOOM_A_NOTCH = 1.3
_ZOOM_STEP = 1.5
_PAN_STEP = 0.15  # of the viewport's height


class Viewport(QOpenGLWindow, Generic[ViewT]):
    """Draws a view, and zooms it by the wheel, a trackpad's pinch or two fingers.

    It draws only when asked or while something moves, so an idle viewport costs nothing.
    """

    dropped = Signal(object)  # with the drop's QMimeData
    resized = Signal()

    def __init__(self, view: ViewT, make_scene: Callable[[Canvas, ViewT], Scene[ViewT]]) -> None:
        super().__init__()
        self.setFlag(Qt.WindowType.WindowDoesNotAcceptFocus)  # keys are the main window's
        self.view = view
        self._make_scene = make_scene
        self._scene: Scene[ViewT] | None = None  # until Qt has made the context
        self._drawn_camera = view.camera.state

    def show_view(self, view: ViewT) -> None:
        """Draw another view from now on: of another game, or in another theme."""
        self.view = view
        if self._scene:
            self._scene.close()
            self._scene = None  # in case the next one fails
            self._scene = self._make_scene(self._canvas, view)
            self._follow_size()
        self.update()

    def picture(self) -> NDArray[np.uint8]:
        """Return what the viewport shows now as RGB, drawn at full quality."""
        view = copy.copy(self.view)
        view.quality = FULL
        with closing(self._make_scene(self._canvas, view)) as scene:
            return scene.picture(time.monotonic())

    def close_scene(self) -> None:
        """Free what OpenGL and CUDA hold. This must be called while the context lives."""
        scene = self._scene
        self._scene = None
        if scene:
            scene.close()
            self._canvas.close()

    def add_entries(self, menu: QMenu, shift_pans: bool) -> None:
        """Add zooming and panning to a menu. With `shift_pans`, Shift and an arrow key pan too."""
        add_action(menu, "Zoom &in", partial(self.zoom, _ZOOM_STEP), "+", "=", "Ctrl++", "Ctrl+=")
        add_action(menu, "Zoom &out", partial(self.zoom, 1 / _ZOOM_STEP), "-", "Ctrl+-")
        add_action(menu, "&Fit the board", self.fit, "Home", "0", "Ctrl+0")
        look_menu = menu.addMenu("&Look")
        for arrow, letter, down, right in ARROWS:
            pan = partial(self.pan, right * _PAN_STEP, down * _PAN_STEP)
            keys = [letter, f"Shift+{arrow}"] if shift_pans else [letter]
            add_action(look_menu, arrow, pan, *keys)

    def zoom(self, factor: float, about: Pixel | None = None) -> None:
        """Magnify about a pixel, or about the middle."""
        self.view.camera.zoom(factor, *(about or self._middle))
        self.update()

    def pan(self, right: float, down: float) -> None:
        """Look further right and down, by fractions of the viewport's height."""
        x, y = self._middle
        height = self.view.camera.size[1]
        self.view.camera.drag((x + right * height, y + down * height), (x, y))
        self.update()

    def fit(self) -> None:
        """Show the whole board."""
        self.view.camera.fit()
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        notches = event.angleDelta().y() / _WHEEL_UNITS_A_NOTCH
        if notches:
            self.zoom(_ZOOM_A_NOTCH**notches, self._pixel_at(event.position()))

    def touchEvent(self, event: QTouchEvent) -> None:
        fingers = event.points()
        if len(fingers) != 2:
            event.ignore()  # Qt makes a mouse of one finger
            return
        self._cancel_press()
        before = [self._pixel_at(finger.lastPosition()) for finger in fingers]
        after = [self._pixel_at(finger.position()) for finger in fingers]
        self.view.camera.drag(_midpoint(*before), _midpoint(*after))
        self.zoom(max(math.dist(*after), 1) / max(math.dist(*before), 1), _midpoint(*after))

    def initializeGL(self) -> None:
        self._canvas = Canvas(self.makeCurrent, self.doneCurrent)
        self._scene = self._make_scene(self._canvas, self.view)

    def resizeGL(self, *_: int) -> None:
        self.update()  # a window that shrinks gets no expose event
        self.resized.emit()

    def paintGL(self) -> None:
        if self._scene:
            self._follow_size()
            now = time.monotonic()
            self._scene.draw(now)
            if not self.view.is_idle(now):
                self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QDropEvent):  # a drag's entry and its moves are of this class too
            event.acceptProposedAction()
            if event.type() == QEvent.Type.Drop:
                self.dropped.emit(event.mimeData())
            return True
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(max(1 + event.value(), 0.1), self._pixel_at(event.position()))
            return True
        return super().event(event)

    @property
    def _middle(self) -> Pixel:
        width, height = self.view.camera.size
        return width / 2, height / 2

    @abstractmethod
    def _cancel_press(self) -> None:
        """Cancel the mouse press that one finger began, because a second finger has joined it."""

    def _follow_size(self) -> None:
        size = self.size() * self.devicePixelRatio()
        self.view.camera.resize((max(1, size.width()), max(1, size.height())))
        self._drawn_camera = self.view.camera.state

    def _pixel_at(self, position: QPointF) -> Pixel:
        """The middle of the device pixel that Qt's position names."""
        ratio = self.devicePixelRatio()
        return position.x() * ratio + 0.5, position.y() * ratio + 0.5


def _midpoint(first: Pixel, second: Pixel) -> Pixel:
    return (first[0] + second[0]) / 2, (first[1] + second[1]) / 2
