"""The public face of Beams. It checks a caller's arguments; state.py holds the rules."""

# This keeps aliases such as ArrayLike as one word in help(), where they would fill a screen.
from __future__ import annotations

import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpucomb import validate
from gpucomb.beams import pickling
from gpucomb.beams.clues import read_clues
from gpucomb.beams.generate import generate
from gpucomb.beams.logic import DIRECTIONS
from gpucomb.beams.state import Beam, BeamsState
from gpucomb.beams.url import read_url, write_url
from gpucomb.notebook import ShownInNotebooks
from gpucomb.system import memory

_MAX_UNIQUE_CELLS = 2_000_000
# A narrower board needs few repairs, and is limited only by memory.
_MIN_SIDE_FOR_LIMIT = 6

# While a puzzle is made.
_BYTES_A_CELL = 400
_BYTES_A_CELL_IF_UNIQUE = 1000


class Beams(ShownInNotebooks):
    """A puzzle in which emitters send straight beams, until every other cell is covered.

    Args:
        rows, columns: The board's size.
        seed: From 0 to 2**64 - 1; None draws one.
        unique: Whether there must be exactly one solution. That takes about 0.2 ms for each cell,
            and allows 2,000,000 cells at most, unless the board is under 6 cells wide.

    No move is ever half made, and threads that share a puzzle take turns.
    """

    _state: BeamsState

    def __init__(
        self, rows: int, columns: int, seed: int | None = None, unique: bool = True
    ) -> None:
        shape = validate.shape("square", rows, columns)
        seed = validate.seed(seed)
        unique = validate.boolean("unique", unique)
        has_limit = unique and min(shape.rows, shape.columns) >= _MIN_SIDE_FOR_LIMIT
        if has_limit and shape.cells > _MAX_UNIQUE_CELLS:
            raise ValueError(
                f"a puzzle with a unique solution can have up to {_MAX_UNIQUE_CELLS:,} cells, and "
                f"{rows:,} x {columns:,} is more; unique=False has no such limit"
            )
        bytes_a_cell = _BYTES_A_CELL_IF_UNIQUE if unique else _BYTES_A_CELL
        purpose = f"a puzzle of {rows:,} x {columns:,} cells"
        memory.require_on_host(bytes_a_cell * shape.cells, purpose)
        energies = generate(shape.rows, shape.columns, seed, unique)
        self._state = BeamsState(shape.rows, shape.columns, energies)

    @classmethod
    def from_clues(cls, clues: ArrayLike) -> Self:
        """Make a puzzle from a 2-D array of integers, with -1 where there is no emitter."""
        puzzle = cls.__new__(cls)
        puzzle._state = BeamsState(*read_clues(clues))
        return puzzle

    @classmethod
    def from_url(cls, url: str) -> Self:
        """Make a puzzle from a Wall Logic URL. The URL is only read, not fetched."""
        validate.instance("url", url, str)
        puzzle = cls.__new__(cls)
        puzzle._state = BeamsState(*read_url(url))
        return puzzle

    @property
    def clues(self) -> NDArray[np.int64]:
        """A copy of each emitter's energy, with -1 where there is no emitter."""
        state = self._state
        memory.require_on_host(8 * state.shape.cells, "the clues")
        with state.lock:
            clues = np.full((state.shape.rows, state.shape.columns), -1, np.int64)
            for cell, energy in state.energies.items():
                clues[cell] = energy
        return clues

    @property
    def solved(self) -> bool:
        """Whether beams cover the board, in any arrangement."""
        return self._state.cells_left == 0

    @property
    def url(self) -> str:
        """A Wall Logic URL of the clues, without the beams."""
        state = self._state
        with state.lock:
            return write_url(state.shape.rows, state.shape.columns, state.energies)

    def length(self, row: int, column: int, direction: str) -> int:
        """Return the length of an emitter's beam that goes "up", "down", "left" or "right"."""
        with self._state.lock:
            return self._state.lengths.get(self._beam(row, column, direction), 0)

    def stretch(self, row: int, column: int, direction: str, length: int) -> int:
        """Set a beam's length, or as much of that length as fits. Return the beam's new length."""
        with self._state.lock:
            beam = self._beam(row, column, direction)
            length = validate.integer("length", length, "an integer of 0 or more", 0)
            return self._state.stretch(beam, length)

    def reset(self) -> None:
        """Retract every beam, as one step."""
        self._state.reset()

    def transpose(self) -> None:
        """Swap rows with columns. The beams and the history go along."""
        self._state.transpose()

    def undo(self) -> bool:
        """Take back the last stretch or reset. Return whether there was one."""
        return self._state.undo()

    def redo(self) -> bool:
        """Replay the step last undone. Return whether there was one. A new move leaves none."""
        return self._state.redo()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the puzzle and its beams to a .comb.

        A file at `path` is replaced only once the new one is whole.
        """
        from gpucomb.formats.dispatch import save  # not at the top, since that imports this module

        save(self, path)

    def __repr__(self) -> str:
        shape = self._state.shape
        return f"<Beams {shape.rows} x {shape.columns}: {self._state.cells_left} cells to cover>"

    def __getstate__(self) -> dict[str, Any]:
        """Return the puzzle and its history as plain data, for pickle and copy."""
        own_attributes = {name: value for name, value in vars(self).items() if name != "_state"}
        return pickling.to_data(self._state, own_attributes)

    def __setstate__(self, data: dict[str, Any]) -> None:
        self._state, own_attributes = pickling.from_data(data)
        vars(self).update(own_attributes)

    def _beam(self, row: int, column: int, direction: str) -> Beam:
        cell = validate.cell(self._state.shape, row, column)
        direction = validate.choice("direction", direction, DIRECTIONS)
        if cell not in self._state.energies:
            raise ValueError(f"row and column must name an emitter, and cell {cell} is none")
        return cell, DIRECTIONS.index(direction)


def state_of(puzzle: Beams) -> BeamsState:
    """Return the state behind a puzzle, for the other packages of gpucomb."""
    return puzzle._state
