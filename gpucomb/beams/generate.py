"""Making puzzles: growing emitters until the board is full, and repairing it until it is unique."""

import copy
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TypeVar

from gpucomb import progress
from gpucomb.beams.logic import STEPS, Logic
from gpucomb.grid import Cell

Item = TypeVar("Item")

_LONGEST, _MOST_ENERGY = 8, 19  # for a unique puzzle; 19 is the most that one glyph shows
_MOST_EMITTERS, _SMALLEST_TIDY_SIDE = 0.245, 6
_REGROW_CHANCE, _REPAIRS_APART = 0.25, 3
_TOLERANCE, _MOST_SETBACKS = 6, 4


def generate(rows: int, columns: int, seed: int, unique: bool) -> dict[Cell, int]:
    """Each emitter's energy, in reading order."""
    draft = _Draft(rows, columns, seed, unique)
    draft.fill(product(range(rows), range(columns)))
    faults = draft.faults() if unique and rows * columns > 1 else []
    setbacks = 0
    while faults:
        progress.report(
            "Making the puzzle unique", len(draft.beams) - len(faults), len(draft.beams)
        )
        trial = draft.copy()
        trial.repair(faults)
        new_faults = trial.faults()
        # One bad change can unsettle half the board. Taking it anyway, at times, avoids a dead end.
        if (
            draft.is_tidy
            and len(new_faults) > len(faults) + _TOLERANCE
            and setbacks < _MOST_SETBACKS
        ):
            setbacks += 1
        else:
            draft, faults, setbacks = trial, new_faults, 0
    return dict(sorted(draft.energies.items()))


