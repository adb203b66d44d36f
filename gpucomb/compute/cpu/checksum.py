"""A fingerprint of a plane, and a count of its cells."""

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.board import Planes, count_bits
from gpucomb.compute.splitmix import GOLDEN, mix
from gpucomb.compute.types import Checksum, Plane

_BATCH_WORDS = 1 << 15


def checksum(board: Planes, plane: Plane) -> Checksum:
    total = cells = 0
    for start in range(0, board.words, _BATCH_WORDS):
        progress.report("Checking", start, board.words)
        words = getattr(board, plane.value)[start : start + _BATCH_WORDS]
        terms = np.arange(start + 1, start + 1 + words.size, dtype=np.uint64) * np.uint64(GOLDEN)
        terms += words
        mix(terms, np.empty_like(terms))
        total += int(terms.sum())
        cells += count_bits(words)
    return Checksum(total % 2**64, cells)
