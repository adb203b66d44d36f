"""Turning a layout into one that logic alone can finish.

A pass deduces from the first cell and, wherever that stalls, removes mines that are in the way,
until every safe cell is proved. The removed mines then go to random cells, to keep the count exact.
That may block deduction somewhere else, so another pass starts from the beginning. The number of
mines to move falls quickly, and a pass that removes none proves that the layout needs no guess.
"""

from collections.abc import Iterator
from itertools import count

import numpy as np

from gpucomb import progress
from gpucomb.compute.protocols import Backend, Board
from gpucomb.compute.splitmix import random_word
from gpucomb.compute.types import SafeZone
from gpucomb.grid import Cell

MAX_PASSES = 60

# Where the mines are too dense, the number that a pass removes stops falling. The search gives up
# early if a pass removes over this fraction of what was removed this many passes before.
_HOPELESS_FRACTION = 0.7
_PASSES_COMPARED = 4
# A pass that removes no more than this is never hopeless, since the next may succeed by luck.
_FEW_MINES = 60


def remove_guesses(
    backend: Backend, board: Board, seed: int, first: Cell, opening: SafeZone
) -> None:
    """Move mines until deduction from `first` clears the board, or raise ValueError."""
    keys = (random_word(random_word(seed, 1), index) for index in count())
    removed_by_pass: list[int] = []
    while len(removed_by_pass) < MAX_PASSES and not _is_hopeless(removed_by_pass):
        with progress.renamed(f"Making a no-guess board, pass {len(removed_by_pass) + 1}"):
            removed = _run_pass(backend, board, first, keys)
        if removed == 0:
            return
        removed_by_pass.append(removed)
        missing = removed
        while missing:
            missing -= board.place_remaining(opening, invert=False, key=next(keys), draws=missing)
    raise ValueError(
        f'start="no-guess" found no such board in {len(removed_by_pass)} passes: these mines are '
        "too dense for logic alone (the limit is about 30%, and lower on a narrow board)"
    )


def _run_pass(backend: Backend, board: Board, first: Cell, keys: Iterator[int]) -> int:
    """Deduce the whole board, removing mines at each stall, and return how many were removed."""
    deduction = backend.new_deduction(board)
    rows, columns = (backend.asarray(np.array([index]), np.int64) for index in first)
    deduction.mark_known(rows, columns)
    deduction.deduce()
    total = 0
    while deduction.unproved():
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
