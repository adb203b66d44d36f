"""Zooming and panning, for either game: the viewport's part, and the menu's."""

import math
from abc import abstractmethod
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QNativeGestureEvent, QTouchEvent, QWheelEvent
from PySide6.QtWidgets import QMenu

from gpucomb.gui.actions import add_action
from gpucomb.gui.mines.mouse import Pixel
from gpucomb.gui.viewport import Viewport, ViewT

# Each arrow key, the letter that pans the same way, and its step down and to the right.
ARROWS = (("Left", "A", 0, -1), ("Right", "D", 0, 1), ("Up", "W", -1, 0), ("Down", "S", 1, 0))

_WHEEL_UNITS_A_NOTCH = 120
_ZOOM_A_NOTCH = 1.3
_ZOOM_STEP = 1.5
_PAN_STEP = 0.15  # of the viewport's height


class ZoomingViewport(Viewport[ViewT]):
    """A viewport whose camera follows the wheel, a trackpad's pinch and two fingers."""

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

    def event(self, event: QEvent) -> bool:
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
        """Forget what the first finger began as a mouse, now that a second has joined it."""


def add_zoom_entries(menu: QMenu, viewport: ZoomingViewport[ViewT]) -> None:
    """Add zooming in and out, and fitting the board."""
    add_action(menu, "Zoom &in", partial(viewport.zoom, _ZOOM_STEP), "+", "=", "Ctrl++", "Ctrl+=")
    add_action(menu, "Zoom &out", partial(viewport.zoom, 1 / _ZOOM_STEP), "-", "Ctrl+-")
    add_action(menu, "&Fit the board", viewport.fit, "Home", "0", "Ctrl+0")


def add_look_menu(menu: QMenu, viewport: ZoomingViewport[ViewT], *, shift_pans: bool) -> None:
    """Add panning by W, A, S and D and, with `shift_pans`, by Shift and an arrow too."""
    look_menu = menu.addMenu("&Look")
    for arrow, letter, down, right in ARROWS:
        pan = partial(viewport.pan, right * _PAN_STEP, down * _PAN_STEP)
        keys = [letter, f"Shift+{arrow}"] if shift_pans else [letter]
        add_action(look_menu, arrow, pan, *keys)


def _midpoint(first: Pixel, second: Pixel) -> Pixel:
    return (first[0] + second[0]) / 2, (first[1] + second[1]) / 2
