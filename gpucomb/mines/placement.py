"""Placing the mines, from a seed or from a mask.

docs/seeds.md defines the layout of a seed. Nothing here may change it.
"""

from itertools import count
from math import isqrt

import numpy as np

from gpucomb import progress
from gpucomb.compute.protocols import Backend, Board
from gpucomb.compute.splitmix import DENSITY_DIGITS, random_word
from gpucomb.compute.tiling import bands
from gpucomb.compute.types import Array, SafeZone
from gpucomb.grid import Cell, Shape
from gpucomb.mines.no_guess import remove_guesses
from gpucomb.mines.params import Params


def place_mines(backend: Backend, board: Board, params: Params, first: Cell) -> None:
    """Fill the mine plane from a game's seed, keeping its promise to the first cell."""
    assert params.seed is not None
    safe_zone = _safe_zone(board.shape, params.mines, params.start, first)
    _place_uniformly(board, params.mines, params.seed, safe_zone)
    if params.start == "no-guess":
        remove_guesses(backend, board, params.seed, first, safe_zone)


def _place_uniformly(board: Board, mines: int, seed: int, safe_zone: SafeZone) -> None:
    """Place exactly this many mines outside the safe zone, with every layout equally likely.

    A shuffle would be serial. Instead, each cell is first picked independently, at a density that
    falls just short. The few picks that are missing are then drawn at random, in rounds, since a
    draw may hit a cell that is already picked. Neither step favours any cell.
    """
    allowed = board.shape.cells - safe_zone.cells.bit_count()
    # On a board that is mostly mines, it picks the safe cells, so that draws rarely collide.
    invert = 2 * mines > allowed
    wanted = allowed - mines if invert else mines
    # Three standard deviations low, so that the scatter rarely picks too many.
    target = max(0, wanted - 3 * isqrt(wanted))
    density = (target << DENSITY_DIGITS) // max(allowed, 1)

    for attempt in count():
        key = random_word(random_word(seed, 0), attempt)
        picked = board.scatter(safe_zone, invert, random_word(key, 0), density)
        if picked <= wanted:
            break
    round_number = 1
    while picked != wanted:
        round_key = random_word(key, round_number)
        picked += board.place_remaining(safe_zone, invert, round_key, wanted - picked)
        round_number += 1


def copy_mines(backend: Backend, board: Board, mask: Array) -> int:
    """Store a mask from the host or a card, band by band, and count its mines."""
    mines = 0
    for rows, columns in bands(*mask.shape):
        progress.report("Copying the mines", rows.start, mask.shape[0])
        band = mask[rows, columns]
        mines += _copy_band(backend, board, (rows.start, columns.start), band)
    if mines == mask.size:
        raise ValueError("mask must leave at least one safe cell, but it is all mines")
    return mines


def _copy_band(backend: Backend, board: Board, corner: Cell, band: Array) -> int:
    """Store a part of a mask, and count its mines. ValueError unless it holds only 0 and 1."""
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


def _safe_zone(shape: Shape, mines: int, start: str, first: Cell) -> SafeZone:
    """The cells that `start` keeps free. With no room for an opening, only the first cell is."""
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
    bits = 0
    for row, column in cells:
        bits |= 1 << (3 * (row - top) + (column - left))
    return SafeZone(top, left, bits)
