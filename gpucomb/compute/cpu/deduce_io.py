"""Starting a deduction, and reading its results."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import Indices
from gpucomb.compute.cpu.counts import count_mines
from gpucomb.compute.cpu.solver_tiles import SolverState
from gpucomb.compute.cpu.worklist import touch
from gpucomb.compute.tiling import STRIP_COLUMNS, TILE_ROWS
from gpucomb.symbols import Symbol

_STACK_TILES = 1 << 16  # bounds the temporaries, which hold nine solver tiles for each


def enqueue_clues(solver: SolverState) -> None:
    """Queue the solver tiles over every tile with an open cell, or that the move has touched."""
    board = solver.board
    tiles = np.flatnonzero((board.tile_counts["safe"] != 0) | board.is_touched)
    for start in range(0, tiles.size, _STACK_TILES):
        strips, downs = np.divmod(tiles[start : start + _STACK_TILES], board.tiles_down)
        solver.enqueue_squares(downs * TILE_ROWS, strips * STRIP_COLUMNS, side=TILE_ROWS)


def mark_known(solver: SolverState, rows: Indices, columns: Indices) -> None:
    """Take cells as proved, if they are not open, and queue their solver tiles."""
    board = solver.board
    words, bits = board.locate(rows, columns)
    touch(board, board.tiles_of(words))
    open_cells = board.flag[words] & board.unsure[words]
    np.bitwise_or.at(board.pending, words, bits & ~open_cells)
    solver.enqueue_squares(rows, columns)


def knowledge(solver: SolverState, rows: range, columns: range) -> NDArray[np.uint8]:
    """Return each cell's number if it is known to be safe, FLAG if a mine, and else HIDDEN."""
    board = solver.board
    known = board.read(board.flag, rows, columns)
    if not solver.trust_flags:
        known &= board.read(board.unsure, rows, columns)
    known |= board.read(board.pending, rows, columns)
    shown = count_mines(board, rows, columns)
    shown[board.read(board.mine, rows, columns) != 0] = Symbol.FLAG
    shown[known == 0] = Symbol.HIDDEN
    return shown
