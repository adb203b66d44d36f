"""Picking: finding the cell that is drawn at a pixel."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.glyphs import GLYPH_BLOCKS
from gpucomb.grid import CELL_DEPTH, CELL_WIDTH, COLUMN_PITCH, ROW_PITCH, Cell, Shape
from gpucomb.mines.visible import Visible
from gpucomb.render.camera import Camera, Vector
from gpucomb.render.mines.artwork import Outline
from gpucomb.render.styles import raised_blocks

# Where each of a glyph's blocks lies within it.
_BLOCK_Z, _BLOCK_X = np.divmod(np.arange(GLYPH_BLOCKS), CELL_WIDTH)
# A click still counts if it misses a cell by no more than the greater of these.
_TOLERANCE_BLOCKS = 1.0  # the gap between two cells
_TOLERANCE_PIXELS = 2.0


class Hit(NamedTuple):
    """A picked cell, and the point in board space at which it was hit."""

    cell: Cell
    point: Vector


def pick_flat(camera: Camera, x: float, y: float) -> Hit | None:
    """Pick the nearest cell of a flat board, unless the pixel is clearly off the board."""
    point = camera.point_at(x, y)

    def distance(cell: Cell) -> float:
        outside = abs(point - camera.shape.centre(*cell)) - (CELL_WIDTH / 2, CELL_DEPTH / 2)
        return math.hypot(*outside.clip(0))

    rows, columns = _cells_around(camera.shape, point)
    nearest = min(product(rows, columns), key=distance)
    tolerance = max(_TOLERANCE_BLOCKS, _TOLERANCE_PIXELS / camera.pixels_per_block)
    return Hit(nearest, point) if distance(nearest) <= tolerance else None


def pick_outlined(camera: Camera, outline: Outline, x: float, y: float) -> Hit | None:
    """Pick among cells that tile the plane, where a point belongs to the nearest centre."""
    point = camera.point_at(x, y)

    def offset(cell: Cell) -> Vector:
        return np.asarray((point - camera.shape.centre(*cell)) * (outline.stretch, 1))

    nearest = min(
        product(*_cells_around(camera.shape, point)), key=lambda c: math.hypot(*offset(c))
    )
    # The middle of a side of a regular polygon lies straight out from its centre.
    middles = (np.array(outline.corners) + np.roll(outline.corners, 1, axis=0)) / 2
    outside = float((middles @ offset(nearest)).max()) / (ROW_PITCH / 2) - ROW_PITCH / 2
    return Hit(nearest, point) if outside <= _TOLERANCE_PIXELS / camera.pixels_per_block else None


def pick_blocks(
    camera: Camera, source: Visible, styles: NDArray[np.void], x: float, y: float
) -> Hit | None:
    """Pick the cell of the first block on a pixel's ray, or else the nearest cell.

    A flat test is not enough up close, where a raised block can hide part of a sunken neighbour.
    """
    rows, columns = _cells_around(camera.shape, camera.point_at(x, y))
    cells = list(product(rows, columns))
    symbols = source.backend.to_host(source.symbols(rows, columns)).astype(np.uint8)
    cubes = _cube_corners(camera.shape, cells, styles[symbols.ravel()])
    eye, direction = camera.ray(x, y)
    distances = _distances_to_cubes(eye, direction, cubes).min(axis=1)  # one for each cell
    if np.isinf(distances).all():
        return pick_flat(camera, x, y)
    point = eye + direction * distances.min()
    return Hit(cells[distances.argmin()], point[::2])


def _cube_corners(shape: Shape, cells: list[Cell], styles: NDArray[np.void]) -> Vector:
    """The least (x, height, z) of every block of these cells, of shape (cells, 35, 3)."""
    cell_corners = np.array([shape.corner(*cell) for cell in cells], float)
    x = cell_corners[:, :1] + _BLOCK_X
    bottom = styles["height"][:, None] + np.where(raised_blocks(styles), 0.5, 0.0) - 0.5
    z = cell_corners[:, 1:] + _BLOCK_Z
    return np.stack((x, bottom, z), axis=-1)


def _distances_to_cubes(eye: Vector, direction: Vector, corners: Vector) -> Vector:
    """How far along a ray it enters each unit cube, or infinity if it misses.

    This is the slab test: the ray is inside a cube while it is between all three pairs of faces.
    """
    nonzero_direction = np.where(direction == 0, 1e-30, direction)
    crossings = (np.stack((corners, corners + 1)) - eye) / nonzero_direction
    enter = crossings.min(axis=0).max(axis=-1)
    leave = crossings.max(axis=0).min(axis=-1)
    return np.where(enter <= leave, enter, np.inf)


def _cells_around(shape: Shape, point: Vector) -> tuple[range, range]:
    """The rows and columns of up to 3 x 3 cells, around the one that is nearest to a point."""

    def around(position: float, size: int) -> range:
        middle = min(max(math.floor(position), 0), size - 1)
        return range(max(middle - 1, 0), min(middle + 2, size))

    x, z = point
    return around(z / ROW_PITCH, shape.rows), around(x / COLUMN_PITCH, shape.columns)
