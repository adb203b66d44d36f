"""The textbook algorithm, compiled: shuffle the mines, count them, and flood with a stack."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
_Function = TypeVar("_Function", bound=Callable[..., Any])

MINE = 9


def compiled(function: _Function) -> _Function:
    """Compile a function with Numba, and keep its signature for the type checker."""
    return cast(_Function, numba.njit(function))


def steps_for(grid: str) -> NDArray[np.int64]:
    """Return a cell's neighbours as (down, across), for even and for odd columns."""
    straight = [(-1, 0), (1, 0), (0, -1), (0, 1)]
    up = [(-1, -1), (-1, 1)]
    down = [(1, -1), (1, 1)]
    if grid == "hex":
        return np.array([straight + down, straight + up])
    return np.array([straight + up + down, straight + up + down])


@compiled
def shuffled(rows: int, columns: int, mines: int, row: int, column: int, seed: int) -> Bytes:
    """Lay mines by a partial Fisher-Yates shuffle, sparing the cells around the first."""
    np.random.seed(seed)  # noqa: NPY002  (this is Numba's own generator)
    cells = np.empty(rows * columns, np.uint32)
    count = 0
    for r in range(rows):
        for c in range(columns):
            if abs(r - row) > 1 or abs(c - column) > 1:
                cells[count] = r * columns + c
                count += 1
    layout = np.zeros(rows * columns, np.uint8)
    for i in range(mines):
        j = np.random.randint(i, count)  # noqa: NPY002
        layout[cells[j]] = 1
        cells[j] = cells[i]
    return layout.reshape(rows, columns)


@compiled
def counted(layout: Bytes, steps: NDArray[np.int64]) -> Bytes:
    """Return each cell's number, which is MINE or more on a mine."""
    rows, columns = layout.shape
    counts = np.zeros_like(layout)
    for row in range(rows):
        for column in range(columns):
            if layout[row, column]:
                counts[row, column] += MINE
                for k in range(steps.shape[1]):
                    r = row + steps[column & 1, k, 0]
                    c = column + steps[column & 1, k, 1]
                    if 0 <= r < rows and 0 <= c < columns:
                        counts[r, c] += 1
    return counts


@compiled
def flooded(counts: Bytes, steps: NDArray[np.int64], row: int, column: int) -> int:
    """Return how many cells a click opens. A side may have up to 65,536 cells."""
    rows, columns = counts.shape
    opened = np.zeros_like(counts)
    opened[row, column] = 1
    total = 1
    stack = np.empty(counts.size, np.uint32)  # of open zeros, with the row in the high 16 bits
    stack[0] = row << 16 | column
    depth = 1 if counts[row, column] == 0 else 0
    while depth:
        depth -= 1
        row = stack[depth] >> 16
        column = stack[depth] & 0xFFFF
        for k in range(steps.shape[1]):
            r = row + steps[column & 1, k, 0]
            c = column + steps[column & 1, k, 1]
            if 0 <= r < rows and 0 <= c < columns and not opened[r, c]:
                opened[r, c] = 1
                total += 1
                if counts[r, c] == 0:
                    stack[depth] = r << 16 | c
                    depth += 1
    return total
