"""All that can be said of a position, for `gpucomb analyse` and the window."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell
from gpucomb.mines.position import Position
from gpucomb.mines.visible import visible_of
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.evidence import naming_conflicts
from gpucomb.solver.hints import Hint, hint, safe_hint_from
from gpucomb.solver.knowledge import cells_in
from gpucomb.solver.local import density_of, whole_knowledge
from gpucomb.solver.public import probabilities

NO_TOTAL = "the total of mines is not known"


class Analysis(NamedTuple):
    """A position's probabilities, or as much as is proved without them, and its best move."""

    of_mine: NDArray[np.float64]  # NaN where a cell is open, or its probability is not known
    why_inexact: str | None  # why only some cells have a probability, of 0 or 1
    best_move: Hint | None

    @property
    def safe_cells(self) -> list[Cell]:
        """The hidden cells that are proved safe."""
        return cells_in(self.of_mine == 0)

    @property
    def sure_mines(self) -> list[Cell]:
        """The hidden cells that are proved to be mines."""
        return cells_in(self.of_mine == 1)


def analyse(position: Position) -> Analysis:
    """Analyse a position. ValueError, naming the conflict, if no layout fits it."""
    best_move = hint(position, to_win=True)
    of_mine, why_inexact = _best_probabilities(position)
    if best_move is not None:
        if best_move.mine_probability == 0:
            of_mine[best_move.row, best_move.column] = 0
        elif (of_mine == 0).any():  # a hint examines only a part of a large or tangled board
            best_move = safe_hint_from(position, of_mine)
    return Analysis(of_mine, why_inexact, best_move)


def _best_probabilities(position: Position) -> tuple[NDArray[np.float64], str | None]:
    """The exact probabilities or, with the reason why they are out of reach, the certain ones."""
    if position.mines is None:
        return _certainties(position, may_count=True), NO_TOTAL
    try:
        return probabilities(position), None
    except BudgetExceeded as error:
        return _certainties(position, may_count=False), str(error)


def _certainties(position: Position, may_count: bool) -> NDArray[np.float64]:
    """Give 0 or 1 to the cells that the numbers alone decide or, failing that, single clues do."""
    board = visible_of(position)
    knowledge = whole_knowledge(board)
    with naming_conflicts(knowledge, position.mines):
        of_mine, unknown, _ = knowledge.apply_single_clues()
        of_mine[unknown] = np.nan
        if may_count:
            with suppress(BudgetExceeded):
                of_mine = knowledge.estimated(density_of(board)).of_mine
    return np.where((of_mine == 0) | (of_mine == 1), of_mine, np.nan)
