"""What goes into a deduction, and what comes out of it."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import Indices
from gpucomb.compute.cpu.counts import count_mines
from gpucomb.compute.cpu.solver_tiles import SolverState
from gpucomb.compute.cpu.worklist import touch
from gpucomb.compute.tiling import STRIP_COLUMNS, TILE_ROWS
from gpucomb.symbols import Symbol

_BATCH = 1 << 16


def wake_clues(panes: SolverState) -> None:
    board = panes.board
    tiles = np.flatnonzero((board.tile_counts["safe"] != 0) | board.is_touched)
    for start in range(0, tiles.size, _BATCH):
        strips, places = np.divmod(tiles[start : start + _BATCH], board.tiles_down)
        panes.wake_around(places * TILE_ROWS, strips * STRIP_COLUMNS, TILE_ROWS)


def mark_known(panes: SolverState, rows: Indices, columns: Indices) -> None:
    board = panes.board
    words, bits = board.locate(rows, columns)
    touch(board, board.tiles_of(words))
    np.bitwise_or.at(board.pending, words, bits & ~(board.flag[words] & board.unsure[words]))
    panes.wake_around(rows, columns)


def knowledge(panes: SolverState, rows: range, columns: range) -> NDArray[np.uint8]:
    board, window = panes.board, (rows, columns)
    decided = board.read(board.flag, *window)
    if not panes.own_flags:
        decided &= board.read(board.unsure, *window)
    decided |= board.read(board.pending, *window)
    shown = count_mines(board, *window)
    shown[board.read(board.mine, *window) != 0] = Symbol.FLAG
    shown[decided == 0] = Symbol.HIDDEN
    return shown
