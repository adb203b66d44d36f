"""Laying mines. docs/seeds.md defines the layout of a seed, which must never change."""

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.board import LIST_BATCH, Planes, count_bits, distinct
from gpucomb.compute.splitmix import DENSITY_DIGITS, GOLDEN, mix
from gpucomb.compute.tiling import STRIP_COLUMNS
from gpucomb.compute.types import SafeZone

# Four arrays of this many words stay in cache through the 120 passes that make them.
_BATCH_WORDS = 1 << 14


def scatter(board: Planes, safe_zone: SafeZone, invert: bool, key: int, density: int) -> int:
    size = min(_BATCH_WORDS, board.words)
    offsets = np.arange(size, dtype=np.uint64) * np.uint64(DENSITY_DIGITS * GOLDEN % 2**64)
    noise, spare = np.empty((2, size), np.uint64)
    # ANDs below the density's lowest 1 would act on nothing.
    digits = [digit for digit in range(DENSITY_DIGITS) if density % (2 << digit)]
    mines = 0
    for start in range(0, board.words, size):
        progress.report("Laying mines", start, board.words)
        picks = board.mine[start : start + size]
        picks.fill(0)
        for digit in digits:
            state = key + (start * DENSITY_DIGITS + digit + 1) * GOLDEN
            mix(np.add(offsets, np.uint64(state % 2**64), out=noise), spare)
            combine = np.bitwise_or if density >> digit & 1 else np.bitwise_and
            combine(picks, noise[: picks.size], out=picks)
        if invert:
            np.invert(picks, out=picks)
        picks[max(0, board.words - board.rows - start) :] &= board.last_columns
        mines += count_bits(picks)

    kept = safe_zone.listed()
    for row, column in kept:
        word, bit = column // STRIP_COLUMNS * board.rows + row, 1 << column % STRIP_COLUMNS
        if int(board.mine[word]) & bit:
            board.mine[word] ^= np.uint64(bit)
            mines -= 1
    return board.shape.cells - len(kept) - mines if invert else mines


def place_remaining(board: Planes, safe_zone: SafeZone, invert: bool, key: int, draws: int) -> int:
    picked = 0
    for start in range(0, draws, LIST_BATCH):
        progress.report("Laying the last mines", start, draws)
        noise = np.arange(start + 1, min(start + LIST_BATCH, draws) + 1, dtype=np.uint64)
        noise = noise * np.uint64(GOLDEN) + np.uint64(key)
        mix(noise, np.empty_like(noise))
        cells = distinct((noise % np.uint64(board.shape.cells)).astype(np.int64))
        for row, column in safe_zone.listed():
            cells = cells[cells != row * board.columns + column]
        words, bits = board.locate(*np.divmod(cells, board.columns))
        new = (board.mine[words] & bits != 0) == invert
        np.bitwise_xor.at(board.mine, words[new], bits[new])
        picked += int(new.sum())
    return picked
