"""Animating a flight of the camera."""

import time

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QGuiApplication

from gpucomb.grid import COLUMN_PITCH, Cell
from gpucomb.gui.mines.viewport import MinesViewport
from gpucomb.render.flight import Flight
from gpucomb.render.mines.viewpoint import close_up_columns

_FRAME_MILLISECONDS = 16


class FlightController(QObject):
    """Flies a viewport's camera, until it arrives or the player takes over."""

    def __init__(self, parent: QObject, viewport: MinesViewport) -> None:
        super().__init__(parent)
        self._viewport = viewport
        self._flight: Flight | None = None
        self._began = 0.0
        self._left_at: object = None  # where the last step put the camera
        self._timer = QTimer(self, interval=_FRAME_MILLISECONDS)
        self._timer.timeout.connect(self._step)

    @property
    def is_flying(self) -> bool:
        """Whether a flight is under way."""
        return self._flight is not None

    def fly_near(self, cell: Cell) -> None:
        """Bring a cell into view, off the middle. With reduced motion, that takes no time."""
        view = self._viewport.view
        camera = view.camera
        close_up = camera.frame_width / (close_up_columns(view) * COLUMN_PITCH)
        # The player's zoom is kept, if it is near enough to play.
        self._flight = Flight(camera, cell, camera.scale if view.is_readable else close_up)
        self._began = time.monotonic()
        self._left_at = self._place()
        self._timer.start()
        if view.ripples.disabled:
            self.finish()

    def finish(self) -> None:
        """Arrive at once, if a flight is under way and the player has not taken over."""
        if self._flight is not None and self._place() == self._left_at:
            self._flight.move_camera(1)
            self._viewport.update()
        self._stop()

    def _step(self) -> None:
        # The board must hold still under a click, and a pan or a zoom is not to be fought.
        if self._flight is None or a_button_is_down() or self._place() != self._left_at:
            self._stop()
            return
        fraction = (time.monotonic() - self._began) / self._flight.seconds
        self._flight.move_camera(fraction)
        self._left_at = self._place()
        self._viewport.update()
        if fraction >= 1:
            self._stop()

    def _stop(self) -> None:
        self._timer.stop()
        self._flight = None

    def _place(self) -> object:
        """Which camera the viewport has, and where it is. A resize changes neither."""
        camera = self._viewport.view.camera
        return camera, camera.focus.tolist(), camera.scale


def a_button_is_down() -> bool:
    """Whether a click or a drag is being made."""
    return QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
