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
    return cast(_Function, numba.njit(function))


def steps_for(grid: str) -> NDArray[np.int64]:
    """A cell's neighbours as (down, across), for even and for odd columns."""
    straight = [(-1, 0), (1, 0), (0, -1), (0, 1)]
    up, down = [(-1, -1), (-1, 1)], [(1, -1), (1, 1)]
    slants = (down, up) if grid == "hex" else (up + down, up + down)
    return np.array([straight + slant for slant in slants])


@compiled
def shuffled(rows: int, columns: int, mines: int, row: int, column: int, seed: int) -> Bytes:
    """Fisher and Yates's shuffle, as far as the mines go, sparing the cells around the first."""
    np.random.seed(seed)  # noqa: NPY002  (this is Numba's own generator)
    cells, count = np.empty(rows * columns, np.uint32), 0
    for r in range(rows):
        for c in range(columns):
            if abs(r - row) > 1 or abs(c - column) > 1:
                cells[count] = r * columns + c
                count += 1
    layout = np.zeros(rows * columns, np.uint8)
    for i in range(mines):
        j = np.random.randint(i, count)  # noqa: NPY002
        layout[cells[j]], cells[j] = 1, cells[i]
    return layout.reshape(rows, columns)


@compiled
def counted(layout: Bytes, steps: NDArray[np.int64]) -> Bytes:
    """Each cell's number; MINE or more on a mine."""
    rows, columns = layout.shape
    counts = np.zeros_like(layout)
    for row in range(rows):
        for column in range(columns):
            if layout[row, column]:
                counts[row, column] += MINE
                for k in range(steps.shape[1]):
                    r, c = row + steps[column & 1, k, 0], column + steps[column & 1, k, 1]
                    if 0 <= r < rows and 0 <= c < columns:
                        counts[r, c] += 1
    return counts


@compiled
def flooded(counts: Bytes, steps: NDArray[np.int64], row: int, column: int) -> int:
    """How many cells a click opens. A side may have up to 65,536 cells."""
    rows, columns = counts.shape
    opened, stack = np.zeros_like(counts), np.empty(counts.size, np.uint32)
    opened[row, column], stack[0] = 1, row << 16 | column
    total, depth = 1, int(counts[row, column] == 0)
    while depth:
        depth -= 1
        row, column = stack[depth] >> 16, stack[depth] & 0xFFFF
        for k in range(steps.shape[1]):
            r, c = row + steps[column & 1, k, 0], column + steps[column & 1, k, 1]
            if 0 <= r < rows and 0 <= c < columns and not opened[r, c]:
                opened[r, c] = 1
                total += 1
                if counts[r, c] == 0:
                    stack[depth] = r << 16 | c
                    depth += 1
    return total
