"""Hashing a plane, for checking a benchmark's results."""

import numpy as np

from gpucomb.compute.cpu.board import Planes, Words, count_bits
from gpucomb.compute.splitmix import GOLDEN, mix
from gpucomb.compute.types import Checksum, Plane
from gpucomb.system import progress

_STACK_WORDS = 1 << 15  # few enough to stay in cache through the passes of `mix`


def checksum(board: Planes, plane: Plane) -> Checksum:
    """Sum random_word(word, its index) over a plane, and count the plane's set cells."""
    return _checksum(board, getattr(board, plane.value))


def pending_checksum(board: Planes) -> Checksum:
    """Do the same for the pending plane."""
    return _checksum(board, board.pending)


def _checksum(board: Planes, plane: Words) -> Checksum:
    total = 0
    cells = 0
    for start in range(0, board.words, _STACK_WORDS):
        progress.report("Checking", start, board.words)
        words = plane[start : start + _STACK_WORDS]
        terms = np.arange(start + 1, start + 1 + words.size, dtype=np.uint64) * np.uint64(GOLDEN)
        terms += words
        mix(terms, np.empty_like(terms))
        total += int(terms.sum())
        cells += count_bits(words)
    return Checksum(total % 2**64, cells)
