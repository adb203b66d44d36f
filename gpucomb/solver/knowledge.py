"""What a player sees of a board, or of an area of it, and the probabilities that follow."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell, Shape, neighbour_sums
from gpucomb.solver.counting import (
    MAX_STEPS,
    BudgetExceeded,
    Clue,
    LogWeights,
    NoSolution,
    WrongTotal,
    count_solutions,
    independent_log_weight,
    strict_ratio,
)
from gpucomb.symbols import Symbol

Mask = NDArray[np.bool_]

# Passes of the single-clue rule only make counting cheaper. It finds whatever they leave.
_MAX_PASSES = 12
# A low estimate, so that a hopeless frontier is refused before its clues are even listed.
_MIN_STEPS_PER_CLUE = 10


class Probabilities(NamedTuple):
    """Each cell's probability of being a mine. It is exactly 0 or 1 only where that is proved."""

    of_mine: NDArray[np.float64]  # NaN where a cell is not hidden
    log_layouts: float = math.inf  # the logarithm of how many layouts fit, where that is known


class CutEdges(NamedTuple):
    """Which edges of an area have more of the board beyond them."""

    top: bool = False
    bottom: bool = False
    left: bool = False
    right: bool = False


class Knowledge:
    """The numbers and known mines of a board, or of an area that starts in an even column.

    `shown` holds the numbers, FLAG for a cell known to be a mine, and HIDDEN for the rest. Cells
    are counted from its corner. A number on a cut edge has neighbours out of sight, so it is not
    used as a clue.
    """

    def __init__(self, shown: NDArray[np.uint8], grid: str, cut: CutEdges | None = None) -> None:
        self.shown = shown
        self.shape = Shape(grid, *shown.shape)
        self.hidden: Mask = shown == Symbol.HIDDEN
        self._known_mines: Mask = shown == Symbol.FLAG
        self.is_clue: Mask = shown <= Symbol.EIGHT
        if cut is not None:
            self.is_clue[0] &= not cut.top
            self.is_clue[-1] &= not cut.bottom
            self.is_clue[:, 0] &= not cut.left
            self.is_clue[:, -1] &= not cut.right

    def neighbour_sums(self, values: NDArray[np.number] | Mask) -> NDArray[np.number]:
        """Sum the values over each cell's neighbours."""
        return neighbour_sums(self.shape.grid, values)

    def clues(self, where: Mask, unknown: Mask, mines: Mask, steps: int = MAX_STEPS) -> list[Clue]:
        """List the clues in `where` that touch an unknown cell, given the mines that are known.

        Raises BudgetExceeded if they are too many to count in `steps`.
        """
        where = where & self.is_clue & (self.neighbour_sums(unknown) > 0)
        if _MIN_STEPS_PER_CLUE * np.count_nonzero(where) > steps:
            raise BudgetExceeded("exact probabilities are out of reach: the frontier is too long")
        remaining = (self.shown - self.neighbour_sums(mines))[where].tolist()
        clues = []
        for cell, count in zip(cells_in(where), remaining, strict=True):
            undecided = tuple(other for other in self.shape.neighbours(*cell) if unknown[other])
            clues.append(Clue(cell, undecided, count))
        return clues

    def clues_as_shown(self, where: Mask) -> list[Clue]:
        """List the clues in `where` as the player sees them, with nothing deduced."""
        return self.clues(where, self.hidden, self._known_mines)

    def assuming(self, cell: Cell, number: int | None) -> "Knowledge":
        """Return this with one more cell known to be safe and, unless None, to show a number."""
        shown = self.shown.copy()
        shown[cell] = number or 0
        other = Knowledge(shown, self.shape.grid)
        other.is_clue = self.is_clue.copy()
        other.is_clue[cell] = number is not None
        return other

    def around(self, cell: Cell, radius: int) -> tuple["Knowledge", Cell]:
        """Return the area within about this distance of a cell, and where that cell is in it."""
        row, column = cell
        top = max(0, row - radius)
        left = max(0, column - radius) // 2 * 2
        bottom = row + radius + 1
        right = column + radius + 1
        cut = CutEdges(top > 0, bottom < self.shape.rows, left > 0, right < self.shape.columns)
        area = Knowledge(self.shown[top:bottom, left:right], self.shape.grid, cut)
        area.is_clue &= self.is_clue[top:bottom, left:right]
        return area, (row - top, column - left)

    def drop_half_of_the_clues(self) -> None:
        """Stop using every other number. Deductions from a subset of the clues stay valid."""
        rows, columns = np.nonzero(self.is_clue)
        self.is_clue[rows[::2], columns[::2]] = False

    def exact(self, total_mines: int, steps: int = MAX_STEPS) -> Probabilities:
        """Compute the exact probabilities of a whole board that holds this many mines.

        The mines that a solution of the frontier leaves over lie anywhere in the interior. So each
        solution is weighted by the number of ways to put them there. Raises as
        `count_solutions` does.
        """
        of_mine, unknown, mines = self.apply_single_clues()
        clues = self.clues(self.is_clue, unknown, mines, steps)
        frontier = {cell for clue in clues for cell in clue.cells}
        interior = int(unknown.sum()) - len(frontier)
        remaining = total_mines - int(mines.sum())
        try:
            counts = count_solutions(
                clues, lambda totals: _relative_log_binomials(interior, remaining - totals), steps
            )
        except WrongTotal as on_frontier:
            known = total_mines - remaining
            fewest = known + on_frontier.fewest
            raise WrongTotal(fewest, known + on_frontier.most + interior) from None

        possible = counts.log_weights > -np.inf
        log_weights = counts.log_weights[possible]
        weights = np.exp(log_weights - log_weights.max())
        interior_mines = remaining - counts.totals[possible]
        of_mine[unknown] = _interior_probability(interior, interior_mines, weights)
        _assign(of_mine, counts.probabilities)

        # The weights were relative to the first number of mines that the interior can hold.
        first = int(np.clip(remaining - counts.totals[0], 0, interior))
        log_relative_layouts = float(log_weights.max() + np.log(weights.sum()))
        return Probabilities(of_mine, _log_binomial(interior, first) + log_relative_layouts)

    def estimated(self, density: float, steps: int = MAX_STEPS) -> Probabilities:
        """Estimate the probabilities of an area, whose number of mines is not known.

        Before the clues, each cell is taken to be a mine with probability `density`. That rules
        out no solution, so a 0 or a 1 is still a proof. Raises as `count_solutions` does.
        """
        of_mine, unknown, mines = self.apply_single_clues()
        density = min(max(density, 0.01), 0.99)
        clues = self.clues(self.is_clue, unknown, mines, steps)
        counts = count_solutions(clues, independent_log_weight(density), steps)
        of_mine[unknown] = density
        _assign(of_mine, counts.probabilities)
        return Probabilities(of_mine)

    def apply_single_clues(self) -> tuple[NDArray[np.float64], Mask, Mask]:
        """Decide the neighbours of each clue that needs all of them as mines, or none of them.

        Returns the probabilities so far, the cells that are still unknown, and all known mines.
        Raises NoSolution at a number that is, or becomes, too high or too low for its neighbours.
        """
        unknown = self.hidden.copy()
        mines = self._known_mines.copy()
        for passes in range(_MAX_PASSES + 1):
            remaining = self.shown - self.neighbour_sums(mines)
            undecided = self.neighbour_sums(unknown)
            is_wrong = self.is_clue & ((remaining < 0) | (remaining > undecided))
            if is_wrong.any():
                raise NoSolution(cells_in(is_wrong)[0])
            is_active = self.is_clue & (undecided > 0)
            needs_all = is_active & (remaining == undecided)
            is_decisive = needs_all | (is_active & (remaining == 0))
            if passes == _MAX_PASSES or not is_decisive.any():
                break
            mines |= unknown & (self.neighbour_sums(needs_all) > 0)
            unknown &= self.neighbour_sums(is_decisive) == 0
        return np.where(self.hidden, mines, np.nan), unknown, mines


