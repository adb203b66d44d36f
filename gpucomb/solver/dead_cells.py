"""Dead cells: those that, if safe, can show only one number.

Revealing one tells nothing that was not known. It must be opened in the end, but other guesses may
decide it first, so it is never worth guessing while another cell is left.
"""

import math
from collections.abc import Callable

import numpy as np

from gpucomb.grid import Cell
from gpucomb.solver.counting import BudgetExceeded, NoSolution, WrongTotal
from gpucomb.solver.knowledge import Knowledge, Probabilities
from gpucomb.symbols import Symbol

# On a board of more cells, the clues near a cell are tried first: they settle most dead cells.
_MAX_CELLS_COUNTED_AT_ONCE = 4096
_NEARBY_RADIUS = 6
_STEPS = 300_000
_ANY_DENSITY = 0.5  # only whether a layout is possible matters here


def is_dead(knowledge: Knowledge, probabilities: Probabilities, cell: Cell) -> bool:
    """Tell whether a cell is dead. One that is too hard to count is taken not to be."""
    of_mine = probabilities.of_mine
    if not any(0 < of_mine[near] < 1 for near in knowledge.shape.neighbours(*cell)):
        return True

    def with_any_total(assumed: Knowledge) -> Probabilities:
        return assumed.estimated(_ANY_DENSITY, _STEPS)

    def with_the_total(assumed: Knowledge) -> Probabilities:
        # Exact probabilities add up to the number of hidden mines.
        total = round(np.nansum(of_mine)) + int(np.count_nonzero(knowledge.shown == Symbol.FLAG))
        return assumed.exact(total, _STEPS)

    try:
        if knowledge.shape.cells > _MAX_CELLS_COUNTED_AT_ONCE and _has_one_number(
            *knowledge.around(cell, _NEARBY_RADIUS), with_any_total
        ):
            return True
        is_exact = math.isfinite(probabilities.log_layouts)
        return _has_one_number(knowledge, cell, with_the_total if is_exact else with_any_total)
    except BudgetExceeded:
        return False


def _has_one_number(
    knowledge: Knowledge, cell: Cell, count: Callable[[Knowledge], Probabilities]
) -> bool:
    """If a cell's mean number is not whole, it has several. Otherwise the others are tried."""
    neighbours = knowledge.shape.neighbours(*cell)
    of_mine = count(knowledge.assuming(cell, None)).of_mine
    hidden = [near for near in neighbours if knowledge.hidden[near]]
    known_mines = sum(int(knowledge.shown[near] == Symbol.FLAG) for near in neighbours)
    mean = known_mines + sum(float(of_mine[near]) for near in hidden)
    if not math.isclose(mean, round(mean), abs_tol=1e-6):
        return False
    for number in range(known_mines, known_mines + len(hidden) + 1):
        if number != round(mean):
            try:
                count(knowledge.assuming(cell, number))
            except (NoSolution, WrongTotal):
                continue
            return False
    return True
