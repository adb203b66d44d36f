"""What the twins of the checking kernels share. See kernels/verify.cuh."""

from collections.abc import Callable, Iterator

import numpy as np

from gpucomb.compute.cpu.board import Words
from gpucomb.compute.types import MAX_LISTED, Findings
from gpucomb.system import progress

_STACK_WORDS = 1 << 15  # few enough to stay in cache


def word_stacks(count: int) -> Iterator[slice]:
    """Cut some words into stacks, and report progress."""
    for start in range(0, count, _STACK_WORDS):
        progress.report("Checking", start, count)
        yield slice(start, min(start + _STACK_WORDS, count))


def check_words(count: int, wrong_bits: Callable[[slice], Words]) -> Findings:
    """Call `wrong_bits` for each stack of `count` words. Return the words where it is not 0."""
    checked = 0
    wrong = 0
    listed: list[tuple[int, int]] = []
    for stack in word_stacks(count):
        bits = wrong_bits(stack)
        at = np.flatnonzero(bits)
        checked += bits.size
        wrong += at.size
        listed += [(stack.start + int(i), int(bits[i])) for i in at[: MAX_LISTED - len(listed)]]
    return Findings(checked, wrong, listed)


def indices_of(stack: slice) -> Words:
    """Return a stack's indices, as an array."""
    return np.arange(stack.start, stack.stop, dtype=np.uint64)
