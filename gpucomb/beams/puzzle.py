"""A Beams puzzle, and its rules."""

import os
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gpucomb import memory, validate
from gpucomb.beams.generate import generate
from gpucomb.beams.logic import STEPS, WAYS
from gpucomb.beams.url import read_url, write_url
from gpucomb.grid import Cell, Shape

Beam = tuple[Cell, int]  # an emitter, and a way

_BYTES_A_CELL = 400  # while a puzzle is made


class Inside(NamedTuple):
    """What the window and the saves need of a puzzle, beyond its public face."""

    shape: Shape
    energies: dict[Cell, int]
    lengths: dict[Beam, int]  # of those that are out
    owners: dict[Cell, Beam]
    revision: int


class Beams:
    """Emitters send straight beams until their energy is spent, and the board is covered.

    Args:
        rows, columns: The board's size.
        seed: From 0 to 2**64 - 1; None draws one.
        unique: Whether there must be exactly one solution. That takes seconds beyond 30 x 53.
    """

    def __init__(
        self, rows: int, columns: int, seed: int | None = None, unique: bool = True
    ) -> None:
        shape, seed = validate.shape("square", rows, columns), validate.seed(seed)
        unique = validate.boolean("unique", unique)
        memory.require_on_host(
            _BYTES_A_CELL * shape.cells, f"a puzzle of {rows:,} x {columns:,} cells"
        )
        self._set_up(shape.rows, shape.columns, generate(shape.rows, shape.columns, seed, unique))

    def _set_up(self, rows: int, columns: int, energies: dict[Cell, int]) -> None:
        if (total := sum(energies.values())) != (cells := rows * columns - len(energies)):
            raise ValueError(
                f"clues must add up to the {cells} other cells, but they add up to {total}"
            )
        self._shape, self._energies, self._revision = Shape("square", rows, columns), energies, 0
        self._lengths: dict[Beam, int] = {}
        self._owners: dict[Cell, Beam] = {}
        # A step holds the lengths, on its other side, of the beams that it changed.
        self._done: list[dict[Beam, int]] = []
        self._undone: list[dict[Beam, int]] = []

    @classmethod
    def from_clues(cls, clues: Any) -> Self:
        """From a 2-D array of integers, with -1 where there is no emitter."""
        accepts = "clues must be a 2-D array of integers, with -1 where there is no emitter"
        try:
            array = np.asarray(clues)
        except ValueError:
            raise ValueError(f"{accepts}, but its rows differ in length") from None
        if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "iu":
            raise ValueError(f"{accepts}, not of shape {array.shape} and type {array.dtype}")
        if array.min() < -1:
            raise ValueError(f"{accepts}, but it holds {array.min()}")
        energies = {
            (row, column): int(array[row, column])
            for row, column in np.argwhere(array >= 0).tolist()
        }
        puzzle = cls.__new__(cls)
        puzzle._set_up(array.shape[0], array.shape[1], energies)
        return puzzle

    @classmethod
    def from_url(cls, url: str) -> Self:
        """From a Wall Logic URL. It is only read, not fetched."""
        validate.instance("url", url, str)
        puzzle = cls.__new__(cls)
        puzzle._set_up(*read_url(url))
        return puzzle

    @property
    def clues(self) -> NDArray[np.int64]:
        """A copy, with -1 where there is no emitter."""
        memory.require_on_host(8 * self._shape.cells, "the clues")
        clues = np.full((self._shape.rows, self._shape.columns), -1, np.int64)
        clues[tuple(zip(*self._energies, strict=True))] = list(self._energies.values())
        return clues

    @property
    def solved(self) -> bool:
        return len(self._owners) + len(self._energies) == self._shape.cells

    @property
    def url(self) -> str:
        """Of the clues alone."""
        return write_url(self._shape.rows, self._shape.columns, self._energies)

    def length(self, row: int, column: int, direction: str) -> int:
        """Of an emitter's beam that goes "up", "down", "left" or "right"."""
        return self._lengths.get(self._beam(row, column, direction), 0)

    def stretch(self, row: int, column: int, direction: str, length: int) -> int:
        """Set a beam's length, or as much of it as fits. Return the length that it now has."""
        beam = self._beam(row, column, direction)
        length = validate.integer("length", length, "an integer of 0 or more", 0)
        length, fitting = min(length, remaining(self, beam[0]) + self._lengths.get(beam, 0)), 0
        while fitting < length:
            cell = cell_of(beam, fitting + 1)
            if (
                cell not in self._shape
                or cell in self._energies
                or self._owners.get(cell, beam) != beam
            ):
                break
            fitting += 1
        if fitting != self._lengths.get(beam, 0):
            self._play({beam: fitting})
        return fitting

    def reset(self) -> None:
        """Retract every beam, as one step."""
        if self._lengths:
            self._play(dict.fromkeys(self._lengths, 0))

    def transpose(self) -> None:
        """Swap rows with columns. The beams and the history go along."""

        def turned(lengths: dict[Beam, int]) -> dict[Beam, int]:
            return {((column, row), way ^ 2): n for ((row, column), way), n in lengths.items()}

        self._shape = Shape("square", self._shape.columns, self._shape.rows)
        self._energies = dict(
            sorted(((column, row), n) for (row, column), n in self._energies.items())
        )
        self._done, self._undone = list(map(turned, self._done)), list(map(turned, self._undone))
        lengths, self._lengths, self._owners = turned(self._lengths), {}, {}
        self._apply(lengths)

    def undo(self) -> bool:
        """Take back the last stretch or reset. Tell whether there was one."""
        return self._cross(self._done, self._undone)

    def redo(self) -> bool:
        return self._cross(self._undone, self._done)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the puzzle and its beams to a .comb. It replaces a file whole."""
        from gpucomb.formats.dispatch import save  # which is built on Beams

        save(self, path)

    def __repr__(self) -> str:
        shape, left = self._shape, self._shape.cells - len(self._energies) - len(self._owners)
        return f"<Beams {shape.rows} x {shape.columns}: {left} cells to cover>"

    def _beam(self, row: int, column: int, direction: str) -> Beam:
        cell = validate.cell(self._shape, row, column)
        way = WAYS.index(validate.choice("direction", direction, WAYS))
        if cell not in self._energies:
            raise ValueError(f"row and column must name an emitter, and cell {cell} is none")
        return cell, way

    def _play(self, lengths: dict[Beam, int]) -> None:
        self._done.append(self._apply(lengths))
        self._undone.clear()

    def _cross(self, source: list[dict[Beam, int]], target: list[dict[Beam, int]]) -> bool:
        if not source:
            return False
        target.append(self._apply(source.pop()))
        return True

    def _apply(self, lengths: dict[Beam, int]) -> dict[Beam, int]:
        """Return the lengths that these beams had."""
        before = {beam: self._lengths.pop(beam, 0) for beam in lengths}
        for beam, length in before.items():
            for distance in range(1, length + 1):
                del self._owners[cell_of(beam, distance)]
        for beam, length in lengths.items():
            self._owners.update(
                (cell_of(beam, distance), beam) for distance in range(1, length + 1)
            )
        self._lengths.update((beam, length) for beam, length in lengths.items() if length)
        self._revision += 1
        return before


def inside(puzzle: Beams) -> Inside:
    return Inside(
        puzzle._shape, puzzle._energies, puzzle._lengths, puzzle._owners, puzzle._revision
    )


def remaining(puzzle: Beams, emitter: Cell) -> int:
    return puzzle._energies[emitter] - sum(
        puzzle._lengths.get((emitter, way), 0) for way in range(4)
    )


def cell_of(beam: Beam, distance: int) -> Cell:
    (row, column), way = beam
    return row + distance * STEPS[way][0], column + distance * STEPS[way][1]


def steps_done(puzzle: Beams) -> int:
    return len(puzzle._done)


def join_steps(puzzle: Beams, start: int) -> None:
    """Make one step of all since there were this many, such as a drag's."""
    joined: dict[Beam, int] = {}
    while len(puzzle._done) > start:
        joined |= puzzle._done.pop()
    if any(puzzle._lengths.get(beam, 0) != length for beam, length in joined.items()):
        puzzle._done.append(joined)


def forget_steps(puzzle: Beams) -> None:
    puzzle._done.clear()
