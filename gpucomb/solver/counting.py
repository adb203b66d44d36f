"""Exact mine probabilities on the frontier, found by counting the solutions of its clues.

A solution puts mines on the frontier so that every clue is met. There are far too many to list, so
they are counted by dynamic programming, in four steps:

1. Split. Cells that touch exactly the same clues are interchangeable, and form a box. Only the
   number of mines in a box matters: k mines in n cells stand for comb(n, k) solutions. Boxes that
   are linked by clues form a component, and components share no clue.
2. Count forward. A component's boxes are decided one by one. A clue is active from its first box
   to its last. All that the later boxes need to know is a state: how many mines have been placed,
   and how many each active clue still needs. Partial solutions with the same state are merged into
   one count. A frontier is mostly long and thin, so few clues are active at once, and states are
   few. The result is the component's number of solutions for each number of mines.
3. Combine. Components affect one another only through their total number of mines, to which the
   caller gives a weight. Convolving their counts gives, for each component and each number of
   mines in it, the weight of everything outside it.
4. Count backward. Those weights flow back through the states. At each box, the forward count times
   the backward weight is the weight of all solutions through a transition, and so gives the
   probability of a mine in that box.

Steps 2 and 4 use Python's integers, so a probability is 0 or 1 only if that is proved. Step 3 uses
logarithms, because its weights overflow a float. The plain reference for all this is the brute
force in tests/solver/positions.py.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.grid import Cell
from gpucomb.system import progress

# Natural logarithms of weights, with -inf for a weight of 0.
LogWeights = NDArray[np.float64]

# A step is the work of one transition. This many take a few seconds, and under 500 MB.
MAX_STEPS = 1_000_000
# What the other work costs, in steps.
_STEPS_PER_CLUE = 5
_CONVOLUTION_TERMS_PER_STEP = 20
_BOXES_PER_EXTRA_STEP = 200  # counts gain digits along a component, which slows each transition

# A state is packed into one integer, for speed. Its low bits hold the mines placed so far. Above
# them, each active clue has a field that holds the number of mines that it still needs.
_PLACED_BITS = 20
_FIELD_BITS = 4
_FIELD_MASK = (1 << _FIELD_BITS) - 1

# Indexed by a box's size, which is at most 8, and then by its number of mines.
_BINOMIALS = [[math.comb(size, mines) for mines in range(size + 1)] for size in range(9)]

# A state, the number of mines put in the next box, and the state that results.
_Transition = tuple[int, int, int]


class BudgetExceeded(RuntimeError):
    """Counting the solutions would take more steps than were allowed."""


class NoSolution(Exception):
    """The clues contradict one another, somewhere around this cell."""

    def __init__(self, cell: Cell) -> None:
        self.cell = cell


class WrongTotal(Exception):
    """The clues have solutions, but none with the total number of mines.

    `fewest` and `most` bound the totals that they do allow.
    """

    def __init__(self, fewest: int, most: int) -> None:
        self.fewest = fewest
        self.most = most


class Clue(NamedTuple):
    """An open number, as a constraint: exactly `mines` of `cells` are mines."""

    cell: Cell  # where the number is
    cells: tuple[Cell, ...]  # its neighbours that are undecided
    mines: int  # the number, less the known mines around it


class SolutionCounts(NamedTuple):
    """What `count_solutions` has found out about the cells of some clues."""

    probabilities: dict[Cell, float]  # exactly 0 or 1 only where that is certain
    totals: NDArray[np.int_]  # each number of mines in those cells, from the fewest to the most
    log_weights: LogWeights  # for each total, of all the solutions that have it


class _Box(NamedTuple):
    """Cells that all touch the same clues, and the indices of those clues."""

    cells: list[Cell]
    clues: tuple[int, ...]


class _Layer(NamedTuple):
    """What the forward pass keeps at one box, for the backward pass."""

    box: _Box
    counts: dict[int, int]  # of the partial solutions that reach each state before the box
    transitions: list[_Transition]


class _Budget:
    """A limit on work. It counts steps, not seconds, so that every machine gives one result."""

    def __init__(self, steps: int) -> None:
        self._limit = steps
        self._spent = 0

    def spend(self, steps: int) -> None:
        """Record some work and report progress, or raise BudgetExceeded."""
        self._spent += steps
        if self._spent > self._limit:
            raise BudgetExceeded(
                f"exact probabilities are out of reach: the frontier is too long or too tangled "
                f"to count in {self._limit:,} steps"
            )
        progress.report("Counting arrangements", self._spent, self._limit)


def count_solutions(
    clues: Sequence[Clue],
    log_weight: Callable[[NDArray[np.int_]], LogWeights],
    steps: int = MAX_STEPS,
) -> SolutionCounts:
    """Count the solutions of some clues, and find the probability of a mine in each of their cells.

    `log_weight` maps numbers of mines to the weight of one solution with that many. This is how
    the rest of the board comes in. Raises NoSolution, WrongTotal if all solutions weigh 0, or
    BudgetExceeded after `steps` steps.
    """
    budget = _Budget(steps)
    budget.spend(_STEPS_PER_CLUE * len(clues))
    cells_of_clues = tuple(clue.cells for clue in clues)
    components = [_Component(boxes, clues, budget) for boxes in _split(cells_of_clues)]

    # prefixes[i] counts the solutions of the first i components together, by their mines.
    prefixes = [np.zeros(1)]
    for component in components:
        terms = prefixes[-1].size * component.log_counts.size
        budget.spend(terms // _CONVOLUTION_TERMS_PER_STEP)
        prefixes.append(_convolve(prefixes[-1], component.log_counts))
    log_counts = prefixes.pop()
    totals = sum(component.fewest_mines for component in components) + np.arange(log_counts.size)
    weights = log_weight(totals)
    if np.all(log_counts + weights == -np.inf):
        raise WrongTotal(int(totals[0]), int(totals[-1]))
    probabilities = _probabilities(components, prefixes, weights)
    return SolutionCounts(probabilities, totals, log_counts + weights)


def independent_log_weight(density: float) -> Callable[[NDArray[np.int_]], LogWeights]:
    """A `log_weight` for when each cell is a mine with this probability, whatever the total."""
    log_odds = math.log(density / (1 - density))
    return lambda totals: totals.astype(float) * log_odds


def strict_ratio(part: float, whole: float) -> float:
    """Divide so that the result is 0 or 1 only if the ratio is exactly that, never by rounding."""
    if part == 0:
        return 0.0
    if part == whole:
        return 1.0
    return min(max(part / whole, sys.float_info.min), 1 - sys.float_info.epsilon)


def _probabilities(
    components: list["_Component"], prefixes: list[LogWeights], weights: LogWeights
) -> dict[Cell, float]:
    """Run each component's backward pass, with the weight of everything outside it.

    This goes from the last component to the first. `weights` is always indexed by the mines in the
    components that are still to do, and includes the solutions of those that are done.
    """
    probabilities: dict[Cell, float] = {}
    for component, prefix in zip(reversed(components), reversed(prefixes), strict=True):
        if component.log_counts.size == 1:  # its number of mines is fixed, so weights cancel out
            probabilities |= component.probabilities(np.zeros(1))
            continue
        # table[i, j] is the weight for i extra mines in this component and j in the earlier ones.
        table = np.lib.stride_tricks.sliding_window_view(weights, prefix.size)
        outside = np.logaddexp.reduce(table + prefix, axis=1)
        probabilities |= component.probabilities(outside)
        weights = np.logaddexp.reduce(table + component.log_counts[:, None], axis=0)
    return probabilities


class _Component:
    """Boxes that are linked by clues. Creating one runs its forward pass.

    `log_counts[i]` is the logarithm of the number of its solutions with `fewest_mines + i` mines.
    """

    def __init__(self, boxes: list[_Box], clues: Sequence[Clue], budget: _Budget) -> None:
        self._layers: list[_Layer] = []
        active = _ActiveClues(clues)
        counts = {0: 1}
        for box in boxes:
            transitions = list(active.transitions(box, counts))
            budget.spend(len(transitions) * (1 + len(self._layers) // _BOXES_PER_EXTRA_STEP))
            if not transitions:
                raise NoSolution(box.cells[0])
            self._layers.append(_Layer(box, counts, transitions))
            binomials = _BINOMIALS[len(box.cells)]
            next_counts: dict[int, int] = defaultdict(int)
            for state, mines, next_state in transitions:
                next_counts[next_state] += counts[state] * binomials[mines]
            counts = next_counts

        # No clue is active any more, so each state is just a number of mines.
        self.fewest_mines = min(counts)
        self.log_counts = np.full(max(counts) - self.fewest_mines + 1, -np.inf)
        for mines, count in counts.items():
            self.log_counts[mines - self.fewest_mines] = math.log(count)

    def probabilities(self, outside: LogWeights) -> dict[Cell, float]:
        """Run the backward pass. `outside` weighs all else, and is indexed like `log_counts`."""
        logs = outside.tolist()
        smallest = min(log for log in logs if log > -math.inf)
        # For each state, the weight of all the ways to finish from it.
        weights = {
            mines: _integer_exp(log - smallest) for mines, log in enumerate(logs, self.fewest_mines)
        }
        probabilities: dict[Cell, float] = {}
        for box, counts, transitions in reversed(self._layers):
            binomials = _BINOMIALS[len(box.cells)]
            earlier_weights: dict[int, int] = defaultdict(int)
            total_weight = 0
            weighted_mines = 0
            for state, mines, next_state in transitions:
                weight = weights.get(next_state, 0) * binomials[mines]
                if weight:
                    earlier_weights[state] += weight
                    weight_through = counts[state] * weight
                    total_weight += weight_through
                    weighted_mines += weight_through * mines
            probability = strict_ratio(weighted_mines, total_weight * len(box.cells))
            probabilities |= dict.fromkeys(box.cells, probability)
            weights = earlier_weights
        return probabilities


class _ActiveClues:
    """The clues that a forward pass has begun and not finished, and their fields in a state."""

    def __init__(self, clues: Sequence[Clue]) -> None:
        self._clues = clues
        self._shifts: dict[int, int] = {}  # where each active clue's field starts
        self._cells_left: dict[int, int] = {}  # each clue's cells in the boxes still to come

    def transitions(self, box: _Box, states: dict[int, int]) -> Iterator[_Transition]:
        """Move past the next box, and list every way to fill it from each of these states."""
        size = len(box.cells)
        new_needs = 0  # the fields of the clues that begin at this box
        per_mine = 1  # a mine adds 1 to the mines placed, and takes 1 from each clue's field
        limits = []
        for index in box.clues:
            if index not in self._shifts:
                clue = self._clues[index]
                self._shifts[index] = self._free_shift()
                self._cells_left[index] = len(clue.cells)
                new_needs += clue.mines << self._shifts[index]
            self._cells_left[index] -= size
            limits.append((self._shifts[index], self._cells_left[index]))
            per_mine -= 1 << self._shifts[index]
        for index in box.clues:
            if self._cells_left[index] == 0:  # its field ends at 0, so another clue can have it
                del self._shifts[index]
        return _transitions(states, size, new_needs, per_mine, limits)

    def _free_shift(self) -> int:
        taken = set(self._shifts.values())
        shift = _PLACED_BITS
        while shift in taken:
            shift += _FIELD_BITS
        return shift


def _transitions(
    states: dict[int, int], size: int, new_needs: int, per_mine: int, limits: list[tuple[int, int]]
) -> Iterator[_Transition]:
    """A box takes no more mines than any clue needs, and no fewer than its later cells allow.

    This is the solver's innermost loop, which is why it compares in place of calling min and max.
    """
    for state in states:
        entered = state + new_needs
        fewest = 0
        most = size
        for shift, cells_left in limits:
            needed = (entered >> shift) & _FIELD_MASK
            if needed < most:
                most = needed
            if needed - cells_left > fewest:
                fewest = needed - cells_left
        for mines in range(fewest, most + 1):
            yield state, mines, entered + mines * per_mine


@lru_cache(maxsize=1)  # the lookahead counts the same cells once for each number that it tries
def _split(cells_of_clues: tuple[tuple[Cell, ...], ...]) -> list[list[_Box]]:
    """Group the cells into boxes, and the boxes into components.

    The number of states grows with the number of active clues. So the next box in a component
    always comes from the active clue that is nearest to being finished.
    """
    boxes = boxes_of(cells_of_clues)
    boxes_left: list[list[tuple[int, ...]]] = [[] for _ in cells_of_clues]  # of each clue
    for key in boxes:
        for index in key:
            boxes_left[index].append(key)

    components = []
    for first in range(len(cells_of_clues)):
        if not boxes_left[first]:
            continue
        component = []
        active = {first}
        while active:
            nearest = min(active, key=lambda index: (len(boxes_left[index]), index))
            key = boxes_left[nearest][0]
            component.append(_Box(boxes[key], key))
            for index in key:
                boxes_left[index].remove(key)
                if boxes_left[index]:
                    active.add(index)
                else:
                    active.discard(index)
        components.append(component)
    return components


def boxes_of(cells_of_clues: tuple[tuple[Cell, ...], ...]) -> dict[tuple[int, ...], list[Cell]]:
    """The cells of each box, keyed by the indices of the clues that they touch."""
    clues_of_cell = defaultdict(list)
    for index, cells in enumerate(cells_of_clues):
        for cell in cells:
            clues_of_cell[cell].append(index)
    boxes = defaultdict(list)
    for cell, indices in clues_of_cell.items():
        boxes[tuple(indices)].append(cell)
    return boxes


def _convolve(first: LogWeights, second: LogWeights) -> LogWeights:
    """Convolve two sequences that are given, and returned, as logarithms."""
    if second.size == 1:
        return np.asarray(first + second)
    result = np.full(first.size + second.size - 1, -np.inf)
    for start, log in enumerate(second):
        stop = start + first.size
        result[start:stop] = np.logaddexp(result[start:stop], first + log)
    return result


def _integer_exp(log: float) -> int:
    """exp(log) as an integer of any size, scaled by 2**60 to keep a float's precision."""
    if log == -math.inf:
        return 0
    exponent, rest = divmod(log, math.log(2))
    return int(math.exp(rest) * 2**60) << int(exponent)
