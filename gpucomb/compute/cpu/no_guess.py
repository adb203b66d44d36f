"""Removing mines where deduction has stalled, to make boards that need no guess."""

import numpy as np

from gpucomb.compute.cpu.board import ALL, ONE, Indices, Planes, Words, count_bits
from gpucomb.compute.cpu.flooding.rectangles import dilate_across_strips, read_rectangle
from gpucomb.compute.cpu.solver_tiles import SolverState
from gpucomb.compute.splitmix import random_words
from gpucomb.compute.tiling import PATCH_SIDE, STRIP_COLUMNS, ceil_div
from gpucomb.system import progress

_STACK_WORDS = 1 << 16  # bounds the temporaries


def unproved(solver: SolverState) -> int:
    """Count the safe cells that are not proved, on a board with none open."""
    board = solver.board
    proved_or_mine = 0
    for start in range(0, board.words, _STACK_WORDS):
        stack = slice(start, start + _STACK_WORDS)
        proved_or_mine += count_bits(board.pending[stack] | board.mine[stack])
    return board.shape.cells - proved_or_mine


def remove_blocking_mines(solver: SolverState, walls: bool, key: int) -> int:
    """Remove one random blocking mine from every patch that has any. Return how many went."""
    board = solver.board
    patches_down = ceil_div(board.rows, PATCH_SIDE)
    patches_in_band = max(1, _STACK_WORDS // PATCH_SIDE // board.strips)
    height = min(patches_down, patches_in_band) * PATCH_SIDE
    removed = 0
    for top in range(0, board.rows, height):
        progress.report("Easing the layout", top, board.rows)
        patches = _as_patches(_blocking_mines(board, top, height, walls))
        down, strip, across = patches.nonzero()
        mines = patches[down, strip, across]
        down = down + top // PATCH_SIDE
        patch_numbers = (strip * patches_down + down) * PATCH_SIDE + across  # as in the kernel
        chosen = _choose_bits(mines, key, patch_numbers)
        row_in_patch, column_in_patch = np.divmod(chosen, PATCH_SIDE)

        rows = down * PATCH_SIDE + row_in_patch
        columns = strip * STRIP_COLUMNS + across * PATCH_SIDE + column_in_patch
        np.bitwise_xor.at(board.mine, *board.locate(rows, columns))
        solver.enqueue_squares(rows, columns)
        removed += rows.size
    return removed


def _blocking_mines(board: Planes, top: int, height: int, walls: bool) -> Words:
    """Find the unproved mines that touch a proved cell, in some rows, as (row, strip).

    With `walls`, find the proved mines that touch an unproved cell instead.
    """
    # The cells that such a mine must touch, and must not be one of, with a row above and below.
    other_side = read_rectangle(board, board.pending, top - 1, 0, height + 2, board.strips)
    if walls:
        np.invert(other_side, out=other_side)
        # That has also set what lies off the board.
        if top == 0:
            other_side[0] = 0
        other_side[board.rows - top + 1 :] = 0
        other_side[:, -1] &= board.last_columns
    mines = read_rectangle(board, board.mine, top, 0, height, board.strips)
    mines &= (dilate_across_strips(board, other_side) & ~other_side)[1:-1]
    return mines


def _as_patches(words: Words) -> Words:
    """Regroup (row, strip) as (patch down, strip, patch across), with bit 8 * row + column."""
    strips = words.shape[1]
    in_bytes = words.astype("<u8").view(np.uint8).reshape(-1, PATCH_SIDE, strips, PATCH_SIDE)
    return np.ascontiguousarray(in_bytes.transpose(0, 2, 3, 1)).view("<u8")[..., 0]


def _choose_bits(words: Words, key: int, indices: Indices) -> Indices:
    """Return the index of a set bit of each word: the first at or after a random one, wrapping."""
    later = words & (ALL << (random_words(key, indices) % np.uint64(64)))
    words = np.where(later != 0, later, words)
    below_lowest_bit = ~words & (words - ONE)
    return np.bitwise_count(below_lowest_bit).astype(np.int64)
