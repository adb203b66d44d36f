"""SplitMix64, read at any index: the only source of randomness in a layout.

Each word depends only on a key and an index, so any number of threads, in any order, get the same
stream. `random_word` is the plain reference. See kernels/splitmix.cuh.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

GOLDEN = 0x9E37_79B9_7F4A_7C15  # the step from one state to the next
MULTIPLIERS = (0xBF58_476D_1CE4_E5B9, 0x94D0_49BB_1331_11EB)
DENSITY_DIGITS = 12  # the binary digits in the probability that `Board.scatter` takes


def random_word(key: int, index: int) -> int:
    """Return word number `index` of the stream that starts from `key`."""
    x = (key + (index + 1) * GOLDEN) % 2**64
    x = (x ^ (x >> 30)) * MULTIPLIERS[0] % 2**64
    x = (x ^ (x >> 27)) * MULTIPLIERS[1] % 2**64
    return x ^ (x >> 31)


def random_words(keys: int | NDArray[np.uint64], indices: ArrayLike) -> NDArray[np.uint64]:
    """Return `random_word` of each key and index. The two arguments broadcast together."""
    offsets = np.array(indices, np.uint64, ndmin=1)
    offsets += 1
    offsets *= GOLDEN
    words: NDArray[np.uint64] = keys + offsets
    mix(words, np.empty_like(words))
    return words


def mix(x: NDArray[np.uint64], scratch: NDArray[np.uint64]) -> None:
    """Turn many states into their random words, in place. `scratch` is overwritten."""
    x ^= np.right_shift(x, 30, out=scratch)
    x *= np.uint64(MULTIPLIERS[0])
    x ^= np.right_shift(x, 27, out=scratch)
    x *= np.uint64(MULTIPLIERS[1])
    x ^= np.right_shift(x, 31, out=scratch)
