"""The OpenGL part of a window, for either game."""

import copy
import time
from collections.abc import Callable
from contextlib import closing
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtOpenGL import QOpenGLWindow

from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.scene import Scene
from gpucomb.render.quality import FULL
from gpucomb.render.view import View

ViewT = TypeVar("ViewT", bound=View)


class Viewport(QOpenGLWindow, Generic[ViewT]):
    """Draws a view, but only when asked or while something moves. An idle one costs nothing."""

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
        """What the viewport shows now, at full quality."""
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
        return super().event(event)

    def _follow_size(self) -> None:
        size = self.size() * self.devicePixelRatio()
        self.view.camera.resize((max(1, size.width()), max(1, size.height())))
        self._drawn_camera = self.view.camera.state

    def _pixel_at(self, position: QPointF) -> tuple[float, float]:
        """The middle of the device pixel that Qt's position names."""
        ratio = self.devicePixelRatio()
        return position.x() * ratio + 0.5, position.y() * ratio + 0.5
