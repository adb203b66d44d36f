"""A layout's openings, and its 3BV. Both are counted where the game lives, by labelling."""

# This keeps NumPy's aliases as one word in help().
from __future__ import annotations

from typing import overload

import numpy as np
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.compute.cpu.flooding.runs import Components
from gpucomb.compute.tiling import STRIP_COLUMNS
from gpucomb.compute.types import Array
from gpucomb.grid import neighbour_sums
from gpucomb.mines.batch import Batch, batch_state_of
from gpucomb.mines.game import Game, state_of
from gpucomb.symbols import Symbol
from gpucomb.system import memory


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


@overload
def three_bv(game: Game) -> int: ...
@overload
def three_bv(game: Batch) -> Array: ...
def three_bv(game: Game | Batch) -> int | Array:
    """Return the 3BV of a game's layout: the fewest left clicks that clear it.

    That is one click for each opening, and one for each safe cell that no opening reveals.
    A Batch gives an int64 array of its own backend, with 0 for a game that has no mines yet.

    Raises:
        RuntimeError: The first reveal has not yet laid the mines.
        MemoryError: There is no room to count them.
    """
    if isinstance(game, Batch):
        with batch_state_of(game).reading() as games:
            return games.three_bv_games()
    validate.instance("game", game, Game)
    state = state_of(game)
    with state.lock:
        return len(state.opening_sizes()) + state.count_isolated()


def three_bv_done(game: Game) -> int:
    """How much of its 3BV a game has done. This works on the host, in a few bytes a cell.

    An opening is done once all its zeros are open, and any other click once its cell is.
    """
    with state_of(game).lock:
        mines = game.mine_mask()
        is_open = game.symbols() <= Symbol.EIGHT
    zeros = ~mines & (neighbour_sums(game.grid, mines) == 0)
    isolated = ~mines & ~zeros & (neighbour_sums(game.grid, zeros) == 0)
    labelled = Components(game.grid, _as_words(zeros))
    unfinished = np.unique(labelled.holding(_as_words(zeros & ~is_open)))
    return labelled.count - unfinished.size + int(np.count_nonzero(isolated & is_open))


def _as_words(cells: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Pack a mask as Components takes it: an even number of rows, between two empty strips."""
    packed = np.packbits(cells, axis=1, bitorder="little")
    word_bytes = STRIP_COLUMNS // 8
    after = -packed.shape[1] % word_bytes + word_bytes
    return np.pad(packed, ((0, len(cells) % 2), (word_bytes, after))).view("<u8")
