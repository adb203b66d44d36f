"""A flight of the camera to a place where a cell is in view, but not given away."""

import math

import numpy as np

from gpucomb.grid import ROW_PITCH, Cell
from gpucomb.render.camera import FRAME_DEPTH, Camera, Vector

# A board that would fit at the flight's end is magnified this much, to single something out.
_LEAST_MAGNIFICATION = 1.6
# How far the cell lies from the middle, as fractions of the frame. The most, across and down,
# keeps it and its clues clear of the minimap and the counter.
_LEAST_OFFSET = 0.14
_MOST_OFFSET = 0.27, 0.18
_OFFSETS_TRIED = 64

_SHORTEST_SECONDS = 0.4
_LONGEST_SECONDS = 1.5
_SECONDS_A_UNIT = 0.25  # of the path's length


class Flight:
    """The way from where a camera is to a cell's surroundings.

    A long flight zooms out on the way, so that the player sees where it leads. The path is that of
    van Wijk and Nuij, "Smooth and efficient zooming and panning" (2003), with their rho² = 2.
    """

    def __init__(self, camera: Camera, cell: Cell, scale: float) -> None:
        self._camera = camera
        self._start = camera.focus.copy()
        self._end_scale = max(scale, _LEAST_MAGNIFICATION * camera.fitting_scale)
        self._end = _focus_beside(camera, cell, self._end_scale)

        # A span is how much of the board the frame's depth takes in, in blocks.
        self._start_span = FRAME_DEPTH / camera.scale
        end_span = FRAME_DEPTH / self._end_scale
        # The formulas divide by the distance, and a flight may be nothing but a zoom.
        self._distance = max(math.dist(self._start, self._end), 1e-3 * end_span)
        growth = end_span**2 - self._start_span**2
        stride = 2 * self._distance
        self._start_angle = -math.asinh((growth + stride**2) / (2 * self._start_span * stride))
        end_angle = -math.asinh((growth - stride**2) / (2 * end_span * stride))
        self._length = end_angle - self._start_angle
        self.seconds = min(_SHORTEST_SECONDS + _SECONDS_A_UNIT * self._length, _LONGEST_SECONDS)

    def move_camera(self, fraction: float) -> None:
        """Put the camera where it is after this fraction of the time. From 1 on, it has arrived."""
        camera = self._camera
        if fraction >= 1:
            camera.look_at(self._end)
            camera.scale = self._end_scale
            return
        eased = fraction**2 * (3 - 2 * fraction)
        turned = eased * self._length
        angle = self._start_angle + turned
        travelled = self._start_span / 2 * math.sinh(turned) / math.cosh(angle)
        span = self._start_span * math.cosh(self._start_angle) / math.cosh(angle)
        camera.look_at(self._start + (self._end - self._start) * travelled / self._distance)
        camera.scale = max(FRAME_DEPTH / span, camera.fitting_scale)


def _focus_beside(camera: Camera, cell: Cell, scale: float) -> Vector:
    """A point of the board from which a cell is in view, and off the middle in some direction."""
    centre = np.array(camera.shape.centre(*cell))
    frame = np.array((camera.frame_width, FRAME_DEPTH)) / scale
    # The cell is the seed, so that asking again does not narrow it down.
    offsets = np.random.default_rng(cell).uniform(-1, 1, (_OFFSETS_TRIED, 2)) * _MOST_OFFSET
    # The focus stays on the board, which near an edge may bring it back to the cell.
    points = (centre + offsets * frame).clip(0, camera.extent)
    least = np.maximum(_LEAST_OFFSET * frame, ROW_PITCH)  # close up, a cell is larger than that
    distances = np.hypot(*((points - centre) / least).T)
    # The first that is far enough or, if none is, the farthest.
    point: Vector = points[np.minimum(distances, 1).argmax()]
    return point
