"""Masks of cells that come into many small games. See kernels/batch_masks.cu."""

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.cpu.batch import GameArrays
from gpucomb.compute.cpu.batch_placement import Counts, count_cells
from gpucomb.compute.cpu.batch_step import flood, lay_ready


def pack_games(games: GameArrays, mask: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Give every game a layout, and count its mines."""
    for some in games.chunks(np.arange(games.params.count)):
        games.set_mines(some, games.pack(mask[some]))
    games.open[:] = 0
    return count_cells(games.mine).astype(np.uint32)


def reveal_masks(games: GameArrays, mask: NDArray[np.bool_]) -> Counts:
    """Open every cell of a mask as one move, and count the safe cells that open in each game."""
    before = games.revealed.astype(np.int64)
    games.steps += 1
    by_game = mask.reshape(len(mask), -1)
    playing = np.flatnonzero(by_game.any(axis=1) & ~(games.won | games.lost))
    lay_ready(games, playing, by_game.argmax(axis=1))
    for some in games.chunks(playing):
        is_open = games.open.take(some, 1) | games.pack(mask[some])
        games.open[:, some] = is_open = flood(games, is_open, games.zeros.take(some, 1))
        mines = games.mine.take(some, 1)
        games.revealed[some] = revealed = count_cells(is_open & ~mines)
        games.lost[some] = lost = (is_open & mines).any(axis=0)
        games.won[some] = ~lost & (revealed == games.shape.cells - games.params.mines)
        games.show_all(some)
    opened: Counts = games.revealed - before
    return opened