def cells_in(mask: Mask) -> list[Cell]:
    """List the cells that are set in a mask, in reading order."""
    return [(row, column) for row, column in np.argwhere(mask).tolist()]


def _assign(array: NDArray[np.float64], values: dict[Cell, float]) -> None:
    if values:
        rows, columns = zip(*values, strict=True)
        array[rows, columns] = list(values.values())


def _interior_probability(
    cells: int, mines: NDArray[np.int_], weights: NDArray[np.float64]
) -> float:
    """The probability of each interior cell, from the weight of each number of mines there."""
    if mines.max() == 0 or mines.min() == cells:
        return strict_ratio(mines[0], cells)
    # A tiny weight may round to 0, which must not make the mean look like a certainty.
    mean = float(mines @ weights / weights.sum())
    return strict_ratio(min(max(mean, 1e-300), cells - 1e-9), cells)


def _log_binomial(cells: int, mines: int) -> float:
    return math.lgamma(cells + 1) - math.lgamma(mines + 1) - math.lgamma(cells - mines + 1)


def _relative_log_binomials(cells: int, mines: NDArray[np.int_]) -> LogWeights:
    """log comb(cells, m) for each m in `mines`, less that of the first m that is possible.

    `mines` falls by 1 at a time. The result is built from the ratio of each term to the one before,
    since a difference of two huge log-gammas would lose its last digits.
    """
    logs = np.full(mines.size, -np.inf)
    possible = (mines >= 0) & (mines <= cells)
    counts = mines[possible][:-1]
    log_ratios = np.log(counts / (cells - counts + 1))
    logs[possible] = np.concatenate(([0], log_ratios.cumsum()))[: possible.sum()]
    return logs
