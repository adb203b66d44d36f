"""Rectangles of a plane, as arrays of (row, strip)."""

import numpy as np

from gpucomb.compute.cpu.board import LAST_BIT, Planes, Words
from gpucomb.compute.cpu.counts import dilate


def dilate_across_strips(board: Planes, cells: Words) -> Words:
    """Find the cells that are set or touch a set cell."""
    near, beside = dilate(board, cells)
    # Flat arrays are quicker. Clearing an end column keeps one row from running into the next.
    rightward = beside >> LAST_BIT
    rightward[:, -1] = 0
    beside <<= LAST_BIT
    beside[:, 0] = 0
    near.ravel()[1:] |= rightward.ravel()[:-1]
    near.ravel()[:-1] |= beside.ravel()[1:]
    return near


def read_rectangle(
    board: Planes, plane: Words, top: int, left: int, rows: int, strips: int
) -> Words:
    """Copy a rectangle of a plane's words. Off the board they are 0."""
    words = np.zeros((rows, strips), np.uint64)
    whole = plane.reshape(board.strips, board.rows)
    part = whole[max(left, 0) : left + strips, max(top, 0) : top + rows].T
    words[max(-top, 0) :, max(-left, 0) :][: part.shape[0], : part.shape[1]] = part
    return words
