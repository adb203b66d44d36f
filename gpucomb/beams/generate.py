"""Making Beams puzzles.

The generator builds a solved board, and the puzzle is the energies of its emitters. It visits the
cells in random order. Each that is still empty becomes an emitter, and grows four beams of random
lengths into the empty cells around it. The puzzle is always solvable, but rarely unique.

For a unique puzzle, it then repairs the board by local search. An emitter is faulty if the bounds
of logic.py leave one of its beams undecided, or if it clutters the board. Each round changes some
faulty emitters a little: it gives the tip of an undecided beam to another beam, or it erases the
emitter and fills its cells again. The board stays solved throughout. Once no emitter is faulty, the
bounds alone solve the puzzle, which proves that its solution is unique.

A seed's puzzle depends on the order of every random draw here, so reordering them changes it.
"""

import copy
import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TypeVar

from gpucomb import progress
from gpucomb.beams.logic import STEPS, Logic
from gpucomb.grid import Cell

Item = TypeVar("Item")

# An emitter, and a direction.
_Beam = tuple[Cell, int]

_CELLS_PER_REPORT = 4096

# The rest of these constants apply only to unique puzzles.

# The longest that a beam is first grown.
_MAX_NEW_LENGTH = 8
# A new beam's length is the best of this many draws, since longer beams mean fewer emitters.
_LENGTH_DRAWS = 3
# The largest number that one glyph can show.
_MAX_ENERGY = 19

# A board is crowded if over this fraction of its cells are emitters. Its weak ones are then faulty.
_MAX_EMITTER_FRACTION = 0.245
_MAX_WEAK_ENERGY = 3
# A narrower board may be unable to meet that limit, and is not held to it.
_MIN_SIDE_FOR_LIMIT = 6

# How often a repair regrows an emitter without first trying the smaller change of moving a tip.
_REGROW_PROBABILITY = 0.25
# Repairs in one round have a square of this side between them, or they would make new faults.
_REPAIR_SPACING = 3
# A round that adds more faults than this is rejected, but only so many times in a row.
_MAX_NEW_FAULTS = 6
_MAX_REJECTIONS = 4


def generate(rows: int, columns: int, seed: int, unique: bool) -> dict[Cell, int]:
    """Make a puzzle, and return each emitter's energy, in reading order."""
    board = _SolvedBoard(rows, columns, seed, unique)
    board.fill(product(range(rows), range(columns)))
    if unique and rows * columns > 1:  # a board of one cell can only be an emitter of energy 0
        board = _make_unique(board)
    return dict(sorted(board.energies.items()))


def _make_unique(board: "_SolvedBoard") -> "_SolvedBoard":
    """Repair a board, round after round, until no emitter is faulty."""
    faulty = board.find_faulty_emitters()
    rejections = 0
    while faulty:
        emitters = len(board.lengths)
        progress.report("Making the puzzle unique", emitters - len(faulty), emitters)
        trial = board.copy()
        trial.repair(faulty)
        new_faulty = trial.find_faulty_emitters()
        # One bad change can leave half the board undecided, so such a round is tried again.
        # Accepting it in the end keeps the search out of a dead end.
        is_much_worse = board.has_only_undecided_faults and (
            len(new_faulty) > len(faulty) + _MAX_NEW_FAULTS
        )
        if is_much_worse and rejections < _MAX_REJECTIONS:
            rejections += 1
        else:
            board = trial
            faulty = new_faulty
            rejections = 0
    return board


