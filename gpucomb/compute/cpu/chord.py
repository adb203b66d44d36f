"""Staging a chord."""

import numpy as np

from gpucomb.compute.cpu.board import Planes
from gpucomb.compute.cpu.counts import is_accounted_for
from gpucomb.compute.cpu.worklist import add_pending


def chord(board: Planes, row: int, column: int) -> None:
    """If a cell's number is accounted for, make its hidden, unmarked neighbours pending."""
    neighbours = board.shape.neighbours(row, column)
    if neighbours and is_accounted_for(board, (row, column)):
        add_pending(board, *board.locate(*np.array(neighbours, np.int64).T))
