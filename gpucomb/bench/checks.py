"""Checks of the benchmark's results. They share no code with the kernels, nor with their twins."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.draw_types import RIPPLE_WIDTH, Ripples
from gpucomb.compute.types import Checksum, Plane
from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.symbols import Symbol

# A whole board may be too large to check cell by cell, so some square samples of it are checked.
_RANDOM_SAMPLES = 6
_SAMPLE_SIDE = 200


class Mismatch(RuntimeError):
    """A result is wrong: a bug, or a fault in the card or its memory."""


def require(condition: object, what: str) -> None:
    """Raise a Mismatch that says what is wrong, unless the condition holds."""
    if not condition:
        raise Mismatch(f"wrong result: {what}")


class RepeatCheck:
    """Checks that every run of some work gives the same checksum as the first."""

    def __init__(self, what: str) -> None:
        self._what = what
        self.first: Checksum | None = None

    def check(self, result: Checksum) -> None:
        """Raise Mismatch if this result differs from the first."""
        if self.first is None:
            self.first = result
        was = self.first.fingerprint
        now = result.fingerprint
        require(result == self.first, f"{self._what} had checksum {was:016x}, and now {now:016x}")


def check_layout(game: Game) -> Checksum:
    """Check that the right number of mines was laid, and return their checksum."""
    mines = state_of(game).checksum(Plane.MINE)
    require(mines.cells == game.mines, f"{mines.cells:,} mines were laid, not {game.mines:,}")
    return mines


def check_flood(game: Game, first: Cell) -> Checksum:
    """Check a game with no marks after one reveal, and return the checksum of its open cells.

    The totals are checked on the whole board, and the rules in some samples of it.
    """
    state = state_of(game)
    # An open cell is set in both of these planes, and nothing else is while there are no marks.
    opened = state.checksum(Plane.FLAG)
    require(opened == state.checksum(Plane.UNSURE), "the two planes of open cells differ")
    require(opened.cells == game.revealed + game.exploded, "the open cells were miscounted")
    for top, left in _sample_corners(game, first):
        _check_flood_sample(game, top, left, first)
    return opened


def check_solution(game: Game) -> Checksum:
    """Check the solver's work in some samples, and return the checksum of the decided cells.

    Every flag must be a mine, and no single clue may have anything left to tell.
    """
    require(game.exploded == 0, "the solver exploded a mine")
    for top, left in _sample_corners(game, (game.rows // 2, game.columns // 2)):
        shown, mines = _read_sample(game, top, left)
        where = f"near cell ({top}, {left})"
        require(mines[shown == Symbol.FLAG].all(), f"a flag is wrong {where}")
        remaining = shown - _count_neighbours(game.grid, shown == Symbol.FLAG)
        hidden = _count_neighbours(game.grid, shown == Symbol.HIDDEN)
        is_clue = (shown <= Symbol.EIGHT) & (hidden > 0)
        decides_more = is_clue & ((remaining == 0) | (remaining == hidden))
        require(not decides_more[1:-1, 1:-1].any(), f"the solver stopped early {where}")
    return state_of(game).checksum(Plane.FLAG)


def expected_wave(
    ripples: Ripples, x: NDArray[np.float64], z: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return the sum of the ripples at these points. It is the plain reference, in float64."""
    wave = np.zeros(x.shape)
    for centre_x, centre_z, radius, strength in ripples.rings[: ripples.count].tolist():
        behind = radius - np.hypot(x - centre_x, z - centre_z) / ripples.unit
        wave += (1 - np.cos(2 * np.pi * (behind / RIPPLE_WIDTH).clip(0, 1))) * strength
    return wave


def _sample_corners(game: Game, first: Cell) -> Iterator[Cell]:
    """The top left cells of the samples: around the first cell, at two corners, and at random."""
    size = game.rows, game.columns
    random_cells = np.random.default_rng(0).integers(size, size=(_RANDOM_SAMPLES, 2)).tolist()
    for row, column in (first, (0, 0), size, *random_cells):
        top = max(0, row - _SAMPLE_SIDE // 2)
        left = max(0, column - _SAMPLE_SIDE // 2)
        yield top // 2 * 2, left // 2 * 2  # _count_neighbours must start on an even column


def _read_sample(game: Game, top: int, left: int) -> tuple[NDArray[np.uint8], NDArray[np.bool_]]:
    """A sample's symbols and mines. Its edge cells lack neighbours, so checks leave those out."""
    rows = slice(top, top + _SAMPLE_SIDE)
    columns = slice(left, left + _SAMPLE_SIDE)
    return game.symbols(rows, columns), game.mine_mask(rows, columns)


def _check_flood_sample(game: Game, top: int, left: int, first: Cell) -> None:
    """Just the first cell and the neighbours of zeros must be open, with the right numbers."""
    shown, mines = _read_sample(game, top, left)
    is_open = (shown <= Symbol.EIGHT) | (shown == Symbol.EXPLODED)
    should_be_open = _count_neighbours(game.grid, shown == Symbol.ZERO) > 0
    first_row = first[0] - top
    first_column = first[1] - left
    if 0 <= first_row < _SAMPLE_SIDE and 0 <= first_column < _SAMPLE_SIDE:
        should_be_open[first_row, first_column] = True
    number_is_right = (shown > Symbol.EIGHT) | (shown == _count_neighbours(game.grid, mines))
    is_right = (is_open == should_be_open) & number_is_right
    require(is_right[1:-1, 1:-1].all(), f"the flood breaks the rules near cell ({top}, {left})")


def _count_neighbours(grid: str, cells: NDArray[np.bool_]) -> NDArray[np.int_]:
    """How many of each cell's neighbours are set. It is not grid.neighbour_sums, on purpose."""
    padded = np.pad(cells, 1).astype(int)
    sides = padded[:, :-2] + padded[:, 2:]
    sides_above = sides[:-2].copy()
    sides_below = sides[2:].copy()
    if grid == "hex":
        sides_above[:, ::2] = 0
        sides_below[:, 1::2] = 0
    above_and_below = padded[:-2, 1:-1] + padded[2:, 1:-1]
    return np.asarray(above_and_below + sides[1:-1] + sides_above + sides_below)
