"""Matrix products, which draw the most power that a card can, with every result checked.

A product of whole numbers is exact, so Freivalds' test verifies it (kernels/verify_products.cu).
That catches an error that repeats. Fractions draw more power in the narrow types, but are rounded,
so each of their products must only equal the first, bit for bit.
"""

from math import isqrt
from typing import NamedTuple

import numpy as np

from gpucomb.bench.error_log import require_no_findings
from gpucomb.bench.timing import stopwatch
from gpucomb.compute.protocols import Backend
from gpucomb.compute.splitmix import random_word, random_words

_LARGEST_SIDE = {"cpu": 256, "cuda": 8192}  # by backend
_LEAST_SIDE = 32
_BYTES_AN_ENTRY = 4 * 8  # of the two factors, the product and the first product, in float64
_WORKSPACE_BYTES = 256 << 20  # for cuBLAS
MOST_BYTES = _BYTES_AN_ENTRY * 8192**2 + _WORKSPACE_BYTES
# A larger product might trip the watchdog of a card that drives a screen.
_MAX_SECONDS_A_PRODUCT = 0.4


class Load(NamedTuple):
    """One kind of product. Its factors hold the whole numbers up to `most`, times `scale`."""

    name: str
    dtype: type[np.floating]
    most: int
    scale: float = 1


# With 8192 terms, the sums of whole numbers are exact: in float32 and float64 always, and in
# float16 up to 2,048, which is over eleven standard deviations.
LOADS = (
    Load("float16 fractions", np.float16, 2**10, 2**-10),
    Load("float16 whole", np.float16, 2),
    Load("float32 fractions", np.float32, 2**23, 2**-23),
    Load("float32 whole", np.float32, 45),
    Load("float64 whole", np.float64, 2**19),
)


class Products:
    """Repeats one product at a time. All loads share its memory, which fits in `room` bytes."""

    def __init__(self, backend: Backend, room: int, largest_side: int) -> None:
        fitting = isqrt(max(room - _WORKSPACE_BYTES, room // 2) // _BYTES_AN_ENTRY)
        side = max(_LEAST_SIDE, min(fitting, largest_side, _LARGEST_SIDE[backend.name]))
        self._backend = backend
        self._largest_side = 1 << side.bit_length() - 1
        self._memory = [backend.empty(self._largest_side**2, np.uint64) for _ in range(4)]
        self._sides = {load: self._side_for(load) for load in LOADS}

    def begin(self, load: Load, key: int) -> None:
        """Make new factors for a load, and work out what their product must be."""
        backend = self._backend
        self._set_up(load, self._sides[load], key)
        if load.scale == 1:
            odd = random_words(random_word(key, 2), np.arange(len(self._left), dtype=np.uint64)) | 1
            self._vector = backend.asarray(odd, np.uint64)
            multiply = backend.verify.multiply_whole
            self._expected = multiply(self._left, multiply(self._right, self._vector))
        else:
            backend.matmul(self._left, self._right, self._first)
            self._expected = self._first.reshape(-1).view(np.uint64)

    @property
    def operations(self) -> int:
        """How many floating-point operations one product of the present load takes."""
        return 2 * len(self._left) ** 3

    def multiply(self) -> None:
        """Multiply the factors once more, and raise Mismatch if the product is wrong."""
        verify = self._backend.verify
        self._backend.matmul(self._left, self._right, self._product)
        if self._load.scale == 1:
            found, fault = verify.multiply_whole(self._product, self._vector), "is wrong"
        else:
            found, fault = self._product.reshape(-1).view(np.uint64), "differs from the first"
        findings = verify.check_equal(found, self._expected)
        require_no_findings(findings, found, "product", f"a product of {self._load.name} {fault}")

    def _set_up(self, load: Load, side: int, key: int) -> None:
        matrices = [each.view(load.dtype)[: side**2].reshape(side, side) for each in self._memory]
        self._load = load
        self._left, self._right, self._product, self._first = matrices
        for index, factor in enumerate(matrices[:2]):
            self._backend.verify.fill_matrix(factor, random_word(key, index), load.most, load.scale)

    def _side_for(self, load: Load) -> int:
        """Find the largest side that is quick enough. A GeForce is slow in float64."""

        def multiply() -> None:
            self._backend.matmul(self._left, self._right, self._product)

        side = min(1024, self._largest_side)
        while True:
            self._set_up(load, side, key=0)
            multiply()  # the first call loads cuBLAS, or finds that it is missing
            if (
                side == self._largest_side
                or 8 * stopwatch(self._backend, multiply) > _MAX_SECONDS_A_PRODUCT
            ):
                return side
            side *= 2
