"""A board that beams cover, as the generator fills it and changes it.

Filling visits the cells in random order. Each that is still empty becomes an emitter, and grows
four beams of random lengths into the empty cells around it. A repair erases some emitters,
and fills their cells again.

A seed's puzzle depends on the order of every random draw here, so reordering them changes it.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from gpucomb.beams.logic import STEPS
from gpucomb.beams.state import Beam
from gpucomb.grid import Cell
from gpucomb.system import progress

Item = TypeVar("Item")

_CELLS_PER_REPORT = 4096

# The rest of these constants apply only to unique puzzles.

# The longest that a beam is first grown.
_MAX_NEW_LENGTH = 9
# A new beam's length is the best of this many draws, since longer beams mean fewer emitters
# and fewer repairs.
_LENGTH_DRAWS = 16
# The largest number that one glyph can show.
MAX_ENERGY = 19

# How often a repair erases a neighbour too. Some shapes have no good filling of their own.
_NEIGHBOUR_PROBABILITY = 0.1


class SolvedBoard:
    """Emitters and their beams. After `fill` or a repair, they cover every cell."""

    def __init__(self, rows: int, columns: int, seed: int, unique: bool) -> None:
        self.rows = rows
        self.columns = columns
        self._unique = unique
        # random() is the one method whose results Python keeps the same between versions.
        self._random = random.Random(seed).random
        self.lengths: dict[Cell, list[int]] = {}  # of each emitter's four beams
        self.owners: dict[Cell, Beam] = {}  # the beam that covers each cell
        self._changed: set[Cell] = set()  # the emitters placed or changed by the last repair

    @property
    def energies(self) -> dict[Cell, int]:
        """Each emitter's energy, which is the total length of its beams."""
        return {emitter: sum(lengths) for emitter, lengths in self.lengths.items()}

    # Filling

    def fill(self, cells: Iterable[Cell]) -> None:
        """Cover each of these cells that is empty, in random order."""
        shuffled = self._shuffled(cells)
        for done, cell in enumerate(shuffled):
            if (done + 1) % _CELLS_PER_REPORT == 0:
                progress.report("Placing emitters", done, len(shuffled))
            if self._is_empty(cell):
                self._place_emitter(cell)

    def _place_emitter(self, cell: Cell) -> None:
        self._changed.add(cell)
        self.lengths[cell] = [0] * 4
        for direction in self._shuffled(range(4)):
            for _ in range(self._random_length(cell, direction)):
                self._grow(cell, direction)
        if not any(self.lengths[cell]):
            self._avoid_zero(cell)

    def _random_length(self, emitter: Cell, direction: int) -> int:
        """Draw a length for a new beam, from 0 to as far as the cells are empty."""
        if self._unique:
            limit = min(_MAX_NEW_LENGTH, MAX_ENERGY - sum(self.lengths[emitter]))
            draws = _LENGTH_DRAWS
        else:
            limit = max(self.rows, self.columns)
            draws = 1
        room = 0
        while room < limit and self._is_empty(along(emitter, direction, room + 1)):
            room += 1
        return max(int(self._random() * (room + 1)) for _ in range(draws))

    def _avoid_zero(self, emitter: Cell) -> None:
        """Get rid of an emitter of energy 0, if possible.

        A neighbour's beam grows over the emitter's cell. Failing that, in a unique puzzle, the
        emitter takes the tip of a neighbour's beam.
        """
        beams = list(self._beams_able_to_enter(emitter))
        if not self._unique:  # a plain puzzle only lengthens beams, and starts no new one
            beams = [
                (other, direction) for other, direction in beams if self.lengths[other][direction]
            ]
        if beams:
            del self.lengths[emitter]
            self._grow(*self._shuffled(beams)[0])
        elif self._unique:
            for direction in self._shuffled(range(4)):
                if self._release_tip(along(emitter, direction, 1)):
                    self._grow(emitter, direction)
                    return

    # Repairing

    def regrow_each(self, emitters: set[Cell]) -> set[Cell]:
        """Regrow these emitters one by one. Return every emitter that was placed or changed."""
        self._changed = set()
        for emitter in self._shuffled(sorted(emitters)):
            if emitter not in self.lengths:  # it was erased as a neighbour
                continue
            if self._random() < _NEIGHBOUR_PROBABILITY:
                neighbours = self._shuffled(self._neighbouring_emitters(emitter))
                self._regrow([emitter, *neighbours[:1]])
            else:
                self._regrow([emitter])
        return self._changed

    def regrow_with_neighbours(self, emitters: set[Cell]) -> set[Cell]:
        """Regrow these emitters and their neighbours all at once, to make room for long beams.

        Returns every emitter that was placed or changed.
        """
        self._changed = set()
        self._regrow(sorted(emitters.union(*map(self._neighbouring_emitters, emitters))))
        return self._changed

    def _regrow(self, emitters: Sequence[Cell]) -> None:
        """Erase these emitters and their beams, and fill their cells again."""
        cells = list(emitters)
        for emitter in emitters:
            cells += self._erase(emitter)
        self.fill(cells)

    def _erase(self, emitter: Cell) -> list[Cell]:
        """Remove an emitter, and return the cells that its beams covered."""
        cells = [
            along(emitter, direction, distance)
            for direction, length in enumerate(self.lengths.pop(emitter))
            for distance in range(1, length + 1)
        ]
        for cell in cells:
            del self.owners[cell]
        return cells

    # Single cells

    def _neighbouring_emitters(self, emitter: Cell) -> Iterator[Cell]:
        """The other emitters that are in, or cover, one of the four cells next to an emitter."""
        for direction in range(4):
            cell = along(emitter, direction, 1)
            other = self.owners[cell][0] if cell in self.owners else cell
            if other in self.lengths and other != emitter:
                yield other

    def _beams_able_to_enter(self, cell: Cell) -> Iterator[Beam]:
        """The beams, of length 0 or more, that point at a cell and end just before it."""
        for direction in range(4):
            before = along(cell, direction, -1)
            # If no beam covers that cell, it may itself be an emitter.
            emitter, beam_direction = self.owners.get(before, (before, direction))
            if emitter not in self.lengths or beam_direction != direction:
                continue
            lengths = self.lengths[emitter]
            may_grow = not self._unique or sum(lengths) < MAX_ENERGY
            if may_grow and along(emitter, direction, lengths[direction]) == before:
                yield emitter, direction

    def _release_tip(self, cell: Cell) -> bool:
        """Empty a cell at a beam's tip, unless its emitter has no other. Return whether it did."""
        if cell not in self.owners:
            return False
        emitter, direction = self.owners[cell]
        lengths = self.lengths[emitter]
        if along(emitter, direction, lengths[direction]) != cell or sum(lengths) == 1:
            return False
        self._changed.add(emitter)
        lengths[direction] -= 1
        del self.owners[cell]
        return True

    def _grow(self, emitter: Cell, direction: int) -> None:
        """Lengthen a beam by one cell."""
        self._changed.add(emitter)
        self.lengths[emitter][direction] += 1
        tip = along(emitter, direction, self.lengths[emitter][direction])
        self.owners[tip] = emitter, direction

    def _is_empty(self, cell: Cell) -> bool:
        is_on_board = 0 <= cell[0] < self.rows and 0 <= cell[1] < self.columns
        return is_on_board and cell not in self.owners and cell not in self.lengths

    def _shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._random())


def along(cell: Cell, direction: int, distance: int) -> Cell:
    """The cell at some distance from this one, in a direction."""
    down, across = STEPS[direction]
    return cell[0] + distance * down, cell[1] + distance * across
