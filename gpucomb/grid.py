"""The two grids: which cells touch, and where each lies."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

GRIDS = ("hex", "square")

# In blocks: a cell, and the distance from one cell to the next.
CELL_WIDTH, CELL_DEPTH = 5, 7
COLUMN_PITCH, ROW_PITCH = 6, 8

Cell = tuple[int, int]


@dataclass(frozen=True)
class Shape:
    """A board's grid and size."""

    grid: str
    rows: int
    columns: int

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    def __contains__(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.columns

    def neighbours(self, row: int, column: int) -> list[Cell]:
        """The cells on the board that touch this one."""
        slants = (-1, 1) if self.grid == "square" else (-1,) if column % 2 else (1,)
        cells = [(row - 1, column), (row + 1, column)]
        cells += [(row + down, column + side) for down in (0, *slants) for side in (-1, 1)]
        return [cell for cell in cells if cell in self]

    def column_offset(self, column: int) -> int:
        """How many blocks lower a column is drawn."""
        return ROW_PITCH // 2 if self.grid == "hex" and column % 2 == 0 else 0

    def corner(self, row: int, column: int) -> tuple[int, int]:
        """A cell's top left corner, in blocks right of and below the board's."""
        return column * COLUMN_PITCH, row * ROW_PITCH + self.column_offset(column)

    def centre(self, row: int, column: int) -> tuple[float, float]:
        x, z = self.corner(row, column)
        return x + CELL_WIDTH / 2, z + CELL_DEPTH / 2

    @property
    def extent(self) -> tuple[int, int]:
        """The board's width and depth in blocks."""
        x = self.corner(0, self.columns - 1)[0]
        z = self.corner(self.rows - 1, 0)[1]
        return x + CELL_WIDTH, z + CELL_DEPTH


def neighbour_sums(grid: str, values: NDArray[Any]) -> NDArray[Any]:
    """The sum over each cell's neighbours, in a window that starts on an even column."""
    rows, columns = values.shape
    padded = np.zeros((rows + 2, columns + 2), np.int8 if values.dtype == bool else values.dtype)
    padded[1:-1, 1:-1] = values
    sides = padded[:, :-2] + padded[:, 2:]
    total = padded[:-2, 1:-1] + padded[2:, 1:-1] + sides[1:-1]
    up, down = (np.s_[1::2], np.s_[::2]) if grid == "hex" else (np.s_[:], np.s_[:])
    total[:, up] += sides[:-2, up]
    total[:, down] += sides[2:, down]
    return np.asarray(total)
