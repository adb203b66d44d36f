"""Choosing a cell to reveal when none is proved safe.

The first of these rules that applies decides, as in kernels/exact/guessing.cuh:

1. With few layouts left, endgame.py finds the best guess exactly.
2. A 50/50 that no clue can ever settle is taken at once.
3. The best-ranked cells are candidates, and lookahead.py chooses among them. A dead cell is passed
   over (dead_cells.py).

The constants are in compute/guess_policy.py.
"""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.guess_policy import (
    CANDIDATES,
    DEAD_SHARE,
    ENDGAME_LAYOUTS,
    LEAST_RANK_SHARE,
    ZERO_BONUS,
)
from gpucomb.grid import Cell, Shape
from gpucomb.mines.game import Game, state_of
from gpucomb.solver import endgame
from gpucomb.solver.counting import (
    BudgetExceeded,
    Clue,
    boxes_of,
)
from gpucomb.solver.dead_cells import is_dead
from gpucomb.solver.knowledge import Knowledge, Mask, Probabilities
from gpucomb.solver.lookahead import Lookahead

_MAX_CELLS_STARTED_NEAR_CORNER = 4096
_MAX_CELLS_FOR_LESS_INSET = 256  # the size of intermediate
# Each candidate for a guess costs a pass over the area that is searched, so that area is limited.
_MAX_CELLS_SEARCHED = 4096
_SEARCH_RADIUS = 12  # on a larger board, the candidates lie this near the best-scored cell
_MARGIN = 6  # the clues this far beyond the candidates are read too


def first_cell(game: Game) -> Cell:
    """Choose a first reveal.

    With no opening promised, it is a corner, which is the likeliest cell to be a 0. With one, it is
    near a corner on a small board, since an opening there settles cells that would otherwise be
    guessed last. On a large board, and for a no-guess layout, it is the middle. A no-guess layout
    that has been placed keeps the cell that it was made for.
    """
    no_guess_start = state_of(game).no_guess_start
    return no_guess_start or first_cell_of(state_of(game).shape, game.start)


def first_cell_of(shape: Shape, start: str) -> Cell:
    """Choose the first reveal of a board that has no mines yet. See `first_cell`."""
    if start not in ("opening", "no-guess"):
        return 0, 0
    if start == "no-guess" or shape.cells > _MAX_CELLS_STARTED_NEAR_CORNER:
        return shape.rows // 2, shape.columns // 2
    inset = 2 if shape.cells <= _MAX_CELLS_FOR_LESS_INSET else 3
    return min(inset, shape.rows // 2), min(inset, shape.columns // 2)


def choose_guess(
    knowledge: Knowledge, probabilities: Probabilities, among: Mask | None = None
) -> Cell:
    """Choose the cell to reveal, from the whole position or only from the cells in `among`."""
    if probabilities.log_layouts < math.log(ENDGAME_LAYOUTS + 0.5):
        cell = endgame.best_guess(knowledge, probabilities)
        if cell is not None:
            return cell
    may_be_safe = probabilities.of_mine < 1
    scores = _scores(knowledge, probabilities, may_be_safe)
    if among is not None:
        scores[~among] = 0
    best_scored = _candidates(scores)[0]
    if probabilities.of_mine[best_scored] == 0:
        return best_scored
    if knowledge.shape.cells > _MAX_CELLS_SEARCHED:
        return _choose_near(best_scored, knowledge, probabilities, scores > 0)

    lookahead = None
    if not (probabilities.of_mine == 0).any():
        with suppress(BudgetExceeded):
            lookahead = Lookahead(knowledge, probabilities.of_mine)
            for cell in _forced_guesses(knowledge, lookahead.clues, may_be_safe):
                if scores[cell] and not is_dead(knowledge, probabilities, cell):
                    return cell
    while scores.any():
        candidates = _candidates(scores)
        cell = candidates[0]
        if lookahead and len(candidates) > 1:
            with suppress(BudgetExceeded):
                cell = lookahead.best_of(candidates)
        if not is_dead(knowledge, probabilities, cell):
            return cell
        scores[cell] = 0
    return best_scored


def _forced_guesses(knowledge: Knowledge, clues: list[Clue], unknown: Mask) -> Iterator[Cell]:
    """Yield the cells of each pair that holds at most one mine, and that no clue can tell apart.

    Such a guess can never be avoided. Making it first gives its number to the later guesses.
    """
    boxes = boxes_of(tuple(clue.cells for clue in clues))
    for indices, pair in boxes.items():
        if len(pair) == 2 and any(clues[index].mines == 1 for index in indices):
            first, second = (set(knowledge.shape.neighbours(*cell)) for cell in pair)
            if not any(unknown[cell] for cell in (first ^ second) - set(pair)):
                yield from sorted(pair)


def _choose_near(
    cell: Cell, knowledge: Knowledge, probabilities: Probabilities, among: Mask
) -> Cell:
    """Choose the cell to reveal from those in `among` that are near `cell`."""
    area, (row, column) = knowledge.around(cell, _SEARCH_RADIUS + _MARGIN)
    top, left = cell[0] - row, cell[1] - column
    part = np.s_[top : top + area.shape.rows, left : left + area.shape.columns]
    rows, columns = np.indices(area.shown.shape)
    is_near = np.maximum(abs(rows - row), abs(columns - column)) <= _SEARCH_RADIUS
    chosen = choose_guess(area, Probabilities(probabilities.of_mine[part]), among[part] & is_near)
    return top + chosen[0], left + chosen[1]


def _scores(
    knowledge: Knowledge, probabilities: Probabilities, may_be_safe: Mask
) -> NDArray[np.float64]:
    """Each cell's probability of being safe, raised if it may be a 0. Other cells score 0."""
    safety = np.where(may_be_safe, 1 - probabilities.of_mine, 1)
    # This takes the neighbours to be independent, and leaves out the known mines.
    all_neighbours_safe = np.exp(knowledge.neighbour_sums(np.log(safety)))
    has_cells_to_open = knowledge.neighbour_sums(may_be_safe) > 0
    factor = np.where(has_cells_to_open, 1 + ZERO_BONUS * all_neighbours_safe, DEAD_SHARE)
    return np.where(may_be_safe, safety * factor, 0)


def _candidates(scores: NDArray[np.float64]) -> list[Cell]:
    """The few cells that score nearly the best, in falling order.

    Cells with the same score are mostly alike, as the corners are, so only the first is kept.
    """
    rounded = scores.round(9).ravel()
    near_best = np.flatnonzero(rounded >= LEAST_RANK_SHARE * rounded.max())
    _, firsts = np.unique(-rounded[near_best], return_index=True)
    return [divmod(index, scores.shape[1]) for index in near_best[firsts[:CANDIDATES]].tolist()]
