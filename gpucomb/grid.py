"""The two grids: which cells touch, and where each lies."""

from dataclasses import dataclass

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

    def drop(self, column: int) -> int:
        """How many blocks lower a column is drawn."""
        return ROW_PITCH // 2 if self.grid == "hex" and column % 2 == 0 else 0

    def corner(self, row: int, column: int) -> tuple[int, int]:
        """A cell's top left corner, in blocks right of and below the board's."""
        return column * COLUMN_PITCH, row * ROW_PITCH + self.drop(column)

    def centre(self, row: int, column: int) -> tuple[float, float]:
        x, z = self.corner(row, column)
        return x + CELL_WIDTH / 2, z + CELL_DEPTH / 2

    @property
    def extent(self) -> tuple[int, int]:
        """The board's width and depth in blocks."""
        x = self.corner(0, self.columns - 1)[0]
        z = self.corner(self.rows - 1, 0)[1]
        return x + CELL_WIDTH, z + CELL_DEPTH
