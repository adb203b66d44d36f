"""Choosing a cell to reveal when none is proved safe.

If few layouts fit, endgame.py finds the best guess exactly. Otherwise this is a heuristic, in two
steps. It lists a few candidates: the safest cells, with a bonus for those likely to be a 0. Then it
looks one move ahead from each, and takes the one likeliest to survive both this move and the next.
A dead cell is passed over (dead_cells.py). The constants are tuned for the win rate, which
`gpucomb solve --games N` measures.
"""

import math
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell
from gpucomb.mines.game import Game, state_of
from gpucomb.solver import endgame
from gpucomb.solver.counting import (
    BudgetExceeded,
    Clue,
    NoSolution,
    count_solutions,
    independent_log_weight,
)
from gpucomb.solver.dead_cells import is_dead
from gpucomb.solver.knowledge import Knowledge, Mask, Probabilities
from gpucomb.symbols import Symbol

# These two are in cells. The second is intermediate's size.
_MAX_CELLS_STARTED_NEAR_CORNER = 4096
_MAX_CELLS_FOR_LESS_INSET = 256
# On a larger board, a guess is chosen within this many cells of the best-scored one. Each candidate
# costs passes over all that is looked at, and a large board has many that are dead.
_MAX_CELLS_SEARCHED = 4096
_SEARCH_RADIUS = 12
_MARGIN = 6  # of clues around those
# Each candidate costs up to nine counts of its component.
_MAX_CANDIDATES = 5
# More cells than that are ranked, because those with equal scores count only once.
_CELLS_RANKED = 4 * _MAX_CANDIDATES
# A candidate must score more than this fraction of the best score.
_MIN_RELATIVE_SCORE = 0.9
# A 0 opens its neighbours too, so a cell sure to be one would score this much more.
_OPENING_BONUS = 0.15
# A next move that is proved safe usually leads to more, so it is worth this much over 1.
_PROGRESS_BONUS = 0.1
# The lookahead stops at a number whose probability is under this fraction of the likeliest's.
_UNLIKELY_NUMBER = 0.25
# The budget for each count in the lookahead.
_LOOKAHEAD_STEPS = 5000


