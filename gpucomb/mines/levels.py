"""The named board sizes, and the start and lives that go with them."""

from fractions import Fraction
from typing import NamedTuple

from gpucomb.grid import Shape


class Level(NamedTuple):
    """A board's size, and its number of mines."""

    rows: int
    columns: int
    mines: int

    def mines_for(self, cells: int) -> int:
        """Return the number of mines that keeps this level's density on a board of another size."""
        density = Fraction(self.mines, self.rows * self.columns)
        return min(nearest_count(density, cells), cells - 1)


MARATHON = "marathon"
LEVELS = {
    "comb": Level(8, 21, 30),
    "beginner": Level(9, 9, 10),
    "intermediate": Level(16, 16, 40),
    "expert": Level(16, 30, 99),
    MARATHON: Level(1024, 1024, 188_744),  # 18%
}
DEFAULT_LEVEL = "comb"


def default_start(level: str | None) -> str:
    """Return a level's default start. `level` is None for a custom board."""
    return "no-guess" if level == MARATHON else "opening"


def default_lives(level: str | None) -> int | None:
    """Return a level's default lives, or None for no limit. `level` is None for a custom board."""
    return None if level == MARATHON else 1


def level_of(shape: Shape, mines: int) -> str | None:
    """Return the name of the level that has this size and these mines, or None."""
    names = {level: name for name, level in LEVELS.items()}
    return names.get(Level(shape.rows, shape.columns, mines))


def describe_board(shape: Shape, mines: int) -> str:
    """Return a board's level, size and grid, such as "Expert, 16 x 30 hex"."""
    level = level_of(shape, mines) or "custom"
    return f"{level.capitalize()}, {shape.rows:,} x {shape.columns:,} {shape.grid}"


def nearest_count(density: Fraction, cells: int) -> int:
    """Return the number of mines nearest to a density, exactly at any size. Halves round up."""
    return int(density * cells + Fraction(1, 2))
