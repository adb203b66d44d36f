"""The start of a chord."""

import numpy as np

from gpucomb.compute.cpu.board import Planes
from gpucomb.compute.cpu.worklist import add_pending


def chord(board: Planes, row: int, column: int) -> None:
    cells = np.array([(row, column), *board.shape.neighbours(row, column)], np.int64)
    words, bits = board.locate(*cells.T)
    mine, flag, unsure = (p[words] & bits != 0 for p in (board.mine, board.flag, board.unsure))
    if not (flag[0] and unsure[0]) or mine[0]:
        return
    # With the flag bit set, a cell is flagged or open; an open one counts if it is a mine.
    accounted = flag & (~unsure | mine)
    if accounted[1:].sum() == mine[1:].sum():
        add_pending(board, words[1:], bits[1:])
