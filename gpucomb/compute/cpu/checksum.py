"""Hashing a plane, for checking a benchmark's results."""

from gpucomb.compute.cpu.board import Planes, Words, count_bits
from gpucomb.compute.cpu.verify import indices_of, word_stacks
from gpucomb.compute.splitmix import random_words
from gpucomb.compute.types import Checksum, Plane


def checksum(board: Planes, plane: Plane) -> Checksum:
    """Return the sum of random_word(word, its index) over a plane, and its count of set cells."""
    return _checksum(board, getattr(board, plane.value))


def pending_checksum(board: Planes) -> Checksum:
    """Return the checksum of the pending plane."""
    return _checksum(board, board.pending)


def _checksum(board: Planes, plane: Words) -> Checksum:
    total = 0
    cells = 0
    for stack in word_stacks(board.words):
        total += int(random_words(plane[stack], indices_of(stack)).sum())
        cells += count_bits(plane[stack])
    return Checksum(total % 2**64, cells)
