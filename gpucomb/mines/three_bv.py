"""3BV: the openings, and the safe cells that no opening reveals. On the host, in bands."""

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress, validate
from gpucomb.compute.tiling import BAND_CELLS
from gpucomb.grid import neighbour_sums
from gpucomb.mines.game import Game, state_of

Labels = NDArray[np.int64]


def three_bv(game: Game) -> int:
    """The fewest left clicks that clear the layout. RuntimeError before the mines are laid."""
    validate.instance("game", game, Game)
    with state_of(game).lock:
        return _count_in_bands(game)


def _count_in_bands(game: Game) -> int:
    width, total = max(2, BAND_CELLS // game.rows // 2 * 2), 0
    carried = np.zeros(0, np.int64)  # the opening of each run of zeros in the column before a band
    for left in range(0, game.columns, width):
        progress.report("Counting 3BV", left, game.columns)
        margin = min(left, 2)
        mines = game.mine_mask(columns=slice(left - margin, left + width + 2))
        zeros = ~mines & (neighbour_sums(game.grid, mines) == 0)
        lone = ~(mines | zeros) & (neighbour_sums(game.grid, zeros) == 0)
        total += int(lone[:, margin : margin + width].sum()) - np.unique(carried).size
        first = margin // 2
        openings, carried = _openings(game.grid, zeros[:, first : margin + width].T, first, carried)
        total += openings
    return total


def _openings(
    grid: str, columns: NDArray[np.bool_], parity: int, carried: Labels
) -> tuple[int, Labels]:
    """How many there are, and which one each run of the last column is in."""
    starts = columns.copy()
    starts[:, 1:] &= ~columns[:, :-1]
    runs = starts.cumsum().reshape(columns.shape) - 1
    _, firsts, which = np.unique(carried, return_index=True, return_inverse=True)
    links = [(np.arange(carried.size), firsts[which])]
    level, higher, lower = np.s_[:], np.s_[:-1], np.s_[1:]
    for slant, (ours, theirs) in enumerate(((higher, lower), (lower, higher), (level, level))):
        touching = (
            columns[:-1, ours] & columns[1:, theirs] & (starts[:-1, ours] | starts[1:, theirs])
        )
        if grid == "hex" and slant < 2:  # even columns slant down, and odd ones up
            touching[(slant + parity + 1) % 2 :: 2] = False
        links.append((runs[:-1, ours][touching], runs[1:, theirs][touching]))

    one, other = map(np.concatenate, zip(*links, strict=True))
    labels = np.arange(int(starts.sum()))
    while one.size:  # hang each tree on a lower one that it touches, and flatten them
        labels[np.maximum(one, other)] = np.minimum(one, other)
        while not np.array_equal(flatter := labels[labels], labels):
            labels = flatter
        apart = labels[one] != labels[other]
        one, other = labels[one[apart]], labels[other[apart]]
    return int((labels == np.arange(labels.size)).sum()), labels[runs[-1][starts[-1]]]
