"""The named board sizes."""

from fractions import Fraction
from typing import NamedTuple


class Level(NamedTuple):
    """A board's size, and its number of mines."""

    rows: int
    columns: int
    mines: int

    def mines_for(self, cells: int) -> int:
        """Return the number of mines that keeps this level's density on a board of another size."""
        density = Fraction(self.mines, self.rows * self.columns)
        return min(nearest_count(density, cells), cells - 1)


LEVELS = {
    "comb": Level(8, 21, 30),
    "beginner": Level(9, 9, 10),
    "intermediate": Level(16, 16, 40),
    "expert": Level(16, 30, 99),
}
DEFAULT_LEVEL = "comb"


def nearest_count(density: Fraction, cells: int) -> int:
    """Return the number of mines nearest to a density, exactly at any size. Halves round up."""
    return int(density * cells + Fraction(1, 2))