def first_cell(game: Game) -> Cell:
    """Choose a first reveal.

    With no opening promised, it is a corner, which is the likeliest cell to be a 0. With one, it is
    near a corner on a small board, since an opening there settles cells that would otherwise be
    guessed last. On a large board, and for a no-guess layout, it is the middle. A no-guess layout
    that has been placed keeps the cell that it was made for.
    """
    no_guess_start = state_of(game).no_guess_start
    if no_guess_start is not None:
        return no_guess_start
    if game.start not in ("opening", "no-guess"):
        return 0, 0
    cells = game.rows * game.columns
    if game.start == "no-guess" or cells > _MAX_CELLS_STARTED_NEAR_CORNER:
        return game.rows // 2, game.columns // 2
    inset = 2 if cells <= _MAX_CELLS_FOR_LESS_INSET else 3
    return min(inset, game.rows // 2), min(inset, game.columns // 2)


def choose_guess(
    knowledge: Knowledge, probabilities: Probabilities, among: Mask | None = None
) -> Cell:
    """Choose the cell to reveal, from the whole position or only from the cells in `among`."""
    if probabilities.log_layouts < math.log(endgame.MAX_LAYOUTS):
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

    while scores.any():
        candidates = _candidates(scores)
        cell = candidates[0]
        if len(candidates) > 1 and not (probabilities.of_mine == 0).any():
            with suppress(BudgetExceeded):
                cell = _Lookahead(knowledge, probabilities, may_be_safe).best_of(candidates)
        if not is_dead(knowledge, probabilities, cell):
            return cell
        scores[cell] = 0
    return best_scored


def _choose_near(
    cell: Cell, knowledge: Knowledge, probabilities: Probabilities, among: Mask
) -> Cell:
    """Choose the cell to reveal from those in `among` that are near one of them."""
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
    opening = np.where(has_cells_to_open, all_neighbours_safe, 0)
    return np.where(may_be_safe, safety * (1 + _OPENING_BONUS * opening), 0)


def _candidates(scores: NDArray[np.float64]) -> list[Cell]:
    """The few cells that score nearly the best, in falling order.

    Cells with the same score are mostly alike, as the corners are, so only the first is kept.
    """
    ranked = np.argsort(-scores, axis=None, kind="stable")[:_CELLS_RANKED].tolist()
    by_score: dict[float, Cell] = {}
    for index in ranked:
        by_score.setdefault(round(scores.flat[index], 9), divmod(index, scores.shape[1]))
    threshold = _MIN_RELATIVE_SCORE * max(by_score)
    cells = [cell for score, cell in by_score.items() if score > threshold]
    return cells[:_MAX_CANDIDATES]


class _Lookahead:
    """Judges a guess by how safe the move after it would be.

    For each number that the cell may show, it adds that number as a clue and counts again. This
    gives the probability of the number, and the safest cell afterwards. Counting the whole board
    that often would be slow, so it takes two shortcuts. It counts only the clues that are linked
    to the cell, and takes all other probabilities to stay as they are. And it ignores the total
    number of mines, and gives every cell the median probability as a prior.
    """

    def __init__(
        self, knowledge: Knowledge, probabilities: Probabilities, may_be_safe: Mask
    ) -> None:
        self._shape = knowledge.shape
        self._may_be_safe = may_be_safe
        self._safety = np.where(may_be_safe, 1 - probabilities.of_mine, 0)
        known_mines = (knowledge.shown > Symbol.EIGHT) & ~may_be_safe
        # Only some of these clues are counted at a time, so there may be more than one count takes.
        steps = 10 * _LOOKAHEAD_STEPS
        self._clues = knowledge.clues(knowledge.is_clue, may_be_safe, known_mines, steps)
        density = float(np.median(probabilities.of_mine[may_be_safe]))
        self._log_weight = independent_log_weight(density)

    def best_of(self, cells: list[Cell]) -> Cell:
        """Choose the cell whose own safety, times that of the next move, is the highest."""
        best_cell = cells[0]
        best_score = 0.0
        for cell in cells:
            safety = self._safety[cell]
            if safety * (1 + _PROGRESS_BONUS) <= best_score:
                continue  # even a proved next move is too little
            score = safety * self._next_safety(cell)
            if score > best_score:
                best_cell = cell
                best_score = score
        return best_cell

    def _next_safety(self, cell: Cell) -> float:
        """The safety of the best next move, averaged over the numbers that a safe cell may show."""
        neighbours = tuple(n for n in self._shape.neighbours(*cell) if self._may_be_safe[n])
        clues, affected = self._linked_clues(cell, neighbours)
        safest_elsewhere = self._best_safety_outside(affected)
        log_weights = []
        safeties = []
        for mines in range(len(neighbours) + 1):
            new_clues = [clue for clue in (*clues, Clue(cell, neighbours, mines)) if clue.cells]
            try:
                counts = count_solutions(new_clues, self._log_weight, _LOOKAHEAD_STEPS)
            except NoSolution:
                continue
            risk = min(counts.probabilities.values(), default=1)
            safety = max(1 - risk, safest_elsewhere)
            if risk == 0:
                safety += _PROGRESS_BONUS
            safeties.append(safety)
            log_weights.append(float(np.logaddexp.reduce(counts.log_weights)))
            if log_weights[-1] < max(log_weights) + math.log(_UNLIKELY_NUMBER):
                break  # higher numbers are rarer still
        weights = np.exp(np.subtract(log_weights, max(log_weights)))
        return float(np.average(safeties, weights=weights))

    def _linked_clues(
        self, cell: Cell, neighbours: tuple[Cell, ...]
    ) -> tuple[list[Clue], set[Cell]]:
        """The clues that revealing a cell can affect, with it taken as safe, and their cells."""
        affected = {cell, *neighbours}
        clues: list[Clue] = []
        unlinked = self._clues
        while True:
            linked = [clue for clue in unlinked if not affected.isdisjoint(clue.cells)]
            if not linked:
                return clues, affected
            unlinked = [clue for clue in unlinked if affected.isdisjoint(clue.cells)]
            for clue in linked:
                affected.update(clue.cells)
                others = tuple(other for other in clue.cells if other != cell)
                clues.append(clue._replace(cells=others))

    def _best_safety_outside(self, cells: set[Cell]) -> float:
        safety = self._safety.copy()
        rows, columns = zip(*cells, strict=True)
        safety[rows, columns] = 0
        return float(safety.max())