class _SolvedBoard:
    """Emitters and their beams. After `fill` or `repair`, they cover every cell."""

    def __init__(self, rows: int, columns: int, seed: int, unique: bool) -> None:
        self._rows = rows
        self._columns = columns
        self._unique = unique
        # random() is the one method whose results Python keeps the same between versions.
        self._random = random.Random(seed).random
        self.lengths: dict[Cell, list[int]] = {}  # of each emitter's four beams
        self._owners: dict[Cell, _Beam] = {}  # the beam that covers each cell
        # For each emitter, the directions of the beams that the last check left undecided.
        self._undecided: dict[Cell, list[int]] = {}

    @property
    def energies(self) -> dict[Cell, int]:
        """Each emitter's energy, which is the total length of its beams."""
        return {emitter: sum(lengths) for emitter, lengths in self.lengths.items()}

    @property
    def has_only_undecided_faults(self) -> bool:
        """Whether the last check found no clutter, and so went on to narrow the bounds."""
        return bool(self._undecided)

    def copy(self) -> "_SolvedBoard":
        """Copy the board. The copy shares the rng, so that a second try differs from the first."""
        other = copy.copy(self)
        other.lengths = {emitter: list(lengths) for emitter, lengths in self.lengths.items()}
        other._owners = dict(self._owners)
        return other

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
        self.lengths[cell] = [0] * 4
        for direction in self._shuffled(range(4)):
            for _ in range(self._random_length(cell, direction)):
                self._grow(cell, direction)
        if not any(self.lengths[cell]):
            self._avoid_zero(cell)

    def _random_length(self, emitter: Cell, direction: int) -> int:
        """Draw a length for a new beam, from 0 to as far as the cells are empty."""
        if self._unique:
            limit = min(_MAX_NEW_LENGTH, _MAX_ENERGY - sum(self.lengths[emitter]))
            draws = _LENGTH_DRAWS
        else:
            limit = max(self._rows, self._columns)
            draws = 1
        room = 0
        while room < limit and self._is_empty(_along(emitter, direction, room + 1)):
            room += 1
        return max(int(self._random() * (room + 1)) for _ in range(draws))

    def _avoid_zero(self, emitter: Cell) -> None:
        """Replace an emitter that has no beams by a neighbour's beam, or else give it a cell."""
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
                if self._release_tip(_along(emitter, direction, 1)):
                    self._grow(emitter, direction)
                    return

    # Repairing

    def find_faulty_emitters(self) -> list[Cell]:
        """List the emitters that clutter the board or, if none do, those with undecided beams."""
        energies = self.energies
        self._undecided = {}
        zeros = [emitter for emitter, energy in energies.items() if energy == 0]
        if zeros:
            return zeros
        has_limit = min(self._rows, self._columns) >= _MIN_SIDE_FOR_LIMIT
        if has_limit and len(energies) > _MAX_EMITTER_FRACTION * self._rows * self._columns:
            return [emitter for emitter, energy in energies.items() if energy <= _MAX_WEAK_ENERGY]

        bounds = Logic(self._rows, self._columns, energies).narrowed()
        assert bounds is not None, "the board itself is a solution"
        low, high = bounds
        for number, emitter in enumerate(energies):
            beams = range(4 * number, 4 * number + 4)
            self._undecided[emitter] = [beam % 4 for beam in beams if low[beam] < high[beam]]
        return [emitter for emitter, directions in self._undecided.items() if directions]

    def repair(self, faulty: list[Cell]) -> None:
        """Change some of these emitters, at most one in each neighbourhood."""
        blocked_squares: set[Cell] = set()
        for emitter in self._shuffled(faulty):
            row = emitter[0] // _REPAIR_SPACING
            column = emitter[1] // _REPAIR_SPACING
            if (row, column) in blocked_squares or emitter not in self.lengths:
                continue
            blocked_squares.update(product(range(row - 1, row + 2), range(column - 1, column + 2)))
            if sum(self.lengths[emitter]) == 0:  # it is boxed in, so a neighbour must make room
                neighbours = self._shuffled(self._neighbouring_emitters(emitter))
                self._regrow([emitter, *neighbours[:1]])
            elif self._random() < _REGROW_PROBABILITY or not self._give_away_a_tip(emitter):
                self._regrow([emitter])

    def _give_away_a_tip(self, emitter: Cell) -> bool:
        """Give the last cell of an undecided beam to another beam. Tell whether one took it."""
        for direction in self._shuffled(self._undecided.get(emitter, ())):
            length = self.lengths[emitter][direction]
            if length == 0:
                continue
            tip = _along(emitter, direction, length)
            beams = self._shuffled(self._beams_able_to_enter(tip))
            if beams and self._release_tip(tip):
                self._grow(*beams[0])
                return True
        return False

    def _regrow(self, emitters: Sequence[Cell]) -> None:
        """Erase these emitters and their beams, and fill their cells again."""
        cells = list(emitters)
        for emitter in emitters:
            for direction, length in enumerate(self.lengths.pop(emitter)):
                for distance in range(1, length + 1):
                    cells.append(_along(emitter, direction, distance))
        for cell in cells:
            self._owners.pop(cell, None)
        self.fill(cells)

    # Single cells

    def _neighbouring_emitters(self, cell: Cell) -> Iterator[Cell]:
        """For each of a cell's four neighbours, the emitter that is in it or covers it."""
        for direction in range(4):
            neighbour = _along(cell, direction, 1)
            if neighbour in self._owners:
                emitter, _ = self._owners[neighbour]
                yield emitter
            elif neighbour in self.lengths:
                yield neighbour

    def _beams_able_to_enter(self, cell: Cell) -> Iterator[_Beam]:
        """The beams, of length 0 or more, that point at a cell and end just before it."""
        for direction in range(4):
            before = _along(cell, direction, -1)
            # If no beam covers that cell, it may itself be an emitter.
            emitter, beam_direction = self._owners.get(before, (before, direction))
            if emitter not in self.lengths or beam_direction != direction:
                continue
            lengths = self.lengths[emitter]
            may_grow = not self._unique or sum(lengths) < _MAX_ENERGY
            if may_grow and _along(emitter, direction, lengths[direction]) == before:
                yield emitter, direction

    def _release_tip(self, cell: Cell) -> bool:
        """Empty a cell if it is a tip, and not its emitter's only cell. Tell whether it did."""
        if cell not in self._owners:
            return False
        emitter, direction = self._owners[cell]
        lengths = self.lengths[emitter]
        if _along(emitter, direction, lengths[direction]) != cell or sum(lengths) == 1:
            return False
        lengths[direction] -= 1
        del self._owners[cell]
        return True

    def _grow(self, emitter: Cell, direction: int) -> None:
        """Lengthen a beam by one cell."""
        self.lengths[emitter][direction] += 1
        tip = _along(emitter, direction, self.lengths[emitter][direction])
        self._owners[tip] = emitter, direction

    def _is_empty(self, cell: Cell) -> bool:
        is_on_board = 0 <= cell[0] < self._rows and 0 <= cell[1] < self._columns
        return is_on_board and cell not in self._owners and cell not in self.lengths

    def _shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._random())


def _along(cell: Cell, direction: int, distance: int) -> Cell:
    """The cell at some distance from this one, in a direction."""
    down, across = STEPS[direction]
    return cell[0] + distance * down, cell[1] + distance * across
