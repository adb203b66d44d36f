"""Boards whose openings have each of the shapes that a flood is timed and tested on."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from gpucomb import Game
from gpucomb.bench.board import BoardBenchmark
from gpucomb.grid import Cell

Mask = NDArray[np.bool_]

# From one wall of mines to the next. That leaves a corridor of three zeros between the numbers.
PITCH = 6


def serpentine(rows: int, columns: int) -> Mask:
    """Corridors across the board, joined at alternate ends."""
    mines = np.zeros((rows, columns), bool)
    mines[PITCH - 1 :: 2 * PITCH, :-PITCH] = True
    mines[2 * PITCH - 1 :: 2 * PITCH, PITCH:] = True
    return mines


def upright_serpentine(rows: int, columns: int) -> Mask:
    """Corridors down the board, joined at alternate ends."""
    mines = np.zeros((rows, columns), bool)
    mines[:-PITCH, PITCH - 1 :: 2 * PITCH] = True
    mines[PITCH:, 2 * PITCH - 1 :: 2 * PITCH] = True
    return mines


def spiral(rows: int, columns: int) -> Mask:
    """One corridor that winds from the top left corner to the middle."""
    mines = np.zeros((rows, columns), bool)
    top = PITCH - 1
    left = 0
    bottom = rows - PITCH
    right = columns - PITCH
    while top < bottom and left < right:
        mines[top, max(0, left - 1) : right + 1] = True
        mines[top : bottom + 1, right] = True
        left += PITCH
        top += PITCH
        mines[bottom, left - 1 : right + 1] = True
        mines[top : bottom + 1, left - 1] = True
        bottom -= PITCH
        right -= PITCH
    return mines


def diagonal_corridors(rows: int, columns: int) -> Mask:
    """Corridors at 45 degrees, joined at alternate ends, so that every step is a turn."""
    pitch = 8  # numbers take more of a slanting corridor
    mines = np.zeros((rows, columns), bool)
    for row, cells in enumerate(mines):  # row by row, so that a huge board needs no temporaries
        if row >= pitch:  # these walls stop short of the top and the right,
            cells[(pitch - 1 - row) % (2 * pitch) : columns - pitch : 2 * pitch] = True
        if row < rows - pitch:  # and these, between them, of the left and the bottom
            cells[pitch + (pitch - 1 - row) % (2 * pitch) :: 2 * pitch] = True
    return mines


# Each is flooded from (0, 0).
CORRIDORS: dict[str, Callable[[int, int], Mask]] = {
    "serpentine": serpentine,
    "upright serpentine": upright_serpentine,
    "spiral": spiral,
    "diagonal corridors": diagonal_corridors,
}
SPARSE = "5% mines"
NEAR_PERCOLATION = "most winding"
SHAPES = (SPARSE, NEAR_PERCOLATION, *CORRIDORS)


def make_board(shape: str, grid: str, side: int, backend: str) -> tuple[Game, Cell]:
    """Return a square game of one of SHAPES, with its mines placed, and the cell to flood from."""
    if shape in CORRIDORS:
        return Game.from_mines(CORRIDORS[shape](side, side), grid, backend=backend), (0, 0)
    game = Game(side, side, "5%", grid=grid, seed=1, backend=backend)
    if shape == NEAR_PERCOLATION:
        benchmark = BoardBenchmark.near_percolation(game)
    else:
        benchmark = BoardBenchmark(game)
    benchmark.flood()
    return game, benchmark.first
