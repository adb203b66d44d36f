"""Laying mines. kernels/placement.cu explains the method.

docs/seeds.md defines the layout of a seed, which must never change.
"""

import numpy as np

from gpucomb.compute.cpu.board import LIST_STACK, Planes, count_bits, distinct
from gpucomb.compute.splitmix import DENSITY_DIGITS, GOLDEN, mix, random_words
from gpucomb.compute.tiling import STRIP_COLUMNS
from gpucomb.compute.types import SafeZone
from gpucomb.system import progress

# Four arrays of this many words stay in cache through the 120 passes that make them.
_STACK_WORDS = 1 << 14


def scatter(board: Planes, safe_zone: SafeZone, invert: bool, key: int, density: int) -> int:
    """Pick each cell outside the safe zone with probability density / 4096. Count the picks."""
    size = min(_STACK_WORDS, board.words)
    offsets = np.arange(size, dtype=np.uint64) * np.uint64(DENSITY_DIGITS * GOLDEN % 2**64)
    noise, scratch = np.empty((2, size), np.uint64)
    # The picks start as 0, and AND leaves them so. So digits below the lowest 1 are skipped.
    digits = [digit for digit in range(DENSITY_DIGITS) if density % (2 << digit) != 0]
    mines = 0
    for start in range(0, board.words, size):
        progress.report("Laying mines", start, board.words)
        picks = board.mine[start : start + size]
        picks.fill(0)
        for digit in digits:
            state = key + (start * DENSITY_DIGITS + digit + 1) * GOLDEN
            mix(np.add(offsets, np.uint64(state % 2**64), out=noise), scratch)
            combine = np.bitwise_or if (density >> digit) & 1 else np.bitwise_and
            combine(picks, noise[: picks.size], out=picks)
        if invert:
            np.invert(picks, out=picks)
        last_strip_start = board.words - board.rows - start
        picks[max(0, last_strip_start) :] &= board.last_columns
        mines += count_bits(picks)

    for cell in safe_zone.listed():
        if board.is_set(board.mine, cell):
            board.mine[board.word_of(cell)] ^= np.uint64(1 << cell[1] % STRIP_COLUMNS)
            mines -= 1
    if invert:
        return board.shape.cells - safe_zone.cells.bit_count() - mines
    return mines


def place_remaining(board: Planes, safe_zone: SafeZone, invert: bool, key: int, draws: int) -> int:
    """Draw cells at random, and pick them. Return how many had not been picked before."""
    picked = 0
    for start in range(0, draws, LIST_STACK):
        progress.report("Laying the last mines", start, draws)
        indices = np.arange(start, min(start + LIST_STACK, draws), dtype=np.uint64)
        noise = random_words(key, indices)
        cells = distinct((noise % np.uint64(board.shape.cells)).astype(np.int64))
        for row, column in safe_zone.listed():
            cells = cells[cells != row * board.columns + column]
        words, bits = board.locate(*np.divmod(cells, board.columns))
        is_mine = (board.mine[words] & bits) != 0
        new = is_mine if invert else ~is_mine
        np.bitwise_xor.at(board.mine, words[new], bits[new])
        picked += int(new.sum())
    return picked
