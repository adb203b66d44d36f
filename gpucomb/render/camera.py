"""Which part of the board is in the picture, and where.

The eye never moves. It looks at a stage, and the board is slid and scaled onto that:

    stage = (board - focus) * scale

Board positions are float64 blocks from the board's top left corner. Only stage positions, which
are small, reach float32. So the far corner of any board is drawn as exactly as the near one.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import CELL_DEPTH, COLUMN_PITCH, ROW_PITCH, Shape
from gpucomb.render.themes import CameraPose

Vector = NDArray[np.float64]

# The part of the stage that a fitted board fills at 16:9: that of the default board at scale 1.
FRAME_WIDTH, FRAME_DEPTH = 125.0, 67.0
SURFACE = 0.5  # the height of a hidden cell's top

_LARGEST_FIT = 2.5
_ONE_CELL = FRAME_DEPTH / CELL_DEPTH
_NEAR, _FAR = 20.0, 200.0


class Camera:
    """Pixels count from the picture's top left corner."""

    def __init__(self, shape: Shape, lens: CameraPose, size: tuple[int, int]) -> None:
        self.shape, self.size = shape, size
        self.extent = np.array(shape.extent, float)
        self.eye = np.array((0, lens.up, lens.back))
        sine, cosine = math.sin(math.radians(lens.pitch)), math.cos(math.radians(lens.pitch))
        self._axes = np.array([(1, 0, 0), (0, cosine, -sine), (0, sine, cosine)])  # right, up, back
        self._slope = math.tan(math.radians(lens.field_of_view) / 2)
        self._seen_from: object = None
        self.fit()

    @property
    def frame_width(self) -> float:
        return FRAME_WIDTH * self.size[0] / self.size[1] * 9 / 16

    @property
    def fitting_scale(self) -> float:
        width, depth = self.shape.extent
        return min(self.frame_width / width, FRAME_DEPTH / depth, _LARGEST_FIT)

    @property
    def fits(self) -> bool:
        """Whether the whole board is in the frame."""
        reach = (self.extent / 2 + abs(self.focus - self.extent / 2)) * self.scale
        return bool((2 * reach <= np.array((self.frame_width, FRAME_DEPTH)) * (1 + 1e-9)).all())

    @property
    def pixels_per_block(self) -> float:
        """At the middle of the stage."""
        return self.scale * self.size[1] / (2 * self._slope * float(self._axes[2] @ self.eye))

    @property
    def state(self) -> tuple[float, ...]:
        """Equal states give equal pictures."""
        return *self.focus.tolist(), self.scale, *self.size

    def fit(self) -> None:
        self.focus: Vector = self.extent / 2
        self.scale: float = self.fitting_scale
        self._keep_fitted = True

    def resize(self, size: tuple[int, int]) -> None:
        changed, self.size = size != self.size, size
        if changed and (self._keep_fitted or self.scale <= self.fitting_scale):
            self.fit()

    def frame(self, row: int, column: int, columns: float) -> None:
        """Put a cell in the middle, with this many columns across the frame."""
        self.focus = np.array(self.shape.centre(row, column))
        self.scale = min(self.frame_width / (columns * COLUMN_PITCH - 1), _ONE_CELL)
        self._keep_fitted = False

    def look_at(self, point: Vector) -> None:
        self.focus = point.clip(0, self.extent)
        self._keep_fitted = False

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        """Slide the point under one pixel to another."""
        if not self.fits:
            self.look_at(self.focus + self.point_at(*start) - self.point_at(*end))

    def zoom(self, factor: float, x: float, y: float) -> None:
        """Magnify about a pixel."""
        held, before, least = self.point_at(x, y), self.scale, self.fitting_scale
        self.scale = min(before * factor, _ONE_CELL)
        if self.scale <= least * (1 + 1e-9):
            self.fit()
            return
        self.look_at(self.focus + held - self.point_at(x, y))
        if factor < 1:  # the last steps out bring the board back to the middle
            slack = self.extent / 2 * min(1, 2 * (1 - least / self.scale))
            self.focus = self.focus.clip(self.extent / 2 - slack, self.extent / 2 + slack)

    def to_world(self, x: float, height: float, z: float) -> tuple[float, float, float]:
        across, down = (np.array((x, z)) - self.focus).tolist()
        return across * self.scale, height * self.scale, down * self.scale

    def ray(self, x: float, y: float) -> tuple[Vector, Vector]:
        """The eye on the board's scale, and the direction from it through a pixel."""
        width, height = self.size
        # A drag far outside the window must not look over the horizon.
        upward = min(max(1 - 2 * y / height, -2), 2) * self._slope
        direction = np.array(((2 * x - width) / height * self._slope, upward, -1)) @ self._axes
        return self.eye / self.scale + (self.focus[0], 0, self.focus[1]), direction

    def point_at(self, x: float, y: float) -> Vector:
        """The point of the board's surface that is under a pixel."""
        eye, direction = self.ray(x, y)
        point: Vector = eye + direction * (SURFACE - eye[1]) / direction[1]
        return point[::2]

    def pixel_of(self, stage: tuple[float, float, float]) -> tuple[float, float]:
        right, up, back = (self._axes @ (stage - self.eye)).tolist()
        per_unit = self.size[1] / (2 * self._slope * -back)
        return self.size[0] / 2 + right * per_unit, self.size[1] / 2 - up * per_unit

    def bounds(self) -> tuple[Vector, Vector]:
        """The least and the greatest board position in the picture."""
        corners = np.array(
            [self.point_at(x, y) for x in (0, self.size[0]) for y in (0, self.size[1])]
        )
        return corners.min(axis=0), corners.max(axis=0)

    def cells_in_view(self) -> tuple[range, range]:
        """The rows and columns in the picture, and a margin for blocks that lean into it."""
        if self._seen_from != self.state:  # a frame asks many times
            self._seen_from, self._seen = self.state, self._find_cells_in_view()
        return self._seen

    def _find_cells_in_view(self) -> tuple[range, range]:
        pitch, limit = (COLUMN_PITCH, ROW_PITCH), np.array((self.shape.columns, self.shape.rows))
        least, greatest = self.bounds()
        left, top = (least // pitch - 1).clip(0, limit - 1).astype(int).tolist()
        right, bottom = (greatest // pitch + 2).clip(1, limit).astype(int).tolist()
        return range(top, bottom), range(left, right)

    def matrix(self) -> NDArray[np.float32]:
        """From the stage to OpenGL's clip space, laid out as a uniform wants it."""
        view = np.eye(4)
        view[:3, :3], view[:3, 3] = self._axes, -self._axes @ self.eye
        lens = np.diag((self.size[1] / self.size[0] / self._slope, 1 / self._slope, 0, 0))
        lens[2, 2:] = (_FAR + _NEAR) / (_NEAR - _FAR), 2 * _FAR * _NEAR / (_NEAR - _FAR)
        lens[3, 2] = -1
        return np.ascontiguousarray((lens @ view).T, np.float32)
