"""The exact probability of a mine in every cell of a game."""

# This keeps NDArray as one word in help(), where it would fill a line.
from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.mines.game import Game
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.local import knowledge_of

# The work is done on the host, in several arrays of the board's size.
MAX_EXACT_CELLS = 1 << 22


def probabilities(game: Game) -> NDArray[np.float64]:
    """Compute each cell's exact probability of being a mine.

    It uses only what a player knows: the numbers shown, the exploded mines and the total number of
    mines. Every layout that fits those is taken as equally likely, and marks are ignored.

    Args:
        game: The game, which is not changed.

    Returns:
        A NumPy array of shape (rows, columns), with NaN where a cell is open. A value is exactly
        0 or 1 only where that is certain.

    Raises:
        TypeError: If `game` is not a Game.
        RuntimeError: If the board has over 2**22 cells, or its frontier is too long or too tangled
            to count in a few seconds. `hint` still works on such a game.
    """
    validate.instance("game", game, Game)
    if game.rows * game.columns > MAX_EXACT_CELLS:
        raise BudgetExceeded(
            f"exact probabilities are out of reach on a board of over {MAX_EXACT_CELLS:,} cells"
        )
    knowledge = knowledge_of(game, range(game.rows), range(game.columns))
    return knowledge.exact(game.mines).of_mine
