"""Easing a layout where deduction has stalled, for boards that need no guess."""

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.batching.rectangles import dilate_across_strips, read_rectangle
from gpucomb.compute.cpu.board import ALL, ONE, count_bits
from gpucomb.compute.cpu.solver_tiles import SolverState
from gpucomb.compute.splitmix import GOLDEN, mix
from gpucomb.compute.tiling import STRIP_COLUMNS

_SIDE = 8
_BATCH_WORDS = 1 << 16


def unproved(panes: SolverState) -> int:
    board, settled = panes.board, 0
    for start in range(0, board.words, _BATCH_WORDS):
        batch = slice(start, start + _BATCH_WORDS)
        settled += count_bits(board.pending[batch] | board.mine[batch])
    return board.shape.cells - settled


def remove_blocking_mines(panes: SolverState, walls: bool, key: int) -> int:
    board, removed = panes.board, 0
    bands = -(-board.rows // _SIDE)
    height = min(bands, max(1, _BATCH_WORDS // _SIDE // board.strips)) * _SIDE
    for top in range(0, board.rows, height):
        progress.report("Easing the layout", top, board.rows)
        other_side = read_rectangle(board, board.pending, top - 1, 0, height + 2, board.strips)
        if walls:
            np.invert(other_side, out=other_side)
            other_side[: top == 0] = other_side[board.rows - top + 1 :] = 0
            other_side[:, -1] &= board.last_columns
        mines = read_rectangle(board, board.mine, top, 0, height, board.strips)
        mines &= (dilate_across_strips(board, other_side) & ~other_side)[1:-1]

        # From (band, row, strip, block) in bytes to a word for each block.
        in_bytes = mines.astype("<u8").view(np.uint8).reshape(-1, _SIDE, board.strips, _SIDE)
        blocks = np.ascontiguousarray(in_bytes.transpose(0, 2, 3, 1)).view("<u8")[..., 0]
        band, strip, block = blocks.nonzero()
        mines, band = blocks[band, strip, block], band + top // _SIDE
        chance = ((strip * bands + band) * _SIDE + block + 1).astype(np.uint64) * np.uint64(GOLDEN)
        chance += np.uint64(key)
        mix(chance, np.empty_like(chance))
        later = mines & ALL << chance % np.uint64(64)
        mines = np.where(later != 0, later, mines)
        down, across = np.divmod(np.bitwise_count(~mines & mines - ONE).astype(np.int64), _SIDE)

        rows, columns = band * _SIDE + down, strip * STRIP_COLUMNS + block * _SIDE + across
        np.bitwise_xor.at(board.mine, *board.locate(rows, columns))
        panes.wake_around(rows, columns)
        removed += rows.size
    return removed
