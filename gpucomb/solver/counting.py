"""Counting every way that the mines could lie around some clues.

Cells that touch the same clues make a box, and boxes linked by clues make a group. A group is
counted in one pass over its boxes, in whole numbers. Arrangements that leave the same mines owing
to the clues in hand are one state, so a long, thin frontier has few. Groups meet only through the
total number of mines. A pass backward then gives each box its share.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb import progress
from gpucomb.grid import Cell

Logs = NDArray[np.float64]

# A step is one way of extending one state. This many take a few seconds, and under 500 MB.
MOST_STEPS = 1_000_000
_COUNT_BITS, _OWED_BITS = 20, 4  # a state is the mines so far, then what each clue in hand is owed


class BudgetExceeded(RuntimeError):
    """Exact chances would take too long."""


class Impossible(Exception):
    """No arrangement fits these clues."""


class Clue(NamedTuple):
    cell: Cell
    cells: tuple[Cell, ...]  # its neighbours that are undecided,
    mines: int  # and how many of them are mines


class Weighing(NamedTuple):
    chances: dict[Cell, float]  # exactly 0 or 1 only where it is certain
    totals: NDArray[np.int_]  # the possible numbers of mines among those cells,
    logs: Logs  # and the logarithm of each one's weight


class _Box(NamedTuple):
    cells: list[Cell]
    clues: tuple[int, ...]


class _Budget:
    def __init__(self, steps: int) -> None:
        self._all = self._left = steps

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise BudgetExceeded(
                f"exact probabilities are out of reach: the frontier is too long or too tangled "
                f"to count in {self._all:,} steps"
            )
        progress.report("Counting arrangements", self._all - self._left, self._all)


def count_solutions(
    clues: Sequence[Clue], log_weight: Callable[[NDArray[np.int_]], Logs], steps: int = MOST_STEPS
) -> Weighing:
    """`log_weight` tells how much an arrangement counts, from its number of mines."""
    budget = _Budget(steps)
    budget.spend(5 * len(clues))
    reaches = tuple(clue.cells for clue in clues)
    groups = [_Group(boxes, clues, budget) for boxes in _linked_boxes(reaches)]
    spreads = [np.zeros(1)]  # of the number of mines, over the groups before each
    for group in groups:
        budget.spend(spreads[-1].size * group.logs.size // 20)
        spreads.append(_convolve(spreads[-1], group.logs))
    totals = sum(group.fewest for group in groups) + np.arange(spreads[-1].size)
    weights = log_weight(totals)
    logs = spreads.pop() + weights
    chances: dict[Cell, float] = {}
    for group in reversed(groups):
        before = spreads.pop()
        if group.logs.size == 1:
            chances |= group.chances(np.zeros(1))
            continue
        shifted = np.lib.stride_tricks.sliding_window_view(weights, before.size)
        chances |= group.chances(np.logaddexp.reduce(shifted + before, axis=1))
        weights = np.logaddexp.reduce(shifted + group.logs[:, None], axis=0)
    return Weighing(chances, totals, logs)


def share(part: float, whole: float) -> float:
    """A ratio that rounding cannot turn into a certainty."""
    if part in (0, whole):
        return float(part != 0)
    return min(max(part / whole, sys.float_info.min), 1 - sys.float_info.epsilon)


class _Group:
    def __init__(self, boxes: list[_Box], clues: Sequence[Clue], budget: _Budget) -> None:
        self._boxes = boxes
        # For each box: the states before it with their counts, and each (state, mines, next state).
        self._layers: list[tuple[dict[int, int], list[tuple[int, int, int]]]] = []
        room: dict[int, int] = {}  # each clue's cells that are still to come
        places: dict[int, int] = {}
        counts = {0: 1}
        for box in boxes:
            size, debts, limits, one_mine = len(box.cells), 0, [], 1
            for clue in box.clues:
                if clue not in room:
                    room[clue], places[clue] = len(clues[clue].cells), _free_place(places)
                    debts += clues[clue].mines << places[clue]
                room[clue] -= size
                limits.append((places[clue], room[clue]))
                one_mine -= 1 << places[clue]
            for clue in box.clues:
                if room[clue] == 0:
                    del places[clue]
            moves = list(_moves(counts, debts, limits, size, one_mine))
            budget.spend(len(moves) * (1 + len(self._layers) // 200))  # counts grow longer too
            if not moves:
                raise Impossible
            self._layers.append((counts, moves))
            ways, after = _WAYS[size], defaultdict[int, int](int)
            for state, mines, following in moves:
                after[following] += counts[state] * ways[mines]
            counts = after
        self.fewest = min(counts)
        self.logs = np.full(max(counts) - self.fewest + 1, -np.inf)
        for mines, count in counts.items():
            self.logs[mines - self.fewest] = math.log(count)

    def chances(self, logs: Logs) -> dict[Cell, float]:
        """Given the weight of all else, for each number of mines in this group."""
        values = logs.tolist()
        least = min(value for value in values if value > -math.inf)
        weights = {at: _whole_number(value - least) for at, value in enumerate(values, self.fewest)}
        chances: dict[Cell, float] = {}
        for box, (counts, moves) in zip(self._boxes[::-1], self._layers[::-1], strict=True):
            ways, before = _WAYS[len(box.cells)], defaultdict[int, int](int)
            everything = with_mines = 0
            for state, mines, following in moves:
                if weight := weights.get(following, 0) * ways[mines]:
                    before[state] += weight
                    everything += counts[state] * weight
                    with_mines += counts[state] * weight * mines
            chances |= dict.fromkeys(box.cells, share(with_mines, everything * len(box.cells)))
            weights = before
        return chances


_WAYS = [[math.comb(size, mines) for mines in range(size + 1)] for size in range(9)]


def _moves(
    states: dict[int, int], debts: int, limits: list[tuple[int, int]], size: int, one_mine: int
) -> Iterator[tuple[int, int, int]]:
    for state in states:
        owing, fewest, most = state + debts, 0, size
        for place, room in limits:
            owed = owing >> place & 15
            if owed < most:
                most = owed
            if owed - room > fewest:
                fewest = owed - room
        for mines in range(fewest, most + 1):
            yield state, mines, owing + mines * one_mine


def _free_place(places: dict[int, int]) -> int:
    taken, place = set(places.values()), _COUNT_BITS
    while place in taken:
        place += _OWED_BITS
    return place


@lru_cache(maxsize=1)  # a lookahead weighs the same cells under several numbers
def _linked_boxes(clues: tuple[tuple[Cell, ...], ...]) -> list[list[_Box]]:
    """Each group, in an order that keeps few clues in hand, by finishing the shortest first."""
    touching, boxed = defaultdict(list), defaultdict(list)
    for number, clue in enumerate(clues):
        for cell in clue:
            touching[cell].append(number)
    for cell, numbers in touching.items():
        boxed[tuple(numbers)].append(cell)
    waiting: list[list[tuple[int, ...]]] = [[] for _ in clues]
    for key in boxed:
        for number in key:
            waiting[number].append(key)
    groups = []
    for first in range(len(clues)):
        in_hand, group = {first} if waiting[first] else set(), []
        while in_hand:
            key = waiting[min(in_hand, key=lambda number: (len(waiting[number]), number))][0]
            group.append(_Box(boxed[key], key))
            for number in key:
                waiting[number].remove(key)
                (in_hand.add if waiting[number] else in_hand.discard)(number)
        if group:
            groups.append(group)
    return groups


def _convolve(first: Logs, second: Logs) -> Logs:
    if second.size == 1:
        return np.asarray(first + second)
    total = np.full(first.size + second.size - 1, -np.inf)
    for at, value in enumerate(second):
        total[at : at + first.size] = np.logaddexp(total[at : at + first.size], first + value)
    return total


def _whole_number(log: float) -> int:
    """exp(log) times 2 ** 60, which no float need hold."""
    if log == -math.inf:
        return 0
    bits, rest = divmod(log, math.log(2))
    return int(math.exp(rest) * 2**60) << int(bits)
