"""The part of the window that shows the board: it takes the pointer, and moves the camera."""

import copy
import math
import time
from collections.abc import Callable
from contextlib import closing

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QTouchEvent, QWheelEvent

from gpucomb.grid import Cell
from gpucomb.gui.viewport import Viewport
from gpucomb.render.camera import SURFACE
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import Detail, MinesView
from gpucomb.render.quality import FULL
from gpucomb.session.mouse import Button, Click, Mouse, Pixel
from gpucomb.session.overlays import pressed_by

_BUTTONS = {
    Qt.MouseButton.LeftButton: Button.LEFT,
    Qt.MouseButton.MiddleButton: Button.MIDDLE,
    Qt.MouseButton.RightButton: Button.RIGHT,
}
# On macOS, Qt calls the Control key Meta.
_MARKING_KEYS = (
    Qt.KeyboardModifier.ControlModifier
    | Qt.KeyboardModifier.AltModifier
    | Qt.KeyboardModifier.MetaModifier
)
_ZOOM_PER_NOTCH, _NOTCH = 1.3, 120
_SLACK = 8
_CLOSE_UP_COLUMNS = 25


class MinesViewport(Viewport):
    hovered = Signal(float, float)
    woken = Signal()  # by a click while paused

    def __init__(self, view: MinesView, on_click: Callable[[Click], None]) -> None:
        super().__init__(view, MinesScene)
        self.view = view
        self._mouse, self._on_click = Mouse(view, on_click), on_click
        self._aim: object = None

    def show_view(self, view: MinesView) -> None:
        self.view, self._mouse = view, Mouse(view, self._on_click)
        super().show_view(view)

    def picture(self, now: float) -> NDArray[np.uint8]:
        """What the window shows, at full quality."""
        view = copy.copy(self.view)
        view.quality = FULL
        with closing(MinesScene(self._canvas, view)) as scene:
            return scene.picture(now)

    def zoom(self, factor: float, about: Pixel | None = None) -> None:
        width, height = self.view.camera.size
        self.view.camera.zoom(factor, *(about or (width / 2, height / 2)))
        self.update()

    def pan(self, right: float, down: float) -> None:
        """Look further right and down, by shares of the window's height."""
        width, height = self.view.camera.size
        middle = width / 2, height / 2
        self.view.camera.drag((middle[0] + right * height, middle[1] + down * height), middle)
        self.update()

    def go_to(self, cell: Cell, only_if_needed: bool = False, ripple: bool = True) -> None:
        """Bring a cell to the middle, near enough to play."""
        camera, near = self.view.camera, self.view.detail is Detail.BLOCKS
        centre, scale = np.array(camera.shape.centre(*cell)), camera.scale
        seen = self.view.pick(*camera.pixel_of(camera.to_world(centre[0], SURFACE, centre[1])))
        if not (near and seen and (only_if_needed or camera.fits)):
            camera.frame(*cell, _CLOSE_UP_COLUMNS)
            camera.scale = scale if near else max(scale, camera.scale)
        if ripple:
            self.view.ripples.add(centre, time.monotonic())
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # A QWindow gets the second press of a double click as a press, besides the double click.
        if self.view.paused:
            self.woken.emit()
        elif button := _BUTTONS.get(event.button()):
            self._mouse.forget_all_but(_held(event))
            self._mouse.slack = _SLACK * self.devicePixelRatio()
            marks = bool(event.modifiers() & _MARKING_KEYS)
            self._mouse.press(button, self._pixel(event.position()), time.monotonic(), marks)
            self._redraw_if_moved()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse.forget_all_but(_held(event))
        self._mouse.move(self._pixel(event.position()))
        self.hovered.emit(*self._pixel(event.position()))
        self._redraw_if_moved()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if button := _BUTTONS.get(event.button()):
            self._mouse.release(button, self._pixel(event.position()))
            self._redraw_if_moved()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if notches := event.angleDelta().y() / _NOTCH:
            self.zoom(_ZOOM_PER_NOTCH**notches, self._pixel(event.position()))

    def touchEvent(self, event: QTouchEvent) -> None:
        if len(points := event.points()) != 2:
            event.ignore()  # Qt makes a mouse of one finger
            return
        self._mouse.forget_all_but(set())
        before = [self._pixel(point.lastPosition()) for point in points]
        after = [self._pixel(point.position()) for point in points]
        self.view.camera.drag(_midpoint(*before), _midpoint(*after))
        self.zoom(max(math.dist(*after), 1) / max(math.dist(*before), 1), _midpoint(*after))

    def event(self, event: QEvent) -> bool:
        pinch = Qt.NativeGestureType.ZoomNativeGesture
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == pinch:
            self.zoom(max(1 + event.value(), 0.1), self._pixel(event.position()))
            return True
        return super().event(event)

    def _redraw_if_moved(self) -> None:
        aim = self._mouse.aim
        if (wanted := aim and (aim[0], aim[1].cell)) != self._aim:
            self._aim, self.view.pressed = wanted, wanted and pressed_by(self.view.game, *wanted)
            self.update()
        if self._scene and self.view.camera.state != self._drawn:
            self.update()


def _held(event: QMouseEvent) -> set[Button]:
    return {button for code, button in _BUTTONS.items() if event.buttons() & code}


def _midpoint(first: Pixel, second: Pixel) -> Pixel:
    return (first[0] + second[0]) / 2, (first[1] + second[1]) / 2
