"""The 3BV of many small games. See kernels/batch_three_bv.cu."""

import numpy as np

from gpucomb.compute.batch_types import Start
from gpucomb.compute.cpu.batch import GameArrays
from gpucomb.compute.cpu.batch_placement import Counts, count_cells
from gpucomb.compute.cpu.batch_step import flood


def three_bv_games(games: GameArrays) -> Counts:
    """Return each game's 3BV, or 0 if its mines are not yet laid."""
    clicks = np.zeros(games.params.count, np.int64)
    is_laid = (games.revealed != 0) | games.lost | (games.params.start == Start.GIVEN)
    for some in games.chunks(np.flatnonzero(is_laid)):
        zeros = games.zeros.take(some, 1)
        clicks[some] = games.shape.cells - games.params.mines - count_cells(games.dilate(zeros))
        while (left := np.flatnonzero(zeros.any(axis=0))).size:  # each turn takes one opening
            some, zeros = some[left], zeros.take(left, 1)
            top = (zeros != 0).argmax(axis=0), np.arange(some.size)
            first = np.zeros_like(zeros)
            first[top] = zeros[top] & -zeros[top]
            zeros &= ~flood(games, first, zeros)
            clicks[some] += 1
    return clicks
