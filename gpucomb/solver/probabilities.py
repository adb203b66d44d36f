"""The exact probability of a mine in every cell of a game or a position."""

# This keeps NDArray as one word in help(), where it would fill a line.
from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gpucomb.mines.game import Game
from gpucomb.mines.position import Position
from gpucomb.mines.visible import visible_of
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.evidence import naming_conflicts
from gpucomb.solver.local import whole_knowledge

# The work is done on the host, in several arrays of the board's size.
MAX_EXACT_CELLS = 1 << 22


def probabilities_of(game: Game | Position) -> NDArray[np.float64]:
    """Count a game or a position on the host. Raises as `gpucomb.probabilities` does."""
    board = visible_of(game)
    total = board.total_mines
    if total is None:
        raise ValueError(
            "probabilities need the total number of mines, and this position has none: "
            "give it, as in Position(position.symbols(), mines=99, grid=position.grid)"
        )
    if board.shape.cells > MAX_EXACT_CELLS:
        raise BudgetExceeded(
            f"exact probabilities are out of reach on a board of over {MAX_EXACT_CELLS:,} cells"
        )
    knowledge = whole_knowledge(board)
    with naming_conflicts(knowledge, total):
        return knowledge.exact(total).of_mine
