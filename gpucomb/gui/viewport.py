"""The OpenGL part of a window, for either game."""

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QDropEvent
from PySide6.QtOpenGL import QOpenGLWindow

from gpucomb.render.gl.canvas import Canvas
from gpucomb.render.gl.scene import Scene
from gpucomb.render.view import View


class Viewport(QOpenGLWindow):
    """It draws only when asked, or while something moves. So an idle one costs nothing."""

    dropped = Signal(object)  # with the drop's QMimeData
    resized = Signal()

    def __init__(self, view: View, make_scene: Callable[[Canvas, Any], Scene[Any]]) -> None:
        super().__init__()
        self.setFlag(Qt.WindowType.WindowDoesNotAcceptFocus)  # keys are the main window's
        self._shown, self._make_scene = view, make_scene
        self._scene: Scene[Any] | None = None
        self._drawn = view.camera.state

    def show_view(self, view: Any) -> None:
        """For another game, or another theme."""
        self._shown = view
        if self._scene:
            self._scene.close()
            self._scene = None  # in case the next one fails
            self._scene = self._make_scene(self._canvas, view)
            self._follow_size()
        self.update()

    def close_scene(self) -> None:
        """Call this while the context lives."""
        scene, self._scene = self._scene, None
        if scene:
            scene.close()
            self._canvas.close()

    def initializeGL(self) -> None:
        self._canvas = Canvas(self.makeCurrent)
        self._scene = self._make_scene(self._canvas, self._shown)

    def resizeGL(self, *_: int) -> None:
        self.update()  # a window that shrinks gets no expose event
        self.resized.emit()

    def paintGL(self) -> None:
        if self._scene:
            self._follow_size()
            now = time.monotonic()
            self._scene.draw(now)
            if not self._shown.is_idle(now):
                self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QDropEvent):  # a drag's entry and its moves are these too
            event.acceptProposedAction()
            if event.type() == QEvent.Type.Drop:
                self.dropped.emit(event.mimeData())
            return True
        return super().event(event)

    def _follow_size(self) -> None:
        size = self.size() * self.devicePixelRatio()
        self._shown.camera.resize((max(1, size.width()), max(1, size.height())))
        self._drawn = self._shown.camera.state

    def _pixel(self, position: QPointF) -> tuple[float, float]:
        ratio = self.devicePixelRatio()
        return position.x() * ratio + 0.5, position.y() * ratio + 0.5
