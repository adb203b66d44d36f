"""The exact probability of a mine in every cell of a game."""

import numpy as np
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.mines.game import Game
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.local import position_of

MOST_EXACT_CELLS = 1 << 22


def probabilities(game: Game) -> NDArray[np.float64]:
    """Each cell's exact chance of being a mine, from the numbers and the mine count; NaN if open.

    Marks are ignored, and every layout that fits is taken as equally likely. Where exactness is
    out of reach, this raises RuntimeError within seconds.
    """
    validate.instance("game", game, Game)
    if game.rows * game.columns > MOST_EXACT_CELLS:
        raise BudgetExceeded(
            f"exact probabilities are out of reach on a board of over {MOST_EXACT_CELLS:,} cells"
        )
    return position_of(game, range(game.rows), range(game.columns)).exact(game.mines).of_mine