class _Draft:
    """A solved board."""

    def __init__(self, rows: int, columns: int, seed: int, tidy: bool) -> None:
        self._rows, self._columns, self._tidy = rows, columns, tidy
        self._chance = random.Random(seed).random  # the one method that Python keeps the same
        self._open_ways: dict[Cell, list[int]] = {}  # of each emitter, as the bounds last left them
        self.beams: dict[Cell, list[int]] = {}
        self._owners: dict[Cell, tuple[Cell, int]] = {}  # of a covered cell: its emitter and way

    @property
    def energies(self) -> dict[Cell, int]:
        return {cell: sum(lengths) for cell, lengths in self.beams.items()}

    @property
    def is_tidy(self) -> bool:
        """Whether its faults, when last sought, were only beams left open."""
        return bool(self._open_ways)

    def copy(self) -> "_Draft":
        """It draws on the same chance, so a second try differs from the first."""
        twin = copy.copy(self)
        twin.beams = {cell: list(lengths) for cell, lengths in self.beams.items()}
        twin._owners = dict(self._owners)
        return twin

    def fill(self, cells: Iterable[Cell]) -> None:
        shuffled = self._shuffled(cells)
        for done, cell in enumerate(shuffled):
            if done % 4096 == 4095:
                progress.report("Placing emitters", done, len(shuffled))
            if self._is_empty(cell):
                self._place(cell)

    def faults(self) -> list[Cell]:
        """The emitters that are 0, or too many, or whose beams the bounds leave open."""
        energies, self._open_ways = self.energies, {}
        if zeros := [cell for cell, energy in energies.items() if energy == 0]:
            return zeros
        roomy = min(self._rows, self._columns) >= _SMALLEST_TIDY_SIDE
        if roomy and len(energies) > _MOST_EMITTERS * self._rows * self._columns:
            return [cell for cell, energy in energies.items() if energy <= 3]
        bounds = Logic(self._rows, self._columns, energies).narrowed()
        assert bounds, "the draft itself is a solution"
        low, high = bounds
        self._open_ways = {
            cell: [way for way in range(4) if low[4 * number + way] < high[4 * number + way]]
            for number, cell in enumerate(energies)
        }
        return [cell for cell, ways in self._open_ways.items() if ways]

    def repair(self, faults: list[Cell]) -> None:
        """One change in each neighbourhood: more would only make new faults."""
        changed: set[Cell] = set()
        for cell in self._shuffled(faults):
            area = cell[0] // _REPAIRS_APART, cell[1] // _REPAIRS_APART
            if area in changed or cell not in self.beams:
                continue
            changed.update(
                product(range(area[0] - 1, area[0] + 2), range(area[1] - 1, area[1] + 2))
            )
            if sum(self.beams[cell]) == 0:
                near = (self._owners.get(other, (other,))[0] for other in self._around(cell))
                self._regrow([cell, *self._shuffled(o for o in near if o in self.beams)[:1]])
            elif self._chance() < _REGROW_CHANCE or not self._hand_over_a_tip(cell):
                self._regrow([cell])

    def _place(self, cell: Cell) -> None:
        self.beams[cell] = [0] * 4
        for way in self._shuffled(range(4)):
            most = min(_LONGEST, _MOST_ENERGY - sum(self.beams[cell])) if self._tidy else 1 << 30
            room = 0
            while room < most and self._is_empty(_along(cell, way, room + 1)):
                room += 1
            for _ in range(
                max(int(self._chance() * (room + 1)) for _ in range(3 if self._tidy else 1))
            ):
                self._grow(cell, way)
        if any(self.beams[cell]):
            return
        if takers := [
            beam for beam in self._ending_at(cell) if self._tidy or self.beams[beam[0]][beam[1]]
        ]:
            del self.beams[cell]
            self._grow(*self._shuffled(takers)[0])
        elif self._tidy:
            for way in self._shuffled(range(4)):
                if self._release_tip(_along(cell, way, 1)):
                    self._grow(cell, way)
                    return

    def _hand_over_a_tip(self, emitter: Cell) -> bool:
        for way in self._shuffled(self._open_ways.get(emitter, ())):
            tip = _along(emitter, way, self.beams[emitter][way])
            takers = self._shuffled(self._ending_at(tip)) if tip != emitter else []
            if takers and self._release_tip(tip):
                self._grow(*takers[0])
                return True
        return False

    def _regrow(self, emitters: Sequence[Cell]) -> None:
        cells = list(emitters)
        for emitter in emitters:
            for way, length in enumerate(self.beams.pop(emitter)):
                cells += (_along(emitter, way, distance) for distance in range(1, length + 1))
        for cell in cells:
            self._owners.pop(cell, None)
        self.fill(cells)

    def _ending_at(self, cell: Cell) -> Iterator[tuple[Cell, int]]:
        """The beams that could grow into a cell."""
        for way in range(4):
            before = _along(cell, way, -1)
            emitter, its_way = self._owners.get(before, (before, way))
            if emitter in self.beams and its_way == way:
                lengths = self.beams[emitter]
                has_energy = not self._tidy or sum(lengths) < _MOST_ENERGY
                if _along(emitter, way, lengths[way]) == before and has_energy:
                    yield emitter, way

    def _release_tip(self, cell: Cell) -> bool:
        """Empty a cell, if it is a beam's last and its emitter has another."""
        if cell not in self._owners:
            return False
        emitter, way = self._owners[cell]
        lengths = self.beams[emitter]
        if _along(emitter, way, lengths[way]) != cell or sum(lengths) == 1:
            return False
        lengths[way] -= 1
        del self._owners[cell]
        return True

    def _grow(self, emitter: Cell, way: int) -> None:
        self.beams[emitter][way] += 1
        self._owners[_along(emitter, way, self.beams[emitter][way])] = emitter, way

    def _is_empty(self, cell: Cell) -> bool:
        on_board = 0 <= cell[0] < self._rows and 0 <= cell[1] < self._columns
        return on_board and cell not in self._owners and cell not in self.beams

    def _around(self, cell: Cell) -> Iterator[Cell]:
        return (_along(cell, way, 1) for way in range(4))

    def _shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._chance())


def _along(cell: Cell, way: int, distance: int) -> Cell:
    return cell[0] + distance * STEPS[way][0], cell[1] + distance * STEPS[way][1]
