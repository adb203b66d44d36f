"""Which part of the board is in the picture, and where.

There are three spaces:

- Board space is in blocks from the board's top left corner, as float64. A point is (x, z), with x
  to the right and z down the rows.
- World space is the 3-D space that OpenGL draws, with y up out of the board.
- Pixels count from the picture's top left corner.

The eye never moves. Instead, the board is translated and scaled into world space:

    world = (board - focus) * scale

Only world positions, which are small, reach float32. So the far corner of any board is drawn as
exactly as the near one.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import CELL_DEPTH, COLUMN_PITCH, ROW_PITCH, Shape
from gpucomb.render.styles import CameraPose

Vector = NDArray[np.float64]
Pixel = tuple[float, float]

# The frame is the rectangle of world space that a fitted board fills. This is its size in a 16:9
# picture, which is that of the default board at scale 1.
FRAME_WIDTH = 125.0
FRAME_DEPTH = 67.0
SURFACE_HEIGHT = 0.5  # the height of a hidden cell's top, in blocks

_LARGEST_FITTING_SCALE = 2.5  # so that a tiny board is not blown up to fill the picture
_LARGEST_SCALE = FRAME_DEPTH / CELL_DEPTH  # one cell fills the frame
_ROUNDING_SLACK = 1 + 1e-9
# The distances of the clipping planes from the eye.
_NEAR = 20.0
_FAR = 200.0


class Camera:
    """Pans and zooms over a board, and converts between the three spaces.

    Attributes:
        size: The picture's width and height in pixels.
        extent: The board's width and depth in blocks.
        eye: The eye's position in world space.
        focus: The point of the board that lies at the origin of world space.
        scale: The size of one block in world space.
        stretch: How many times wider than deep the picture shows a block.
    """

    def __init__(
        self, shape: Shape, pose: CameraPose, size: tuple[int, int], stretch: float = 1
    ) -> None:
        self.shape = shape
        self.stretch = stretch
        self.size = size
        self.extent = np.array(shape.extent, float)
        self.eye = np.array((0, pose.up, pose.back))
        sine = math.sin(math.radians(pose.pitch))
        cosine = math.cos(math.radians(pose.pitch))
        self._axes = np.array([(1, 0, 0), (0, cosine, -sine), (0, sine, cosine)])  # right, up, back
        self._focus_distance = float(self._axes[2] @ self.eye)
        self._tan_half_fov = math.tan(math.radians(pose.field_of_view) / 2)
        self._cached_state: object = None  # for which `_cached_cells` was computed
        self._cached_cells = range(0), range(0)
        self.fit()

    @property
    def frame_width(self) -> float:
        """The frame's width in world space, at this picture's aspect ratio."""
        return FRAME_WIDTH * self.size[0] / self.size[1] * 9 / 16 / self.stretch

    @property
    def fitting_scale(self) -> float:
        """The scale at which the whole board just fits the frame."""
        width, depth = self.shape.extent
        return min(self.frame_width / width, FRAME_DEPTH / depth, _LARGEST_FITTING_SCALE)

    @property
    def fits(self) -> bool:
        """Whether the whole board is in the frame."""
        (width, depth), (x, z) = self.extent.tolist(), self.focus.tolist()
        # The focus is the frame's middle, so each half of the frame must reach the farther edge.
        needed = 2 * max(x, width - x) * self.scale, 2 * max(z, depth - z) * self.scale
        return bool(max(needed[0] / self.frame_width, needed[1] / FRAME_DEPTH) <= _ROUNDING_SLACK)

    @property
    def pixels_per_block(self) -> float:
        """How many pixels deep a block is drawn at the focus."""
        return self.scale * self.size[1] / (2 * self._tan_half_fov * self._focus_distance)

    @property
    def state(self) -> tuple[float, ...]:
        """A cache key for the camera: equal states give equal pictures."""
        return *self.focus.tolist(), self.scale, *self.size

    def fit(self) -> None:
        """Show the whole board, and keep it fitted through resizes until the camera is moved."""
        self.focus: Vector = self.extent / 2
        self.scale: float = self.fitting_scale
        self._keep_fitted = True

    def resize(self, size: tuple[int, int]) -> None:
        """Change the picture's size in pixels."""
        if size == self.size:
            return
        self.size = size
        if self._keep_fitted or self.scale <= self.fitting_scale:
            self.fit()

    def centre_on(self, row: int, column: int, columns: float) -> None:
        """Put a cell in the middle, with this many columns across the frame."""
        self.focus = np.array(self.shape.centre(row, column))
        self.scale = min(self.frame_width / (columns * COLUMN_PITCH - 1), _LARGEST_SCALE)
        self._keep_fitted = False

    def look_at(self, point: Vector) -> None:
        """Pan to a point in board space, or to the nearest one that is on the board."""
        self.focus = point.clip(0, self.extent)
        self._keep_fitted = False

    def drag(self, start: Pixel, end: Pixel) -> None:
        """Pan so that the point under one pixel moves to another, unless the board fits."""
        if not self.fits:
            self.look_at(self.focus + self.point_at(*start) - self.point_at(*end))

    def zoom(self, factor: float, x: float, y: float) -> None:
        """Magnify by a factor, while the point under a pixel stays there."""
        anchor = self.point_at(x, y)
        fitting_scale = self.fitting_scale
        self.scale = min(self.scale * factor, _LARGEST_SCALE)
        if self.scale <= fitting_scale * _ROUNDING_SLACK:
            self.fit()
            return
        self.look_at(self.focus + anchor - self.point_at(x, y))
        if factor < 1:
            # Below twice the fitting scale, the focus may stray less and less from the middle. So
            # the last steps out centre the board smoothly, where `fit` alone would make it jump.
            middle = self.extent / 2
            max_offset = middle * min(1, 2 * (1 - fitting_scale / self.scale))
            self.focus = self.focus.clip(middle - max_offset, middle + max_offset)

    def to_world(self, x: float, height: float, z: float) -> tuple[float, float, float]:
        """Convert a point of the board, at a height in blocks, to world space."""
        focus_x, focus_z = self.focus.tolist()
        return (x - focus_x) * self.scale, height * self.scale, (z - focus_z) * self.scale

    def ray(self, x: float, y: float) -> tuple[Vector, Vector]:
        """Return the eye and the direction from it through a pixel, as (x, height, z) in blocks."""
        width, height = self.size
        rightward = (2 * x - width) / height * self._tan_half_fov / self.stretch
        # Clamped, since a drag far outside the window must not look over the horizon.
        upward = min(max(1 - 2 * y / height, -2), 2) * self._tan_half_fov
        direction = np.array((rightward, upward, -1)) @ self._axes
        eye = self.eye / self.scale + (self.focus[0], 0, self.focus[1])
        return eye, direction

    def point_at(self, x: float, y: float) -> Vector:
        """Return the point of the board's surface that is under a pixel."""
        eye, direction = self.ray(x, y)
        point: Vector = eye + direction * (SURFACE_HEIGHT - eye[1]) / direction[1]
        return point[::2]  # x and z

    def pixel_of(self, world: tuple[float, float, float]) -> Pixel:
        """Project a point in world space to its pixel."""
        width, height = self.size
        right, up, back = (self._axes @ (world - self.eye)).tolist()
        pixels_per_unit = height / (2 * self._tan_half_fov * -back)
        return width / 2 + right * self.stretch * pixels_per_unit, height / 2 - up * pixels_per_unit

    def bounds(self) -> tuple[Vector, Vector]:
        """Return the least and the greatest board position in the picture."""
        width, height = self.size
        corners = np.array([self.point_at(x, y) for x in (0, width) for y in (0, height)])
        return corners.min(axis=0), corners.max(axis=0)

    def cells_in_view(self) -> tuple[range, range]:
        """Return the rows and columns in the picture, with a margin for tall blocks."""
        if self._cached_state != self.state:  # one frame asks many times
            self._cached_cells = self._find_cells_in_view()
            self._cached_state = self.state
        return self._cached_cells

    def matrix(self) -> NDArray[np.float32]:
        """Return the view-projection matrix, from world to clip space, transposed for OpenGL."""
        view = np.eye(4)
        view[:3, :3] = self._axes
        view[:3, 3] = -self._axes @ self.eye

        width, height = self.size
        projection = np.zeros((4, 4))
        projection[0, 0] = self.stretch * height / width / self._tan_half_fov
        projection[1, 1] = 1 / self._tan_half_fov
        projection[2, 2] = (_FAR + _NEAR) / (_NEAR - _FAR)
        projection[2, 3] = 2 * _FAR * _NEAR / (_NEAR - _FAR)
        projection[3, 2] = -1
        return np.ascontiguousarray((projection @ view).T, np.float32)

    def _find_cells_in_view(self) -> tuple[range, range]:
        pitch = COLUMN_PITCH, ROW_PITCH
        limit = np.array((self.shape.columns, self.shape.rows))
        least, greatest = self.bounds()
        left, top = (least // pitch - 1).clip(0, limit - 1).astype(int).tolist()
        right, bottom = (greatest // pitch + 2).clip(1, limit).astype(int).tolist()
        return range(top, bottom), range(left, right)
