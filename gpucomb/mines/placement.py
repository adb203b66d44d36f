"""Placing the mines, from a seed or from a mask.

docs/seeds.md defines the layout of a seed. Nothing here may change it.
"""

from collections.abc import Callable
from math import isqrt

import numpy as np

from gpucomb.compute.protocols import Backend, Board
from gpucomb.compute.splitmix import DENSITY_DIGITS, random_word
from gpucomb.compute.tiling import bands
from gpucomb.compute.types import Array, SafeZone
from gpucomb.errors import Mismatch
from gpucomb.grid import Cell, Shape
from gpucomb.mines.no_guess import remove_guesses, require_possible
from gpucomb.mines.params import Params
from gpucomb.system import progress

# `Board.scatter` or `Board.place_remaining`, or a check's own version of one.
Picker = Callable[[SafeZone, bool, int, int], int]

# Chance alone needs a few dozen tries at most. The limit keeps a faulty card from looping for ever.
_MAX_TRIES = 1000


def place_mines(backend: Backend, board: Board, params: Params, first: Cell) -> None:
    """Fill the mine plane from a game's seed. The game's start decides which cells stay safe."""
    assert params.seed is not None
    safe_zone = safe_zone_for(board.shape, params.mines, params.start, first)
    if params.start == "no-guess":
        require_possible(board.shape, params.mines)
    place_uniformly(board.shape, params, safe_zone, board.scatter, board.place_remaining)
    if params.start == "no-guess":
        remove_guesses(backend, board, params.mines, params.seed, first, safe_zone)


def place_uniformly(
    shape: Shape, params: Params, safe_zone: SafeZone, scatter: Picker, top_up: Picker
) -> None:
    """Place a game's mines outside the safe zone, with every layout equally likely.

    A shuffle would be serial. Instead, each cell is first picked independently, at a density that
    falls just short. The few picks that are missing are then drawn at random, in rounds, since a
    draw may hit a cell that is already picked. Neither step favours any cell.
    """
    assert params.seed is not None
    mines = params.mines
    allowed = shape.cells - safe_zone.cells.bit_count()
    # On a board that is mostly mines, it picks the safe cells, so that draws rarely collide.
    invert = 2 * mines > allowed
    wanted = allowed - mines if invert else mines
    # Three standard deviations low, so that the scatter rarely picks too many.
    target = max(0, wanted - 3 * isqrt(wanted))
    density = (target << DENSITY_DIGITS) // max(allowed, 1)

    for attempt in range(_MAX_TRIES):
        key = random_word(random_word(params.seed, 0), attempt)
        picked = scatter(safe_zone, invert, random_word(key, 0), density)
        if picked <= wanted:
            break
    for round_number in range(1, _MAX_TRIES):
        if picked >= wanted:
            break
        picked += top_up(safe_zone, invert, random_word(key, round_number), wanted - picked)
    if picked != wanted:
        raise Mismatch(f"laying mines picked {picked:,} cells, and not {wanted:,}")


def copy_mines(backend: Backend, board: Board, mask: Array) -> int:
    """Store a mask from the host or a card as the layout. Return how many mines it holds."""
    mines = 0
    for rows, columns in bands(*mask.shape):
        progress.report("Copying the mines", rows.start, mask.shape[0])
        band = mask[rows, columns]
        mines += _copy_band(backend, board, (rows.start, columns.start), band)
    if mines == mask.size:
        raise ValueError("mask must leave at least one safe cell, but it is all mines")
    return mines


def _copy_band(backend: Backend, board: Board, corner: Cell, band: Array) -> int:
    """Store a part of a mask, and return its count of mines. Only 0 and 1 are accepted."""
    if band.dtype == bool:
        return board.pack(*corner, backend.asarray(band, bool))
    with backend.device_context():
        if not isinstance(band, np.ndarray):
            band = backend.asarray(band, band.dtype)  # it may be on another card
        # Packing counts as it goes. CuPy's `all` would take seconds to compile its kernels.
        ones = board.pack(*corner, backend.asarray(band == 1, bool))
        if board.pack(*corner, backend.asarray(band != 0, bool)) != ones:
            raise ValueError("mask must hold only booleans, or only 0 and 1")
    return ones


def safe_zone_for(shape: Shape, mines: int, start: str, first: Cell) -> SafeZone:
    """Return the cells that `start` keeps free of mines.

    If the mines leave no room for an opening, only the first cell is kept free. A no-guess start
    then raises ValueError.
    """
    neighbours = shape.neighbours(*first)
    has_room_for_opening = mines < shape.cells - len(neighbours)
    if start == "no-guess" and not has_room_for_opening:
        raise ValueError(
            f'start="no-guess" needs an opening, and {mines} mines leave no room for one'
        )
    cells = [] if start == "any" else [first]
    if start in ("opening", "no-guess") and has_room_for_opening:
        cells += neighbours
    top = first[0] - 1
    left = first[1] - 1
    bits = sum(1 << (3 * (row - top) + column - left) for row, column in cells)
    return SafeZone(top, left, bits)
