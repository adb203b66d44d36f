"""Testing memory with patterns. See kernels/verify_memory.cu."""

from gpucomb.compute.cpu.board import Words
from gpucomb.compute.cpu.verify import check_words, indices_of, word_stacks
from gpucomb.compute.splitmix import random_words
from gpucomb.compute.types import Findings


def write_pattern(words: Words, key: int, invert: bool) -> None:
    """Fill an array with the random words of a key, or with their complements."""
    for stack in word_stacks(words.size):
        words[stack] = _pattern(key, invert, stack)


def check_pattern(words: Words, key: int, invert: bool) -> Findings:
    """Compare an array with what `write_pattern` writes."""
    return check_words(words.size, lambda stack: words[stack] ^ _pattern(key, invert, stack))


def check_equal(words: Words, expected: Words) -> Findings:
    """Compare two arrays."""
    return check_words(words.size, lambda stack: words[stack] ^ expected[stack])


def _pattern(key: int, invert: bool, stack: slice) -> Words:
    words = random_words(key, indices_of(stack))
    return ~words if invert else words
