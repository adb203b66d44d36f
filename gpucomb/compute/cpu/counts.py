"""Neighbours and their counts. Counts are never stored: they are read off the planes."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.batching.tile_batch import TileBatch
from gpucomb.compute.cpu.board import ONE, Indices, Planes, Words
from gpucomb.compute.tiling import EVEN_COLUMNS

_EVEN, _ODD, _LAST = np.uint64(EVEN_COLUMNS), ~np.uint64(EVEN_COLUMNS), np.uint64(63)


def count_mines(board: Planes, rows: range, columns: range) -> NDArray[np.uint8]:
    """The neighbouring mines of each cell in a lattice."""
    return count_neighbours(board, partial(board.read, board.mine), rows, columns)


def count_neighbours(
    board: Planes, read: Callable[[range, range], NDArray[np.uint8]], rows: range, columns: range
) -> NDArray[np.uint8]:
    """How many of each cell's neighbours `read` gives as 1."""
    if rows.step == columns.step == 1:
        padded = read(_widened(rows), _widened(columns))

        def near(down: int, side: int) -> NDArray[np.uint8]:
            return padded[1 + down :, 1 + side :][: len(rows), : len(columns)]
    else:

        def near(down: int, side: int) -> NDArray[np.uint8]:
            return read(_moved(rows, down), _moved(columns, side))

    above, below = near(-1, -1) + near(-1, 1), near(1, -1) + near(1, 1)
    if board.shape.grid == "hex":
        odd = (np.arange(columns.start, columns.stop, columns.step) & 1).astype(np.uint8)
        above *= odd
        below *= 1 - odd
    return above + below + near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1)


def sideways(board: Planes, cells: Words) -> Words:
    """The columns in which a set cell touches each row of the columns on either side.

    The first axis is the rows, and beyond its ends nothing is set.
    """
    beside = cells.copy()
    if board.shape.grid == "square":
        beside[1:] |= cells[:-1]
        beside[:-1] |= cells[1:]
    else:
        beside[1:] |= cells[:-1] & _EVEN
        beside[:-1] |= cells[1:] & _ODD
    return beside


def dilate(board: Planes, cells: Words) -> tuple[Words, Words]:
    """The cells that are set or touch a set cell, as far as one strip can tell; and `sideways`."""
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


def zeros(board: Planes, patches: TileBatch) -> Words:
    """The cells that would open as 0. The rows above and below a tile get no true answer."""
    return _zeros(
        board, *(p.read(board.mine) for p in (patches.moved(-1), patches, patches.moved(1)))
    )


def zeros_at(board: Planes, strips: Indices, rows: Indices) -> Words:
    """The same, for single words."""
    rows = rows + np.arange(-1, 2)[:, None]

    def mines(strips: Indices) -> Words:
        on_board = (rows >= 0) & (rows < board.rows) & (strips >= 0) & (strips < board.strips)
        return np.where(on_board, board.mine.take(strips * board.rows + rows, mode="clip"), 0)

    return _zeros(board, mines(strips - 1), mines(strips), mines(strips + 1))[1, :]


def _zeros(board: Planes, left: Words, mines: Words, right: Words) -> Words:
    near, _ = dilate(board, mines)
    near |= sideways(board, left) >> _LAST
    near |= sideways(board, right) << _LAST
    np.invert(near, out=near)
    return near


def _widened(lattice: range) -> range:
    return range(lattice.start - 1, lattice.stop + 1)


def _moved(lattice: range, by: int) -> range:
    return range(lattice.start + by, lattice.stop + by, lattice.step)
