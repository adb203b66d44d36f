"""Neighbours and their counts. Counts are never stored: they are read off the planes."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import EVEN, LAST_BIT, ODD, ONE, Planes, Words
from gpucomb.compute.cpu.flooding.tile_stack import TileStack
from gpucomb.grid import Cell, padded_sums


def count_mines(board: Planes, rows: range, columns: range) -> NDArray[np.uint8]:
    """Count the neighbouring mines of each cell in a range."""
    return count_neighbours(board, partial(board.read, board.mine), rows, columns)


def count_neighbours(
    board: Planes, read: Callable[[range, range], NDArray[np.uint8]], rows: range, columns: range
) -> NDArray[np.uint8]:
    """For each cell in a range, count the neighbours for which `read(rows, columns)` gives 1."""
    if rows.step == 1 and columns.step == 1:  # adjacent cells share neighbours, so one read serves
        padded = read(_widened(rows), _widened(columns))
        return padded_sums(board.shape.grid, padded, first_column=columns.start)

    def near(down: int, side: int) -> NDArray[np.uint8]:
        return read(_moved(rows, down), _moved(columns, side))

    above = near(-1, -1) + near(-1, 1)
    below = near(1, -1) + near(1, 1)
    if board.shape.grid == "hex":  # odd columns touch the diagonals above, and even ones below
        odd = (np.arange(columns.start, columns.stop, columns.step) & 1).astype(np.uint8)
        above *= odd
        below *= 1 - odd
    return above + below + near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1)


def is_accounted_for(board: Planes, cell: Cell) -> bool:
    """Tell whether a cell is an open number that equals the flags and exploded mines around it."""
    is_open = board.is_set(board.flag, cell) and board.is_set(board.unsure, cell)
    if not is_open or board.is_set(board.mine, cell):
        return False
    unaccounted = 0
    for near in board.shape.neighbours(*cell):
        is_mine = board.is_set(board.mine, near)
        if is_mine:
            unaccounted += 1
        # With the flag bit set, a cell is flagged or open; an open one counts if it is a mine.
        if board.is_set(board.flag, near) and (is_mine or not board.is_set(board.unsure, near)):
            unaccounted -= 1
    return unaccounted == 0


def sideways(board: Planes, cells: Words) -> Words:
    """For each row, find the columns with a set cell that touches it in the columns beside them.

    Shifted one column left or right, the result gives the cells so touched. The first axis is the
    rows, and beyond its ends nothing is set.
    """
    beside = cells.copy()
    if board.shape.grid == "square":
        beside[1:] |= cells[:-1]
        beside[:-1] |= cells[1:]
    else:
        beside[1:] |= cells[:-1] & EVEN
        beside[:-1] |= cells[1:] & ODD
    return beside


def dilate(board: Planes, cells: Words) -> tuple[Words, Words]:
    """Find the cells that are set or touch a set cell, within each strip.

    Returns those cells, and `sideways(board, cells)`. From the second, a caller can work out the
    cells that are touched in the strips on either side.
    """
    beside = sideways(board, cells)
    near: Words = beside << ONE
    near |= beside >> ONE
    if board.shape.grid == "square":
        near |= beside
    else:
        near |= cells
        near[1:] |= cells[:-1]
        near[:-1] |= cells[1:]
    return near, beside


def zeros(board: Planes, stack: TileStack) -> Words:
    """Find the cells that would open as 0. Ignore the result in the rows that border a tile."""
    left = stack.beside(-1).read(board.mine)
    right = stack.beside(1).read(board.mine)
    near, _ = dilate(board, stack.read(board.mine))
    near |= sideways(board, left) >> LAST_BIT
    near |= sideways(board, right) << LAST_BIT
    np.invert(near, out=near)
    return near


def _widened(indices: range) -> range:
    return range(indices.start - 1, indices.stop + 1)


def _moved(indices: range, by: int) -> range:
    return range(indices.start + by, indices.stop + by, indices.step)
