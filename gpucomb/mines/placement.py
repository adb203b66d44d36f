"""Where the mines go: from a seed, or from a mask.

docs/seeds.md defines the layout of a seed. Nothing here may change it.
"""

from itertools import count
from math import isqrt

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
    _lay_evenly(board, params.mines, params.seed, safe_zone)
    if params.start == "no-guess":
        remove_guesses(backend, board, params.seed, first, safe_zone)


def _lay_evenly(board: Board, mines: int, seed: int, safe_zone: SafeZone) -> None:
    allowed = board.shape.cells - safe_zone.cells.bit_count()
    invert = 2 * mines > allowed  # picking the minority keeps the draws from colliding
    wanted = allowed - mines if invert else mines
    # Three standard deviations low, so that the scatter rarely picks too many.
    density = (max(0, wanted - 3 * isqrt(wanted)) << DENSITY_DIGITS) // max(allowed, 1)

    for attempt in count():
        key = random_word(random_word(seed, 0), attempt)
        picked = board.scatter(safe_zone, invert, random_word(key, 0), density)
        if picked <= wanted:
            break
    for round_ in count(1):
        if picked == wanted:
            return
        picked += board.place_remaining(
            safe_zone, invert, random_word(key, round_), wanted - picked
        )


def copy_mines(backend: Backend, board: Board, mask: Array) -> int:
    """Store a mask from either side, band by band, and count its mines."""
    mines = 0
    for down, across in bands(*mask.shape):
        progress.report("Copying the mines", down.start, mask.shape[0])
        band = mask[down, across]
        if band.dtype != bool:
            with backend.device_context():
                band = backend.asarray(band, band.dtype.newbyteorder("="))
                if not ((band == 0) | (band == 1)).all():
                    raise ValueError("mask must hold only booleans, or only 0 and 1")
        mines += board.pack(down.start, across.start, backend.asarray(band, bool))
    if mines == mask.size:
        raise ValueError("mask must leave at least one safe cell, but it is all mines")
    return mines


def _safe_zone(shape: Shape, mines: int, start: str, first: Cell) -> SafeZone:
    cells = [] if start == "any" else [first]
    fits = mines < shape.cells - len(shape.neighbours(*first))
    if start == "no-guess" and not fits:
        raise ValueError(
            f'start="no-guess" needs an opening, and {mines} mines leave no room for one'
        )
    if start in ("opening", "no-guess") and fits:
        cells += shape.neighbours(*first)
    top, left = first[0] - 1, first[1] - 1
    return SafeZone(top, left, sum(1 << 3 * (row - top) + column - left for row, column in cells))
