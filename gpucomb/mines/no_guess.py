"""Turning a layout into one that logic alone can finish.

A pass deduces from the first cell and, wherever that stalls, removes mines that are in the way.
Those then go to random cells, and the next pass starts over. A pass that removed none is the proof.
"""

from itertools import count

import numpy as np

from gpucomb import progress
from gpucomb.compute.protocols import Backend, Board
from gpucomb.compute.splitmix import random_word
from gpucomb.compute.types import SafeZone
from gpucomb.grid import Cell

MOST_PASSES = 60
# Below the limit of density, each pass removes a small share of what the last did. A small board
# may still get lucky; one that keeps removing this many will not.
_HOPELESS_MINES, _PASSES_COMPARED = 60, 4


def remove_guesses(
    backend: Backend, board: Board, seed: int, first: Cell, opening: SafeZone
) -> None:
    keys = (random_word(random_word(seed, 1), index) for index in count())
    start = [backend.asarray(np.array([at]), np.int64) for at in first]
    history: list[int] = []
    while len(history) < MOST_PASSES and not _is_hopeless(history):
        deduction = backend.new_deduction(board)
        removed = 0
        with progress.renamed(f"Making a no-guess board, pass {len(history) + 1}"):
            deduction.mark_known(*start)
            deduction.deduce()
            while deduction.unproved():
                unproved_mines = deduction.remove_blocking_mines(False, next(keys))
                removed += unproved_mines or deduction.remove_blocking_mines(True, next(keys))
                deduction.deduce()
            board.release()  # the next pass, or the first reveal, starts with nothing pending
        if removed == 0:
            return
        history.append(removed)
        while removed:
            removed -= board.place_remaining(opening, False, next(keys), removed)
    raise ValueError(
        f'start="no-guess" found no such board in {len(history)} passes: these mines are too dense '
        "for logic alone (the limit is about 30%, and lower on a narrow board)"
    )


def _is_hopeless(history: list[int]) -> bool:
    earlier = history[:-_PASSES_COMPARED][-1:]
    return bool(earlier) and history[-1] > max(_HOPELESS_MINES, 0.7 * earlier[0])
