"""Neighbours and their counts. Counts are never stored: they are read off the planes."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import ONE, Planes, Words


def count_mines(board: Planes, rows: range, columns: range) -> NDArray[np.uint8]:
    """The neighbouring mines of each cell in a lattice."""
    if rows.step == columns.step == 1:
        padded = board.read(board.mine, _widened(rows), _widened(columns))

        def mines(down: int, side: int) -> NDArray[np.uint8]:
            return padded[1 + down :, 1 + side :][: len(rows), : len(columns)]
    else:

        def mines(down: int, side: int) -> NDArray[np.uint8]:
            return board.read(board.mine, _moved(rows, down), _moved(columns, side))

    above, below = mines(-1, -1) + mines(-1, 1), mines(1, -1) + mines(1, 1)
    if board.shape.grid == "hex":
        odd = (np.arange(columns.start, columns.stop, columns.step) & 1).astype(np.uint8)
        above *= odd
        below *= 1 - odd
    return above + below + mines(-1, 0) + mines(1, 0) + mines(0, -1) + mines(0, 1)


def sideways(board: Planes, cells: Words) -> Words:
    """The columns in which a set cell touches each row of the columns on either side.

    The first axis is the rows, and the result has none for the first and the last.
    """
    if board.shape.grid == "square":
        beside: Words = cells[:-2] | cells[2:]
    else:
        beside = cells[:-2] & np.uint64(board.slant_down)
        beside |= cells[2:] & np.uint64(board.slant_up)
    beside |= cells[1:-1]
    return beside


def spread(board: Planes, cells: Words, beside: Words) -> Words:
    """The cells that are set or touch a set cell, given `sideways` of them."""
    near = beside << ONE
    near |= beside >> ONE
    if board.shape.grid == "square":
        near |= beside
    else:
        near |= cells[1:-1]
        near |= cells[:-2]
        near |= cells[2:]
    return near


def _widened(lattice: range) -> range:
    return range(lattice.start - 1, lattice.stop + 1)


def _moved(lattice: range, by: int) -> range:
    return range(lattice.start + by, lattice.stop + by, lattice.step)
