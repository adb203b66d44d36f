"""What a player sees of a board, or of a window of it, and the chances that follow."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell, Shape, neighbour_sums
from gpucomb.solver.counting import MOST_STEPS, BudgetExceeded, Clue, Logs, count_solutions, share
from gpucomb.symbols import Symbol

Mask = NDArray[np.bool_]

_MOST_PASSES = 12  # of the simplest rule; the counting finds what it leaves


class Probabilities(NamedTuple):
    of_mine: NDArray[np.float64]  # NaN where a cell is not hidden
    log_ways: float = math.inf  # the logarithm of how many layouts fit, where that is known


class Position:
    """Cells are counted from the window's corner, which must be in an even column.

    `shown` holds numbers, FLAG for a cell known to be a mine, and HIDDEN. `cut` tells which of
    the top, bottom, left and right edges have more board beyond them: numbers there are not used.
    """

    def __init__(
        self, shown: NDArray[np.uint8], grid: str, cut: tuple[bool, ...] = (False,) * 4
    ) -> None:
        self.shown, self.shape = shown, Shape(grid, *shown.shape)
        self.hidden: Mask = shown == Symbol.HIDDEN
        self._known_mines: Mask = shown == Symbol.FLAG
        self.is_clue: Mask = shown <= Symbol.EIGHT
        edges = self.is_clue[0], self.is_clue[-1], self.is_clue[:, 0], self.is_clue[:, -1]
        for is_cut, edge in zip(cut, edges, strict=True):
            edge &= not is_cut

    def around(self, values: NDArray[np.number] | Mask) -> NDArray[np.number]:
        """The sum over each cell's neighbours."""
        return neighbour_sums(self.shape.grid, values)

    def clues(self, where: Mask, unknown: Mask, mines: Mask, steps: int = MOST_STEPS) -> list[Clue]:
        """The clues in a region that touch an unknown cell, given the mines that are known."""
        where = where & self.is_clue & (self.around(unknown) > 0)
        if 10 * np.count_nonzero(where) > steps:
            raise BudgetExceeded("exact probabilities are out of reach: the frontier is too long")
        owed = (self.shown - self.around(mines))[where].tolist()
        cells: list[Cell] = [(row, column) for row, column in np.argwhere(where).tolist()]
        return [
            Clue(cell, tuple(near for near in self.shape.neighbours(*cell) if unknown[near]), count)
            for cell, count in zip(cells, owed, strict=True)
        ]

    def clues_as_shown(self, where: Mask) -> list[Clue]:
        return self.clues(where, self.hidden, self._known_mines)

    def exact(self, all_mines: int, steps: int = MOST_STEPS) -> Probabilities:
        """Of a whole board that holds this many mines."""
        chances, unknown, mines = self._simplified()
        clues = self.clues(self.is_clue, unknown, mines, steps)
        sea = int(unknown.sum()) - len({cell for clue in clues for cell in clue.cells})
        left = all_mines - int(mines.sum())
        weighing = count_solutions(clues, lambda totals: _log_ways(sea, left - totals), steps)
        possible = weighing.logs > -np.inf
        at_sea, logs = left - weighing.totals[possible], weighing.logs[possible]
        weights = np.exp(logs - logs.max())
        certain = at_sea.max() == 0 or at_sea.min() == sea
        mean = float(at_sea @ weights / weights.sum())
        chances[unknown] = share(at_sea[0] if certain else min(max(mean, 1e-300), sea - 1e-9), sea)
        _fill(chances, weighing.chances)
        first = int(np.clip(left - weighing.totals[0], 0, sea))
        base = math.lgamma(sea + 1) - math.lgamma(first + 1) - math.lgamma(sea - first + 1)
        return Probabilities(chances, base + float(logs.max() + np.log(weights.sum())))

    def estimated(self, density: float, steps: int = MOST_STEPS) -> Probabilities:
        """As if each cell were a mine by its own chance. A 0 or a 1 is still a proof."""
        chances, unknown, mines = self._simplified()
        density = min(max(density, 0.01), 0.99)
        odds = math.log(density / (1 - density))
        clues = self.clues(self.is_clue, unknown, mines, steps)
        chances[unknown] = density
        _fill(
            chances,
            count_solutions(clues, lambda totals: totals.astype(float) * odds, steps).chances,
        )
        return Probabilities(chances)

    def _simplified(self) -> tuple[NDArray[np.float64], Mask, Mask]:
        """What single clues settle, as chances; the cells that they leave; and all known mines."""
        unknown, mines = self.hidden.copy(), self._known_mines.copy()
        for _ in range(_MOST_PASSES):
            owed, room = self.shown - self.around(mines), self.around(unknown)
            asking = self.is_clue & (room > 0)
            full, settled = asking & (owed == room), asking & ((owed == room) | (owed == 0))
            if not settled.any():
                break
            mines |= unknown & (self.around(full) > 0)
            unknown &= self.around(settled) == 0
        return np.where(self.hidden, mines, np.nan), unknown, mines


def _fill(array: NDArray[np.float64], values: dict[Cell, float]) -> None:
    if values:
        array[tuple(zip(*values, strict=True))] = list(values.values())


def _log_ways(cells: int, mines: NDArray[np.int_]) -> Logs:
    """Of choosing each of these falling counts, relative to the first that can be.

    Built from ratios, since a difference of two huge log-gammas would lose its last digits.
    """
    logs = np.full(mines.size, -np.inf)
    possible = (mines >= 0) & (mines <= cells)
    counts = mines[possible][:-1]
    logs[possible] = np.concatenate(([0], np.log(counts / (cells - counts + 1)).cumsum()))
    return logs
