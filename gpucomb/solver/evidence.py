"""Finding the few clues behind a conclusion: that a cell is safe, or that no layout fits."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from gpucomb.grid import Cell
from gpucomb.solver.counting import (
    BudgetExceeded,
    Clue,
    NoSolution,
    SolutionCounts,
    WrongTotal,
    count_solutions,
)
from gpucomb.solver.knowledge import Knowledge, cells_in
from gpucomb.symbols import Symbol

_STEPS = 20_000  # for each count
# How far from a cell its evidence is sought, in cells, one try after another.
_RADII = (1, 2, 3, 5, 8, 16, 48)
# Shortening a list takes one count for each clue, so longer ones are left as they are.
_MAX_CLUES_TO_SHORTEN = 60
# A sentence that named more clues than this would not be read.
_MAX_CLUES_NAMED = 6


def proof_of(knowledge: Knowledge, cell: Cell) -> list[Cell]:
    """Find nearby clues that prove a cell safe, the nearest first.

    The list is empty if there are none, as when the proof needs the total number of mines.
    """
    return _find(knowledge, cell, lambda clues: _count(clues).probabilities.get(cell) == 0)


def name_clues(knowledge: Knowledge, clues: list[Cell], corner: Cell = (0, 0)) -> str:
    """List clues in words: "the 1 at (5, 8) and the 2 at (4, 9)".

    If `knowledge` covers only part of a board, `corner` is the top left cell of that part.
    """
    names = [
        f"the {knowledge.shown[row, column]} at {corner[0] + row, corner[1] + column}"
        for row, column in clues[:_MAX_CLUES_NAMED]
    ]
    if len(clues) > _MAX_CLUES_NAMED:
        names[-1] = f"{len(clues) - _MAX_CLUES_NAMED + 1} more numbers around them"
    return " and ".join([", ".join(names[:-1]), names[-1]] if names[1:] else names)


@contextmanager
def naming_conflicts(
    knowledge: Knowledge, total: int | None, corner: Cell = (0, 0)
) -> Iterator[None]:
    """If counting finds no layout inside this `with`, raise a ValueError that says why."""
    prefix = f"no layout on a {knowledge.shape.grid} grid fits this position"
    try:
        yield
    except NoSolution as error:
        raise ValueError(f"{prefix}: {_describe_conflict(knowledge, error.cell, corner)}") from None
    except WrongTotal as error:
        assert total is not None
        if total < error.fewest:
            cause = f"its numbers need at least {error.fewest:,}"
        elif total > error.most:
            cause = f"its numbers leave room for at most {error.most:,}"
        else:
            cause = "its numbers allow fewer and more, but not that many"
        raise ValueError(f"{prefix}: the total of mines is {total:,}, and {cause}") from None


def _describe_conflict(knowledge: Knowledge, near: Cell, corner: Cell) -> str:
    closed = knowledge.neighbour_sums(knowledge.shown > Symbol.EIGHT)
    exploded = closed - knowledge.neighbour_sums(knowledge.hidden)
    is_too_high = knowledge.shown > closed
    for cell in cells_in(knowledge.is_clue & (is_too_high | (knowledge.shown < exploded)))[:1]:
        name = name_clues(knowledge, [cell], corner)
        if is_too_high[cell]:
            return f"{name} has room for only {closed[cell]} around it"
        return f"{name} has {exploded[cell]} exploded around it"

    clues = _find(knowledge, near, _have_no_solution)
    if clues:
        return f"{name_clues(knowledge, clues, corner)} contradict one another"
    return f"the numbers around {corner[0] + near[0], corner[1] + near[1]} contradict one another"


def _have_no_solution(clues: list[Clue]) -> bool:
    try:
        _count(clues)
    except NoSolution:
        return True
    return False


def _count(clues: list[Clue]) -> SolutionCounts:
    """Count the solutions of some clues, with any number of mines."""
    return count_solutions(clues, lambda totals: np.zeros(totals.size), _STEPS)


def _find(knowledge: Knowledge, cell: Cell, suffice: Callable[[list[Clue]], bool]) -> list[Cell]:
    """Take the clues ever farther around a cell until they suffice, and drop those not needed."""

    def are_enough(clues: list[Clue]) -> bool:
        try:
            return suffice(clues)
        except BudgetExceeded:
            return False

    row, column = cell
    for radius in _RADII:
        nearby = np.zeros(knowledge.shown.shape, bool)
        rows = slice(max(0, row - radius), row + radius + 1)
        columns = slice(max(0, column - radius), column + radius + 1)
        nearby[rows, columns] = True
        clues = knowledge.clues_as_shown(nearby)
        clues.sort(key=lambda clue: math.dist(clue.cell, cell))
        if are_enough(clues):
            return [clue.cell for clue in _shortened(clues, are_enough)]
    return []


def _shortened(clues: list[Clue], are_enough: Callable[[list[Clue]], bool]) -> list[Clue]:
    """Drop each clue that the others can do without, the farthest first."""
    if len(clues) > _MAX_CLUES_TO_SHORTEN:
        return clues
    kept = clues
    for clue in reversed(clues):
        others = [other for other in kept if other is not clue]
        if are_enough(others):
            kept = others
    return kept
