"""Staging a mark on many cells at once. `commit` then writes the mark."""

import numpy as np

from gpucomb.compute.cpu.board import Indices, Planes, in_stacks
from gpucomb.compute.cpu.worklist import touch


def mark(board: Planes, rows: Indices, columns: Indices) -> None:
    """Make pending those of the listed cells that are not open."""
    for _, stack_rows, stack_columns in in_stacks(rows, columns):
        words, bits = board.locate(stack_rows, stack_columns)
        is_closed = (board.flag[words] & board.unsure[words] & bits) == 0
        touch(board, board.tiles_of(words[is_closed]))
        np.bitwise_or.at(board.pending, words[is_closed], bits[is_closed])
