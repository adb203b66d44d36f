"""From a pixel to the cell that is drawn there."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.glyphs import GLYPH_BLOCKS
from gpucomb.grid import CELL_DEPTH, CELL_WIDTH, COLUMN_PITCH, ROW_PITCH, Cell, Shape
from gpucomb.mines.game import Game
from gpucomb.render.camera import Camera, Vector
from gpucomb.render.themes import raised_blocks

_BLOCK_Z, _BLOCK_X = np.divmod(np.arange(GLYPH_BLOCKS), CELL_WIDTH)
_GAP = 1.0
_FORGIVEN_PIXELS = 2.0


class Hit(NamedTuple):
    cell: Cell
    point: Vector


def pick_flat(camera: Camera, x: float, y: float) -> Hit | None:
    """The nearest cell of a flat board, unless the pixel is clearly off the board."""
    point = camera.point_at(x, y)

    def distance(cell: Cell) -> float:
        outside = abs(point - camera.shape.centre(*cell)) - (CELL_WIDTH / 2, CELL_DEPTH / 2)
        return math.hypot(*outside.clip(0))

    cell = min(product(*_cells_around(camera.shape, point)), key=distance)
    reach = max(_GAP, _FORGIVEN_PIXELS / camera.pixels_per_block)
    return Hit(cell, point) if distance(cell) <= reach else None


def pick_blocks(
    camera: Camera, game: Game, styles: NDArray[np.void], x: float, y: float
) -> Hit | None:
    """The cell of the first block on a pixel's ray: a raised one can hide its sunken neighbour."""
    rows, columns = _cells_around(camera.shape, camera.point_at(x, y))
    cells = list(product(rows, columns))
    shown = game.symbols(slice(rows.start, rows.stop), slice(columns.start, columns.stop))
    style = styles[shown.ravel()]
    corners = np.array([camera.shape.corner(*cell) for cell in cells], float)
    bottoms = style["height"][:, None] + 0.5 * raised_blocks(style) - 0.5
    least = np.stack((corners[:, :1] + _BLOCK_X, bottoms, corners[:, 1:] + _BLOCK_Z), axis=-1)

    eye, direction = camera.ray(x, y)
    crossings = (np.stack((least, least + 1)) - eye) / np.where(direction == 0, 1e-30, direction)
    enter, leave = crossings.min(axis=0).max(axis=-1), crossings.max(axis=0).min(axis=-1)
    depth = np.where(enter <= leave, enter, np.inf).min(axis=1)
    if np.isinf(depth).all():
        return pick_flat(camera, x, y)
    return Hit(cells[depth.argmin()], (eye + direction * depth.min())[::2])


def _cells_around(shape: Shape, point: Vector) -> tuple[range, range]:
    def around(position: float, size: int) -> range:
        middle = min(max(math.floor(position), 0), size - 1)
        return range(max(middle - 1, 0), min(middle + 2, size))

    return around(point[1] / ROW_PITCH, shape.rows), around(point[0] / COLUMN_PITCH, shape.columns)
