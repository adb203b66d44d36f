"""Judging a guess by the position that would follow it.

For each number that the cell may show, that number is added as a clue, and the position is counted
again. This gives the chance of the number, and the safety of the next move. The score is that of
kernels/exact/guessing.cuh.

Counting the whole board so often would be slow on the host, so there are two short cuts. Only the
clues that are linked to the cell are counted, and all other probabilities stay as they are. And the
total number of mines is ignored: every cell has the median probability as a prior.
"""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.guess_policy import (
    DEAD_SHARE,
    PLENTY_BONUS,
    PROGRESS_BONUS,
    SECOND_SHARE,
    UNLIKELY,
)
from gpucomb.grid import Cell
from gpucomb.solver.counting import Clue, NoSolution, count_solutions, independent_log_weight
from gpucomb.solver.knowledge import Knowledge, cells_in
from gpucomb.symbols import Symbol

_STEPS = 5000  # for each count
_MOST_WORTH = 1 + PROGRESS_BONUS + PLENTY_BONUS


class Lookahead:
    """Compares guesses in a position with no safe cell. Counting may raise BudgetExceeded."""

    def __init__(self, knowledge: Knowledge, of_mine: NDArray[np.float64]) -> None:
        self._shape = knowledge.shape
        unknown = of_mine < 1
        self._risks = dict(zip(cells_in(unknown), of_mine[unknown].tolist(), strict=True))
        # A cell with no unknown neighbour can tell nothing, so it is no next move.
        telling = cells_in(unknown & (knowledge.neighbour_sums(unknown) > 0))
        self._telling = dict.fromkeys(sorted(telling, key=self._risks.__getitem__))
        known_mines = (knowledge.shown > Symbol.EIGHT) & ~unknown
        self.clues = knowledge.clues(knowledge.is_clue, unknown, known_mines, 10 * _STEPS)
        self._density = float(np.median(of_mine[unknown]))
        self._log_weight = independent_log_weight(self._density)
        self._counted: dict[frozenset[Clue], tuple[float, dict[Cell, float]]] = {}

    def best_of(self, cells: list[Cell]) -> Cell:
        """Choose the cell whose outcomes are worth most."""
        best_cell, best_score = cells[0], 0.0
        for cell in cells:
            score = self._score(cell, best_score)
            if score > best_score + 1e-7:
                best_cell, best_score = cell, score
        return best_cell

    def _score(self, cell: Cell, to_beat: float) -> float:
        """Return the mean worth of the numbers that a cell may show, or 0 if below `to_beat`."""
        unseen = safety = 1 - self._risks[cell]
        if safety * _MOST_WORTH <= to_beat:
            return 0
        neighbours = tuple(near for near in self._shape.neighbours(*cell) if near in self._risks)
        linked = self._linked_clues({cell, *neighbours})
        log_all, before = self._count(linked)
        free_cells = sum(near not in before for near in neighbours)
        log_safe = (
            log_all + math.log1p(-before.get(cell, 0)) - free_cells * math.log1p(-self._density)
        )
        clues = [clue._replace(cells=tuple(c for c in clue.cells if c != cell)) for clue in linked]
        score = numbers = 0.0
        for mines in range(len(neighbours) + 1):
            if score + unseen * _MOST_WORTH <= to_beat:
                return 0
            try:
                log_these, risks = self._count([*clues, Clue(cell, neighbours, mines)])
            except NoSolution:
                continue
            chance = safety * math.exp(log_these - log_safe)
            numbers += 1
            if numbers > 1 and unseen - chance < UNLIKELY:
                chance = unseen
            score += chance * self._worth(risks | {cell: 1})
            unseen -= chance
            if unseen < 1e-9:
                break
        return score * DEAD_SHARE if numbers == 1 else score

    def _worth(self, risks: dict[Cell, float]) -> float:
        """Return the safety of the best next moves, with a bonus for progress.

        `risks` holds the probabilities that have changed.
        """
        safe_cells = sum(
            any(
                0 < risks.get(near, self._risks.get(near, 0)) < 1
                for near in self._shape.neighbours(*cell)
            )
            for cell, risk in risks.items()
            if risk == 0
        )
        if safe_cells >= 2:
            return 1 + PROGRESS_BONUS + PLENTY_BONUS * (1 - 2 / safe_cells)
        unchanged = (self._risks[cell] for cell in self._telling if cell not in risks)
        offers = [risk for cell, risk in risks.items() if risk and cell in self._telling]
        offers += [next(unchanged, 1), next(unchanged, 1), 0 if safe_cells else 0.5, 0.5]
        least, second = heapq.nsmallest(2, offers)
        return 1 - least - (second - least) * SECOND_SHARE + safe_cells * PROGRESS_BONUS

    def _count(self, clues: list[Clue]) -> tuple[float, dict[Cell, float]]:
        """Return the logarithm of the weight of all solutions, and each cell's risk."""
        key = frozenset(clues)
        if key not in self._counted:
            counts = count_solutions(
                [clue for clue in clues if clue.cells], self._log_weight, _STEPS
            )
            self._counted[key] = (
                float(np.logaddexp.reduce(counts.log_weights)),
                counts.probabilities,
            )
        return self._counted[key]

    def _linked_clues(self, cells: set[Cell]) -> list[Clue]:
        """Return the clues that touch these cells, or are linked to them by other clues."""
        linked: list[Clue] = []
        unlinked = self.clues
        while found := [clue for clue in unlinked if not cells.isdisjoint(clue.cells)]:
            unlinked = [clue for clue in unlinked if cells.isdisjoint(clue.cells)]
            linked += found
            cells = {cell for clue in found for cell in clue.cells}
        return linked
