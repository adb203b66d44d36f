"""The best guess near the end of a game, found by searching every line of play.

The safest cell is not always the best guess: it may reveal nothing, and leave a second guess to
make. When few layouts still fit the position, the best guess can be found exactly.

First the layouts are listed, by backtracking. Revealing a cell loses in those that have a mine
there, and splits the others by the number that the cell would show. So the most layouts that a
player can win, out of a set, is:

    wins(one layout) = 1
    wins(set) = the maximum, over the cells, of the sum of wins(part) over that cell's parts

All layouts are equally likely, so the cell that reaches the maximum is the best guess.

Both kinds of set are held as the bits of an integer. In a set of cells, such as a layout, bit i is
the i-th undecided cell. In a set of layouts, bit i is the i-th layout.
"""

from collections.abc import Iterator
from typing import NamedTuple

from gpucomb.grid import Cell
from gpucomb.solver.counting import BudgetExceeded
from gpucomb.solver.knowledge import Knowledge, Mask, Probabilities, cells_in
from gpucomb.symbols import Symbol

# The search is exponential, so it is tried only on this many cells, and gives up after some steps.
_MAX_CELLS = 48
_MAX_STEPS = 6000


class _Constraint(NamedTuple):
    """A set of cells that holds exactly this many mines."""

    cells: int
    mines: int


class _Move(NamedTuple):
    """A cell that could be revealed, and what that would tell."""

    cell: Cell
    safe_in: int  # the set of layouts that have no mine there
    parts: list[int]  # the same set, split by the number that the cell shows


def best_guess(knowledge: Knowledge, probabilities: Probabilities) -> Cell | None:
    """Find the guess that wins the most layouts, or None if the search would take too long."""
    undecided = (probabilities.of_mine > 0) & (probabilities.of_mine < 1)
    cells = cells_in(undecided)
    if len(cells) > _MAX_CELLS:
        return None
    bits = {cell: 1 << index for index, cell in enumerate(cells)}
    constraints = _constraints(knowledge, probabilities, undecided, bits)
    try:
        return _Search(knowledge, bits, constraints).best_guess()
    except BudgetExceeded:
        return None


def _constraints(
    knowledge: Knowledge, probabilities: Probabilities, undecided: Mask, bits: dict[Cell, int]
) -> list[_Constraint]:
    """One constraint for each clue, and one for the total number of mines."""
    known_mines = (knowledge.shown > Symbol.EIGHT) & ~undecided & (probabilities.of_mine != 0)
    constraints = []
    for clue in knowledge.clues(knowledge.is_clue, undecided, known_mines):
        constraints.append(_Constraint(sum(bits[cell] for cell in clue.cells), clue.mines))
    # Exact probabilities add up to the number of mines.
    remaining = round(float(probabilities.of_mine[undecided].sum()))
    constraints.append(_Constraint(sum(bits.values()), remaining))
    return constraints


class _Search:
    """The search of one position. Any part of it may raise BudgetExceeded."""

    def __init__(
        self, knowledge: Knowledge, bits: dict[Cell, int], constraints: list[_Constraint]
    ) -> None:
        self._shape = knowledge.shape
        self._bits = bits
        self._constraints = constraints
        self._steps = 0
        self._results: dict[int, tuple[int, Cell | None]] = {}  # of `_best_play`
        self._layouts = list(self._complete(mines=0, index=0))
        self._moves = [self._move(cell) for cell in bits]

    def best_guess(self) -> Cell | None:
        """Find the first guess of the best play. There is none if only one layout fits."""
        every_layout = (1 << len(self._layouts)) - 1
        _, guess = self._best_play(every_layout)
        return guess

    def _complete(self, mines: int, index: int) -> Iterator[int]:
        """Yield each layout that has these mines among the cells before `index`."""
        self._count_step()
        if index == len(self._bits):
            yield mines
            return
        for choice in (mines, mines | (1 << index)):
            if self._is_feasible(choice, index):
                yield from self._complete(choice, index + 1)

    def _is_feasible(self, mines: int, index: int) -> bool:
        """Whether the later cells can still meet each constraint on the cell just decided."""
        for cells, wanted in self._constraints:
            if (cells >> index) & 1:
                remaining = wanted - (mines & cells).bit_count()
                later_cells = (cells >> (index + 1)).bit_count()
                if not 0 <= remaining <= later_cells:
                    return False
        return True

    def _move(self, cell: Cell) -> _Move:
        neighbours = sum(self._bits.get(other, 0) for other in self._shape.neighbours(*cell))
        by_number = [0] * 9
        for index, mines in enumerate(self._layouts):
            if not mines & self._bits[cell]:
                by_number[(mines & neighbours).bit_count()] |= 1 << index
        return _Move(cell, sum(by_number), [part for part in by_number if part])

    def _best_play(self, layouts: int) -> tuple[int, Cell | None]:
        """How many of a set of layouts the best play wins, and its first guess."""
        if layouts.bit_count() <= 1:
            return layouts.bit_count(), None
        if layouts not in self._results:
            self._count_step()
            self._results[layouts] = self._try_moves(layouts)
        return self._results[layouts]

    def _try_moves(self, layouts: int) -> tuple[int, Cell | None]:
        """Try the safest moves first, since no move wins more layouts than it survives."""
        best_wins = 0
        best_cell = None
        moves = sorted(self._moves, key=lambda move: -(move.safe_in & layouts).bit_count())
        for move in moves:
            survivors = move.safe_in & layouts
            if survivors.bit_count() <= best_wins:
                break
            parts = [part & layouts for part in move.parts if part & layouts]
            if len(parts) == 1:  # a dead cell, which tells nothing: see dead_cells.py
                continue
            wins = sum(self._best_play(part)[0] for part in parts)
            if wins > best_wins:
                best_wins = wins
                best_cell = move.cell
            if survivors == layouts:  # information at no risk cannot be beaten
                break
        if best_cell is None:  # all cells are dead, so one layout must be bet on
            return 1, moves[0].cell
        return best_wins, best_cell

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise BudgetExceeded("the endgame is too large to search")
