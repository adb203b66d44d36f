"""The symbols that a Minesweeper cell can show."""

from enum import IntEnum
from typing import Any

import numpy as np


class Symbol(IntEnum):
    """What a cell shows. The values 0 to 8 are an open cell's count of neighbouring mines."""

    ZERO = 0
    ONE = 1
    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    HIDDEN = 9
    FLAG = 10
    UNSURE = 11
    MINE = 12
    EXPLODED = 13
    WRONG_FLAG = 14

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """Make `symbols == Symbol.HIDDEN` work on a CuPy array, which takes no subclass of int.

        With the array on the left, CuPy's operators go through NumPy, which then asks the other
        operand. A symbol becomes the int64 that NumPy would make of it anyway.
        """
        plain = (np.int64(each.value) if isinstance(each, Symbol) else each for each in inputs)
        return getattr(ufunc, method)(*plain, **options)


# How a mark cycles.
NEXT_MARK = {Symbol.HIDDEN: Symbol.FLAG, Symbol.FLAG: Symbol.UNSURE, Symbol.UNSURE: Symbol.HIDDEN}
