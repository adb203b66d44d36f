"""A seed's layout once more, into the pending plane. See kernels/verify_layout.cu."""

import numpy as np

from gpucomb.compute.cpu.board import ALL, ONE, Planes, count_bits
from gpucomb.compute.cpu.verify import indices_of, word_stacks
from gpucomb.compute.splitmix import DENSITY_DIGITS, random_words
from gpucomb.compute.tiling import STRIP_COLUMNS
from gpucomb.compute.types import SafeZone


def reference_scatter(
    board: Planes, safe_zone: SafeZone, invert: bool, key: int, density: int
) -> int:
    """Pick cells by comparing with the density from its highest digit down. Count the picks."""
    picked = 0
    for stack in word_stacks(board.words):
        words = indices_of(stack)
        picks = np.zeros_like(words)
        undecided = np.full_like(words, ALL)
        for digit in reversed(range(DENSITY_DIGITS)):
            noise = random_words(key, words * np.uint64(DENSITY_DIGITS) + np.uint64(digit))
            if density >> digit & 1:
                picks |= undecided & noise
                undecided &= ~noise
            else:
                undecided &= noise

        cells = np.where(words >= board.words - board.rows, board.last_columns, ALL)
        for row, column in safe_zone.listed():
            cells[words == board.word_of((row, column))] &= ~np.uint64(1 << column % STRIP_COLUMNS)
        board.pending[stack] = cells & (~picks if invert else picks)
        picked += count_bits(cells & picks)
    return picked


def reference_top_up(board: Planes, safe_zone: SafeZone, invert: bool, key: int, draws: int) -> int:
    """Pick some cells at random, and count those that were not picked before."""
    kept_clear = [row * board.columns + column for row, column in safe_zone.listed()]
    picked = 0
    for stack in word_stacks(draws):
        cells = random_words(key, indices_of(stack)) % np.uint64(board.shape.cells)
        rows, columns = np.divmod(np.setdiff1d(cells.astype(np.int64), kept_clear), board.columns)
        words = columns // STRIP_COLUMNS * board.rows + rows
        bits = ONE << (columns % STRIP_COLUMNS).astype(np.uint64)
        was_mine = board.pending[words] & bits != 0
        picked += int(np.count_nonzero(was_mine == invert))
        if invert:
            np.bitwise_and.at(board.pending, words, ~bits)
        else:
            np.bitwise_or.at(board.pending, words, bits)
    return picked
