"""3BV, the usual measure of how much work a layout takes to clear.

An opening is a connected group of zeros, which one click reveals along with its border. Every other
safe cell takes a click of its own. 3BV is the number of openings plus the number of those cells.

It is counted on the host, in bands of columns, so that any size of board fits. Within a band, each
vertical run of zeros is a node of a graph, runs that touch are joined, and the openings are the
connected components. An opening may span bands, so each band also takes in the last column of the
band before, with a label for the opening of each run there.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress, validate
from gpucomb.compute.tiling import BAND_CELLS
from gpucomb.grid import neighbour_sums
from gpucomb.mines.game import Game, state_of

_Mask = NDArray[np.bool_]
_Indices = NDArray[np.int64]

# Whether a cell borders a zero depends on the mines up to two columns away.
_MARGIN = 2


def three_bv(game: Game) -> int:
    """Compute a layout's 3BV: the fewest left clicks that clear it, with no flags or chords.

    Args:
        game: The game, which is not changed. Only its layout matters, not the moves made.

    Returns:
        The number of openings, plus the number of safe cells that no opening reveals.

    Raises:
        TypeError: If `game` is not a Game.
        RuntimeError: If there is no layout yet. The first reveal places the mines.
    """
    validate.instance("game", game, Game)
    with state_of(game).lock:
        return _count_in_bands(game)


def _count_in_bands(game: Game) -> int:
    # An even width makes every band start in an even column, as neighbour_sums needs.
    width = max(2, BAND_CELLS // game.rows // 2 * 2)
    total = 0
    carried = np.zeros(0, np.int64)  # the label of each run in the column before the band
    for left in range(0, game.columns, width):
        progress.report("Counting 3BV", left, game.columns)
        margin = min(left, _MARGIN)
        mines = game.mine_mask(columns=slice(left - margin, left + width + _MARGIN))
        zeros = ~mines & (neighbour_sums(game.grid, mines) == 0)
        isolated = ~(mines | zeros) & (neighbour_sums(game.grid, zeros) == 0)
        total += int(isolated[:, margin : margin + width].sum())

        # The openings that are carried in will be counted again, perhaps joined into fewer.
        total -= np.unique(carried).size
        first = 0 if left == 0 else margin - 1
        columns = zeros[:, first : margin + width].T
        openings, carried = _count_openings(game.grid, columns, first % 2, carried)
        total += openings
    return total


def _count_openings(
    grid: str, zeros: _Mask, parity: int, carried: _Indices
) -> tuple[int, _Indices]:
    """Count the openings in a band, and label each run in its last column with its opening.

    `zeros` is indexed by column and then by row, and `parity` is that of its first column on the
    board. `carried` holds the labels that the band before gave to the runs in that column.
    """
    starts_run = zeros.copy()
    starts_run[:, 1:] &= ~zeros[:, :-1]
    runs = (
        starts_run.cumsum().reshape(zeros.shape) - 1
    )  # the number of the run that each zero is in

    # Join each run in the first column to the first one with the same label.
    _, first_with_label, label_index = np.unique(carried, return_index=True, return_inverse=True)
    edges = [(np.arange(carried.size), first_with_label[label_index])]
    edges += _touching_runs(grid, zeros, starts_run, runs, parity)

    labels = _connected_components(int(starts_run.sum()), edges)
    count = int((labels == np.arange(labels.size)).sum())
    last_runs = runs[-1][starts_run[-1]]
    return count, labels[last_runs]


def _touching_runs(
    grid: str, zeros: _Mask, starts_run: _Mask, runs: _Indices, parity: int
) -> list[tuple[_Indices, _Indices]]:
    """The pairs of runs that touch, from each column to the next."""
    every_row = np.s_[:]
    all_but_last = np.s_[:-1]
    all_but_first = np.s_[1:]
    # The rows of a cell and of its neighbour to the right, and the columns that lack that neighbour
    # on a hex grid. There, even columns touch the row below, and odd ones the row above.
    odd_columns = np.s_[1 - parity :: 2]
    even_columns = np.s_[parity::2]
    directions = [
        (all_but_last, all_but_first, odd_columns),
        (all_but_first, all_but_last, even_columns),
        (every_row, every_row, None),
    ]
    edges = []
    for left_rows, right_rows, lacking_on_hex in directions:
        left = np.s_[:-1, left_rows]
        right = np.s_[1:, right_rows]
        # Two runs first meet where one of them starts, so the later contacts add nothing.
        touching = zeros[left] & zeros[right] & (starts_run[left] | starts_run[right])
        if grid == "hex" and lacking_on_hex is not None:
            touching[lacking_on_hex] = False
        edges.append((runs[left][touching], runs[right][touching]))
    return edges


def _connected_components(nodes: int, edges: list[tuple[_Indices, _Indices]]) -> _Indices:
    """Label each node with the lowest node of its component, by a union-find on whole arrays."""
    sources = np.concatenate([source for source, _ in edges])
    targets = np.concatenate([target for _, target in edges])
    labels = np.arange(nodes)
    while sources.size:
        # Attach each root to a lower one that it touches, and then compress the paths.
        labels[np.maximum(sources, targets)] = np.minimum(sources, targets)
        compressed = labels[labels]
        while not np.array_equal(compressed, labels):
            labels = compressed
            compressed = labels[labels]
        is_unjoined = labels[sources] != labels[targets]
        sources = labels[sources[is_unjoined]]
        targets = labels[targets[is_unjoined]]
    return labels
