"""The two grids: which cells touch, and where each lies.

Both are stored as rows and columns. On the hex grid, the even columns lie half a row lower, so a
cell touches two cells of each neighbouring column. On the square grid it touches three.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

GRIDS = ("hex", "square")

# The size of a cell, in blocks.
CELL_WIDTH = 5
CELL_DEPTH = 7
# The distance from one cell to the next, which leaves a gap of one block.
COLUMN_PITCH = 6
ROW_PITCH = 8

Cell = tuple[int, int]  # a row and a column


@dataclass(frozen=True)
class Shape:
    """A board's grid and size."""

    grid: str
    rows: int
    columns: int

    @property
    def cells(self) -> int:
        """How many cells the board has."""
        return self.rows * self.columns

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.columns

    def neighbours(self, row: int, column: int) -> list[Cell]:
        """List the cells on the board that touch this one."""
        if self.grid == "square":
            side_rows = [row, row - 1, row + 1]
        elif column % 2:
            side_rows = [row, row - 1]
        else:
            side_rows = [row, row + 1]
        cells = [(row - 1, column), (row + 1, column)]
        for side_row in side_rows:
            cells += [(side_row, column - 1), (side_row, column + 1)]
        return [cell for cell in cells if cell in self]

    def column_offset(self, column: int) -> int:
        """Return how many blocks lower a column is drawn."""
        return ROW_PITCH // 2 if self.grid == "hex" and column % 2 == 0 else 0

    def corner(self, row: int, column: int) -> tuple[int, int]:
        """Return a cell's top left corner, in blocks right of and below the board's."""
        return column * COLUMN_PITCH, row * ROW_PITCH + self.column_offset(column)

    def centre(self, row: int, column: int) -> tuple[float, float]:
        """Return a cell's centre, in blocks right of and below the board's top left corner."""
        x, z = self.corner(row, column)
        return x + CELL_WIDTH / 2, z + CELL_DEPTH / 2

    @property
    def extent(self) -> tuple[int, int]:
        """The board's width and depth in blocks."""
        x = self.corner(0, self.columns - 1)[0]
        z = self.corner(self.rows - 1, 0)[1]
        return x + CELL_WIDTH, z + CELL_DEPTH


def neighbour_sums(grid: str, values: NDArray[Any]) -> NDArray[Any]:
    """Sum the values of each cell's neighbours, in an area that starts on an even column."""
    rows, columns = values.shape
    dtype = np.int8 if values.dtype == bool else values.dtype
    padded = np.zeros((rows + 2, columns + 2), dtype)
    padded[1:-1, 1:-1] = values
    return padded_sums(grid, padded)


def padded_sums(grid: str, padded: NDArray[Any], first_column: int = 0) -> NDArray[Any]:
    """Sum the values of each cell's neighbours, given an area with one more cell on every side."""
    sides = padded[:, :-2] + padded[:, 2:]  # left plus right, for every row
    total: NDArray[Any] = padded[:-2, 1:-1] + padded[2:, 1:-1] + sides[1:-1]
    if grid == "hex":
        even, odd = (slice((first_column + parity) % 2, None, 2) for parity in (0, 1))
        total[:, odd] += sides[:-2, odd]  # an odd column touches the row above at its sides
        total[:, even] += sides[2:, even]  # and an even one the row below
    else:
        total += sides[:-2]
        total += sides[2:]
    return total
