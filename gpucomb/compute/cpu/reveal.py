"""Checking and staging a reveal or a chord."""

import numpy as np

from gpucomb.compute.cpu.board import Indices, Planes, in_stacks
from gpucomb.compute.cpu.counts import is_accounted_for
from gpucomb.compute.cpu.worklist import add_pending
from gpucomb.compute.types import CellCheck
from gpucomb.grid import Cell


def check_cells(board: Planes, rows: Indices, columns: Indices) -> CellCheck:
    """Find the first listed cell that is off the board, and the first that may open."""
    off_board = None
    openable = None
    for start, down, across in in_stacks(rows, columns):
        on_board = (down >= 0) & (down < board.rows) & (across >= 0) & (across < board.columns)
        if off_board is None and not on_board.all():
            off_board = start + int(on_board.argmin())
        if openable is None:
            # Cells off the board are looked up as (0, 0). Multiplying is faster than np.where.
            words, bits = board.locate(down * on_board, across * on_board)
            may_open = on_board & ((board.openable(words) & bits) != 0)
            if may_open.any():
                openable = start + int(may_open.argmax())
    return CellCheck(off_board, openable)


def reveal(board: Planes, rows: Indices, columns: Indices) -> None:
    """Make pending those of the cells that may open, and queue their tiles for the flood."""
    for _, down, across in in_stacks(rows, columns):
        add_pending(board, *board.locate(down, across))


def reveal_cell(board: Planes, cell: Cell, is_chord: bool) -> None:
    """Stage the reveal of one cell or, for a chord that its flags allow, of its neighbours."""
    cells = board.shape.neighbours(*cell) if is_chord else [cell]
    if cells and (not is_chord or is_accounted_for(board, cell)):
        add_pending(board, *board.locate(*np.array(cells, np.int64).T))
