"""Turning a layout into one that logic alone can finish.

A pass deduces from the first cell and, wherever that stalls, removes mines that are in the way,
until every safe cell is proved. The removed mines then go to random cells, to keep the count exact.
That may block deduction somewhere else, so another pass starts from the beginning. The number of
mines to move falls quickly, and a pass that removes none proves that the layout needs no guess.
"""

import math
from collections.abc import Iterator
from enum import Enum, auto
from fractions import Fraction
from itertools import count

import numpy as np

from gpucomb.compute.protocols import Backend, Board
from gpucomb.compute.splitmix import random_word
from gpucomb.compute.types import SafeZone
from gpucomb.grid import Cell, Shape
from gpucomb.system import progress

MAX_PASSES = 60

_TOO_DENSE = (
    "these mines are too dense for logic alone "
    "(the limit is about 30%, and lower on a narrow board)"
)

# Where the mines are too dense, the number that a pass removes stops falling. The search gives up
# early if a pass removes over this fraction of what was removed this many passes before.
_HOPELESS_FRACTION = 0.7
_PASSES_COMPARED = 4
# A pass that removes no more than this is never hopeless, since the next may succeed by luck.
_FEW_MINES = 60

# The rest of these constants come from experiment. docs/solver.md states them.

# A small board may succeed by luck at any density, and its search is short.
_MAX_LUCKY_CELLS = 1000
# The mines that a large board can take are these fractions of its cells, and a smaller board takes
# more by luck: so many times the square root of its cells.
_LIKELY_DENSITY, _LIKELY_LUCK = 0.27, 1
_POSSIBLE_DENSITY, _POSSIBLE_LUCK = 0.30, 4
# Boards that are two cells wide on the hex grid take only these fractions.
_LIKELY_DENSITY_ON_STRIP = 0.15
_POSSIBLE_DENSITY_ON_STRIP = 0.25
# Boards of up to this width take only this one.
_MAX_NARROW_WIDTH = 8
_LIKELY_DENSITY_IF_NARROW = 0.24

# Logic hardly ever gets past a mine on a line: a board one cell wide, or two on the square grid.
# It succeeds only if its few mines happen to lie at its ends.
_POSSIBLE_MINES_ON_LINE = 200

# A nearly full board succeeds if its few safe cells happen to lie in or beside the opening.
_FEW_SAFE_CELLS = 12
# On a board of up to two cells wide, the passes draw more of them together than luck would.
_FEW_SAFE_CELLS_ON_STRIP = 100
# Where a pass removes this many mines from a board that is not narrow, such luck is too remote.
_MAX_REMOVED_IF_NEARLY_FULL = 20_000


class Outlook(Enum):
    """What will become of the search for a no-guess board."""

    LIKELY_TO_SUCCEED = auto()
    LIKELY_TO_FAIL = auto()  # the search is made, and some seeds may succeed
    REFUSED = auto()  # whatever the seed and the first cell


def no_guess_outlook(shape: Shape, mines: int) -> Outlook:
    """Return how the search would go, judging only by a board's size and number of mines."""
    width = min(shape.rows, shape.columns)
    luck = math.isqrt(shape.cells)
    if width == 1 or (width == 2 and shape.grid == "square"):
        likely, possible = 0, _POSSIBLE_MINES_ON_LINE
    elif width == 2:
        likely = _share(shape, _LIKELY_DENSITY_ON_STRIP)
        possible = _share(shape, _POSSIBLE_DENSITY_ON_STRIP) + _POSSIBLE_LUCK * luck
    else:
        density = _LIKELY_DENSITY_IF_NARROW if width <= _MAX_NARROW_WIDTH else _LIKELY_DENSITY
        likely = _share(shape, density) + _LIKELY_LUCK * luck
        possible = _share(shape, _POSSIBLE_DENSITY) + _POSSIBLE_LUCK * luck

    if mines <= likely:
        return Outlook.LIKELY_TO_SUCCEED
    if mines <= possible or shape.cells <= _MAX_LUCKY_CELLS or _is_nearly_full(shape, mines):
        return Outlook.LIKELY_TO_FAIL
    return Outlook.REFUSED


def require_possible(shape: Shape, mines: int) -> None:
    """Raise ValueError if the search for a no-guess board would be hopeless."""
    if no_guess_outlook(shape, mines) is Outlook.REFUSED:
        raise ValueError(
            f'start="no-guess" cannot have {mines:,} mines on {shape.rows:,} x {shape.columns:,} '
            f"cells: {_TOO_DENSE}"
        )


def remove_guesses(
    backend: Backend, board: Board, mines: int, seed: int, first: Cell, opening: SafeZone
) -> None:
    """Move mines until deduction from `first` clears the board, or raise ValueError."""
    keys = (random_word(random_word(seed, 1), index) for index in count())
    is_wide = min(board.shape.rows, board.shape.columns) > _MAX_NARROW_WIDTH
    needs_luck = is_wide and _is_nearly_full(board.shape, mines)
    max_removed = _MAX_REMOVED_IF_NEARLY_FULL if needs_luck else math.inf
    removed_by_pass: list[int] = []
    while len(removed_by_pass) < MAX_PASSES and not _is_hopeless(removed_by_pass):
        with progress.renamed(f"Making a no-guess board, pass {len(removed_by_pass) + 1}"):
            removed = _run_pass(backend, board, first, keys, max_removed)
        if removed == 0:
            return
        removed_by_pass.append(removed)
        if removed > max_removed:
            break
        missing = removed
        while missing:
            missing -= board.place_remaining(opening, invert=False, key=next(keys), draws=missing)
    passes = "1 pass" if len(removed_by_pass) == 1 else f"{len(removed_by_pass)} passes"
    raise ValueError(f'start="no-guess" found no such board in {passes}: {_TOO_DENSE}')


def _run_pass(
    backend: Backend, board: Board, first: Cell, keys: Iterator[int], max_removed: float
) -> int:
    """Deduce the whole board, and remove mines at each stall. Return how many were removed.

    The pass stops early once it has removed more than `max_removed`.
    """
    deduction = backend.new_deduction(board)
    rows, columns = (backend.asarray(np.array([index]), np.int64) for index in first)
    deduction.mark_known(rows, columns)
    deduction.deduce()
    total = 0
    while total <= max_removed and deduction.unproved():
        removed = deduction.remove_blocking_mines(walls=False, key=next(keys))
        if removed == 0:  # the cells that are left lie behind a wall of proved mines
            removed = deduction.remove_blocking_mines(walls=True, key=next(keys))
        total += removed
        deduction.deduce()
    board.release()  # the next pass, or the first reveal, starts with nothing pending
    return total


def _is_hopeless(removed_by_pass: list[int]) -> bool:
    if len(removed_by_pass) <= _PASSES_COMPARED:
        return False
    latest = removed_by_pass[-1]
    earlier = removed_by_pass[-1 - _PASSES_COMPARED]
    return latest > max(_FEW_MINES, _HOPELESS_FRACTION * earlier)


def _is_nearly_full(shape: Shape, mines: int) -> bool:
    is_strip = min(shape.rows, shape.columns) <= 2
    return shape.cells - mines <= (_FEW_SAFE_CELLS_ON_STRIP if is_strip else _FEW_SAFE_CELLS)


def _share(shape: Shape, fraction: float) -> int:
    """Return a fraction of a board's cells, exactly. The board may be too large for a float."""
    return round(shape.cells * Fraction(fraction))
