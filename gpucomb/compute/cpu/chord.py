"""Staging a chord."""

import numpy as np

from gpucomb.compute.cpu.board import Planes
from gpucomb.compute.cpu.worklist import add_pending


def chord(board: Planes, row: int, column: int) -> None:
    """If a cell's number is accounted for, make its hidden, unmarked neighbours pending."""
    # The cell itself comes first, and then its neighbours.
    cells = np.array([(row, column), *board.shape.neighbours(row, column)], np.int64)
    words, bits = board.locate(*cells.T)
    mine = (board.mine[words] & bits) != 0
    flag = (board.flag[words] & bits) != 0
    unsure = (board.unsure[words] & bits) != 0
    is_open = flag[0] and unsure[0]
    if not is_open or mine[0]:
        return
    # With the flag bit set, a cell is flagged or open; an open one counts if it is a mine.
    accounted = flag & (~unsure | mine)
    if accounted[1:].sum() == mine[1:].sum():
        add_pending(board, words[1:], bits[1:])
