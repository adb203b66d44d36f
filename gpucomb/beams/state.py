"""A Beams puzzle, as the rest of gpucomb sees it: the rules, the beams and the history."""

import itertools
import threading
from collections.abc import Callable, Iterator

from gpucomb.beams.logic import STEPS
from gpucomb.grid import Cell, Shape
from gpucomb.system import progress

Beam = tuple[Cell, int]  # an emitter, and an index into logic.STEPS
Lengths = dict[Beam, int]

# Shared by all puzzles, so that a revision alone tells one position from any other.
_revisions = itertools.count()


class BeamsState:
    """The emitters and their beams. Every change is made whole, or not at all.

    Threads take turns: each method that changes the state holds `lock`. A caller must hold `lock`
    too, if several reads are to see one position.
    """

    def __init__(self, rows: int, columns: int, energies: dict[Cell, int]) -> None:
        total, other_cells = sum(energies.values()), rows * columns - len(energies)
        if total != other_cells:
            raise ValueError(
                f"clues must add up to the {other_cells} other cells, but they add up to {total}"
            )
        self.shape = Shape("square", rows, columns)
        self.energies = energies  # of each emitter, in reading order
        self.lengths: Lengths = {}  # of the beams that are out
        self.owners: dict[Cell, Beam] = {}  # of the cells that those cover
        # A step holds the lengths, on its other side, of the beams that it changed.
        self.done: list[Lengths] = []
        self.undone: list[Lengths] = []
        self.revision = next(_revisions)  # changes whenever a beam may have
        self.lock = threading.RLock()

    @property
    def cells_left(self) -> int:
        """How many cells no beam covers yet."""
        with self.lock:
            return self.shape.cells - len(self.energies) - len(self.owners)

    def remaining_energy(self, emitter: Cell) -> int:
        """Return the energy that an emitter has not yet spent on its beams."""
        spent = sum(self.lengths.get((emitter, direction), 0) for direction in range(len(STEPS)))
        return self.energies[emitter] - spent

    def stretch(self, beam: Beam, length: int) -> int:
        """Set a beam's length, or as much of that length as fits. Return the beam's new length."""
        with self.lock:
            old_length = self.lengths.get(beam, 0)
            most = min(length, old_length + self.remaining_energy(beam[0]))
            new_length = 0
            while new_length < most and self._may_cover(beam, cell_of(beam, new_length + 1)):
                new_length += 1
            if new_length != old_length:
                self._change({beam: new_length}, self._record_move)
            return new_length

    def reset(self) -> None:
        """Retract every beam, as one step."""
        with self.lock:
            if self.lengths:
                self._change(dict.fromkeys(self.lengths, 0), self._record_move)

    def undo(self) -> bool:
        """Take back the last step, and tell whether there was one."""
        with self.lock:
            return self._take_step(self.done, self.undone)

    def redo(self) -> bool:
        """Replay the step last undone, and tell whether there was one."""
        with self.lock:
            return self._take_step(self.undone, self.done)

    def merge_steps(self, kept: int) -> None:
        """Merge the steps after the first `kept` into one step, as a drag needs."""
        with self.lock:
            merged: Lengths = {}
            for step in reversed(self.done[kept:]):  # so that the earliest length of a beam wins
                merged |= step
            changes_something = any(self.lengths.get(beam, 0) != merged[beam] for beam in merged)
            self.done[kept:] = [merged] if changes_something else []

    def transpose(self) -> None:
        """Swap rows with columns in place, in the beams and the history too."""

        def swap(lengths: Lengths) -> Lengths:
            # Directions go up, down, left, right; so this swaps up with left, and down with right.
            return {
                ((column, row), direction ^ 2): length
                for ((row, column), direction), length in lengths.items()
            }

        with self.lock:
            energies = sorted(((column, row), n) for (row, column), n in self.energies.items())
            other = BeamsState(self.shape.columns, self.shape.rows, dict(energies))
            other.load(swap(self.lengths), list(map(swap, self.done)), list(map(swap, self.undone)))
            other.lock = self.lock
            vars(self).update(vars(other))  # in one call, which Ctrl+C cannot split

    def load(self, lengths: Lengths, done: list[Lengths], undone: list[Lengths]) -> None:
        """Give a new puzzle beams that are known to fit, and a history."""
        self._set_lengths(lengths)
        self.done = done
        self.undone = undone

    def _may_cover(self, beam: Beam, cell: Cell) -> bool:
        is_free = cell in self.shape and cell not in self.energies
        return is_free and self.owners.get(cell, beam) == beam

    def _record_move(self, old_lengths: Lengths) -> None:
        self.done.append(old_lengths)
        self.undone = []

    def _take_step(self, source: list[Lengths], target: list[Lengths]) -> bool:
        def record(old_lengths: Lengths) -> None:
            target.append(old_lengths)
            source.pop()

        if not source:
            return False
        self._change(source[-1], record)
        return True

    def _change(self, lengths: Lengths, record: Callable[[Lengths], None]) -> None:
        """Set some beams, and pass their old lengths to `record`. An exception undoes both.

        `record` may push a step onto either list of the history, pop a step, or replace the list.
        """
        old_lengths = {beam: self.lengths.get(beam, 0) for beam in lengths}
        old_lists = [(steps, len(steps), steps[-1:]) for steps in (self.done, self.undone)]
        self.revision = next(_revisions)
        try:
            self._set_lengths(lengths)
            record(old_lengths)
        except BaseException:
            with progress.uninterrupted():
                for steps, length, last in old_lists:
                    steps[length - len(last) :] = last
                self.done, self.undone = (steps for steps, _, _ in old_lists)
                # How far it got is not known, so put every beam back from nothing.
                all_lengths = self.lengths | old_lengths
                self.lengths = {}
                self.owners = {}
                self._set_lengths(all_lengths)
            raise

    def _set_lengths(self, lengths: Lengths) -> None:
        for beam in lengths:
            for cell in _cells_of(beam, self.lengths.pop(beam, 0)):
                del self.owners[cell]
        for beam, length in lengths.items():
            if length:
                self.lengths[beam] = length
                self.owners.update(dict.fromkeys(_cells_of(beam, length), beam))


def cell_of(beam: Beam, distance: int) -> Cell:
    """Return the cell that lies this far from a beam's emitter, in the beam's direction."""
    (row, column), direction = beam
    down, across = STEPS[direction]
    return row + distance * down, column + distance * across


def _cells_of(beam: Beam, length: int) -> Iterator[Cell]:
    return (cell_of(beam, distance) for distance in range(1, length + 1))
