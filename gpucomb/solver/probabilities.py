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


def probabilities(game: Game | Position) -> NDArray[np.float64]:
    """Compute each cell's exact probability of being a mine.

    It uses only what a player knows: the numbers shown, the exploded mines and the total number of
    mines. Every layout that fits those is taken as equally likely, and marks are ignored.

    Args:
        game: A Game, which is not changed, or a Position.

    Returns:
        A NumPy array of shape (rows, columns), with NaN where a cell is open. A value is exactly
        0 or 1 only where that is certain.

    Raises:
        TypeError: If `game` is neither.
        ValueError: If a Position has no total of mines, or no layout fits it. The message then
            names the numbers that conflict.
        RuntimeError: If the board has over 2**22 cells, or its frontier is too long or too tangled
            to count in a few seconds. `hint` still works on such a game.
    """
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
