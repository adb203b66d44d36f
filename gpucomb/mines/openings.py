"""A layout's openings, and its 3BV. Both are counted where the game lives, by labelling."""

# This keeps NumPy's aliases as one word in help().
from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gpucomb import memory, validate
from gpucomb.mines.game import Game, state_of


def openings(game: Game) -> NDArray[np.int64]:
    """Return the number of zeros in each opening of a game's layout, largest first.

    An opening is a connected set of zeros, all of which one click would open. Marks and cells
    that are open already make no difference.

    Returns:
        A 1-D int64 NumPy array, on either backend. It is empty if the layout has no zero.

    Raises:
        RuntimeError: The first reveal has not yet laid the mines.
        MemoryError: There is no room to count them.
    """
    validate.instance("game", game, Game)
    sizes = state_of(game).opening_sizes()
    memory.require_on_host(8 * len(sizes), f"a list of {len(sizes):,} openings")
    return sizes.largest_first()


def three_bv(game: Game) -> int:
    """Return the 3BV of a game's layout: the fewest left clicks that clear it.

    That is one click for each opening, and one for each safe cell that no opening reveals.

    Raises:
        RuntimeError: The first reveal has not yet laid the mines.
        MemoryError: There is no room to count them.
    """
    validate.instance("game", game, Game)
    state = state_of(game)
    with state.lock:
        return len(state.opening_sizes()) + state.count_isolated()
