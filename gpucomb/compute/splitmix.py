"""SplitMix64, read at any index: the only source of chance in a layout."""

import numpy as np
from numpy.typing import NDArray

GOLDEN = 0x9E37_79B9_7F4A_7C15
MULTIPLIERS = (0xBF58_476D_1CE4_E5B9, 0x94D0_49BB_1331_11EB)
DENSITY_DIGITS = 12


def random_word(key: int, index: int) -> int:
    x = (key + (index + 1) * GOLDEN) % 2**64
    x = (x ^ x >> 30) * MULTIPLIERS[0] % 2**64
    x = (x ^ x >> 27) * MULTIPLIERS[1] % 2**64
    return x ^ x >> 31


def mix(x: NDArray[np.uint64], spare: NDArray[np.uint64]) -> None:
    """SplitMix64's output function, on many states at once, in place."""
    x ^= np.right_shift(x, 30, out=spare)
    x *= np.uint64(MULTIPLIERS[0])
    x ^= np.right_shift(x, 27, out=spare)
    x *= np.uint64(MULTIPLIERS[1])
    x ^= np.right_shift(x, 31, out=spare)
