"""The part of the window that shows Minesweeper. It takes the pointer, and moves the camera."""

import time

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QMouseEvent

from gpucomb.grid import Cell
from gpucomb.gui.mines.mouse import DRAG_THRESHOLD, Button, Click, Mouse, pressed_overlay
from gpucomb.gui.viewport import Viewport
from gpucomb.render.mines.scene import MinesScene
from gpucomb.render.mines.view import MinesView
from gpucomb.render.mines.viewpoint import can_be_read, close_up_columns, is_in_view
from gpucomb.session.mines import ClickAction
from gpucomb.solver.hints import Hint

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


class MinesViewport(Viewport[MinesView]):
    """Turns Qt's mouse events into clicks on cells, and drags of the board."""

    clicked = Signal(object)  # with a Click
    clicked_while_paused = Signal()
    hovered = Signal(float, float)  # with a pixel
    pointed = Signal(object)  # with the cell under the pointer or else the cursor, or None

    def __init__(self, view: MinesView) -> None:
        super().__init__(view, MinesScene)
        self._mouse = Mouse(view, self.clicked.emit)
        self._pressed: tuple[ClickAction, Cell] | None = None  # what view.pressed shows
        self._has_zoom_to_show = False

    def show_view(self, view: MinesView) -> None:
        pointer = self._mouse.pointer
        self._mouse = Mouse(view, self.clicked.emit)
        self._mouse.pointer = pointer
        super().show_view(view)

    def picture(self) -> NDArray[np.uint8]:
        self._forget_pointer()  # a picture shows no pointer, and so no hovered cell
        return super().picture()

    def zoom_in(self, click: Click) -> None:
        """Show the spot of a click from near enough to play."""
        self._mouse.zoom_in(click, time.monotonic())
        self._has_zoom_to_show = True
        self.view.ripples.add(click.hit.point, time.monotonic())
        self.update()

    def go_to(self, cell: Cell, only_if_needed: bool = False, ripple: bool = True) -> None:
        """Bring a cell to the middle, near enough to play."""
        view = self.view
        camera = view.camera
        x, z = camera.shape.centre(*cell)
        is_near = view.is_readable
        if not (can_be_read(view, [cell]) and (only_if_needed or camera.fits)):
            old_scale = camera.scale
            camera.centre_on(*cell, close_up_columns(view))
            camera.scale = old_scale if is_near else max(old_scale, camera.scale)
        if ripple:
            view.ripples.add(np.array((x, z)), time.monotonic())
        self.update()

    def go_to_hint(self, hint: Hint) -> None:
        """Bring a hint's cell to the middle, unless it and its clues can be read already."""
        if self.view.cursor is not None:
            self.view.cursor = hint.row, hint.column
        self.go_to((hint.row, hint.column), only_if_needed=can_be_read(self.view, hint.clues))

    def move_cursor(self, down: int, right: int) -> None:
        """Move the keyboard's cursor, or show it in the middle if it is not in view.

        On hex a row zigzags. So left undoes right, and every cell can be reached.
        """
        view = self.view
        shape = view.camera.shape
        if view.paused:
            return
        if view.cursor is None or not is_in_view(view, view.cursor):
            hit = view.pick(*self._middle)
            view.cursor = hit.cell if hit else (shape.rows // 2, shape.columns // 2)
        else:
            moved = view.cursor[0] + down, view.cursor[1] + right
            if moved in shape:
                view.cursor = moved
        self.go_to(view.cursor, only_if_needed=True, ripple=False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # A QWindow gets the second press of a double click as a press, besides the double click.
        if self.view.paused:
            self.clicked_while_paused.emit()
        elif event.button() in _BUTTONS:
            self._mouse.forget_all_but(_held_buttons(event))
            self._mouse.drag_threshold = DRAG_THRESHOLD * self.devicePixelRatio()
            pixel = self._pixel_at(event.position())
            marks = bool(event.modifiers() & _MARKING_KEYS)
            self._mouse.press(_BUTTONS[event.button()], pixel, time.monotonic(), marks)
            self._redraw_if_changed()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = self._pixel_at(event.position())
        self._mouse.forget_all_but(_held_buttons(event))
        self._mouse.move(pixel)
        self.hovered.emit(*pixel)
        self._redraw_if_changed()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() in _BUTTONS:
            self._mouse.release(_BUTTONS[event.button()], self._pixel_at(event.position()))
            self._redraw_if_changed()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._forget_pointer()
        return super().event(event)

    def paintGL(self) -> None:
        # The board may have moved under a resting pointer, or been paused.
        self._follow_size()
        self._mouse.update_hovered()
        self.pointed.emit(self.view.hovered or self.view.cursor)
        super().paintGL()
        if self._has_zoom_to_show:
            self._has_zoom_to_show = False
            self._mouse.note_zoom_shown(time.monotonic())

    def _forget_pointer(self) -> None:
        self._mouse.pointer = None
        self._redraw_if_changed()

    def _cancel_press(self) -> None:
        self._mouse.forget_all_but(set())

    def _redraw_if_changed(self) -> None:
        """Ask for a frame if other cells are now pressed or hovered, or the camera has moved."""
        click = self._mouse.pending_click
        pressed = (click.action, click.hit.cell) if click else None
        if pressed != self._pressed:
            self._pressed = pressed
            self.view.pressed = pressed_overlay(self.view.game, *pressed) if pressed else None
            self.update()
        if self._mouse.update_hovered() or self.view.camera.state != self._drawn_camera:
            self.update()


def _held_buttons(event: QMouseEvent) -> set[Button]:
    return {button for code, button in _BUTTONS.items() if event.buttons() & code}
