"""Matrices for a burn-in's products, and their test. See kernels/verify_products.cu."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.board import Words
from gpucomb.compute.splitmix import random_words

_NOT_WHOLE = 0x5555555555555555


def fill_matrix(matrix: NDArray[Any], key: int, most: int, scale: float) -> None:
    """Fill a matrix with random whole numbers from -most to most, each times `scale`."""
    words = random_words(key, np.arange(matrix.size, dtype=np.uint64))
    draws = ((words >> 32) * (2 * most + 1) >> 32).astype(np.int64)
    matrix[...] = ((draws - most) * scale).reshape(matrix.shape)


def multiply_whole(matrix: NDArray[Any], vector: Words) -> Words:
    """Multiply a matrix of whole numbers by a vector, modulo 2**64."""
    with np.errstate(invalid="ignore"):
        integers = matrix.astype(np.int64)
    product: Words = np.where(integers == matrix, integers, _NOT_WHOLE).view(np.uint64) @ vector
    return product
