"""The public face of Minesweeper. It checks a caller's arguments; state.py holds the rules."""

# This keeps aliases such as ArrayLike as one word in help(), where they would fill a screen.
from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike

from gpucomb import validate
from gpucomb.compute.select import open_backend
from gpucomb.compute.tiling import bands
from gpucomb.compute.types import Array
from gpucomb.grid import GRIDS
from gpucomb.mines import arguments, pickling, text
from gpucomb.mines.history import Direction
from gpucomb.mines.levels import default_lives, default_start
from gpucomb.mines.moves import Move
from gpucomb.mines.params import Status
from gpucomb.mines.state import GameState
from gpucomb.notebook import ShownInNotebooks
from gpucomb.symbols import Symbol
from gpucomb.system import memory, progress
from gpucomb.system.dlpack import borrowed

Integer = int | np.integer[Any]

_ALL = slice(None)
_Score = pickling.UnversionedScore  # unversioned pickles look for this name in this module


class Game(ShownInNotebooks):
    """A game of Minesweeper. Cells are (row, column), from (0, 0) at the top left.

    Args:
        rows, columns: The board's size.
        mines: A count, or a density such as "18%". None keeps the density of 30 in 8 x 21.
        level: "comb", "beginner", "intermediate", "expert" or "marathon". It sets the size and the
            mines, so it is refused beside rows, columns, mines or density. The marathon is
            no-guess with unlimited lives, unless `start` or `lives` is given.
        density: The fraction of the cells that are mines, in place of `mines`: 0.12 is "12%".
        grid: "hex" or "square".
        seed: From 0 to 2**64 - 1; None draws one. With the first cell, it fixes the layout.
        start: What the first reveal is promised: "opening", "safe", "any" or "no-guess".
        lives: How many exploded mines lose the game; None never loses.
        backend: "auto", "cpu", "cuda" (CuPy's current card) or "cuda:N".

    No move is ever half made. A mistake, or running out of memory, leaves the game as it was.
    Ctrl+C does too, unless it comes just as the move ends. Threads that share a game take turns.
    On CUDA, a move runs on the current stream, and waits for the card.
    """

    _state: GameState

    def __init__(
        self,
        rows: Integer = arguments.DEFAULT_ROWS,
        columns: Integer = arguments.DEFAULT_COLUMNS,
        mines: Integer | str | None = None,
        *,
        level: str | None = None,
        density: float | None = None,
        grid: str = "hex",
        seed: Integer | None = None,
        start: str = arguments.DEFAULT_START,
        lives: Integer | None = arguments.DEFAULT_LIVES,
        backend: str = "auto",
    ) -> None:
        shape, mine_count = arguments.board(grid, rows, columns, mines, level, density)
        if start is arguments.DEFAULT_START:
            start = default_start(level)
        if lives is arguments.DEFAULT_LIVES:
            lives = default_lives(level)
        params = arguments.params(shape, mine_count, seed, start, lives)
        self._state = GameState(open_backend(backend), shape, params)

    @classmethod
    def from_mines(
        cls, mask: ArrayLike, grid: str = "hex", lives: Integer | None = 1, backend: str = "auto"
    ) -> Self:
        """Make a game on a given layout, which is copied.

        Args:
            mask: A 2-D array of booleans, or of 0 and 1, on the host or a card.
            grid, lives, backend: As for Game().
        """
        game = cls.__new__(cls)
        with borrowed(mask) as given:
            layout = arguments.layout(given)
            grid = validate.choice("grid", grid, GRIDS)
            checked_lives = arguments.lives(lives)
            game._state = GameState.from_mines(open_backend(backend), layout, grid, checked_lives)
        return game

    def reveal(self, row: ArrayLike, column: ArrayLike) -> int:
        """Open a cell or, given index arrays, many at once. Return how many safe cells opened.

        A cell that is marked or open is left as it is. The first reveal lays the mines, around the
        first listed cell that is not marked.
        """
        state = self._state
        if validate.is_integer(row) and validate.is_integer(column):
            return state.reveal_cell(validate.cell(state.shape, row, column))
        with borrowed(row) as rows, borrowed(column) as columns:
            return state.reveal(*arguments.cell_lists(state.backend, state.shape, rows, columns))

    def chord(self, row: Integer, column: Integer) -> int:
        """Reveal around a number that its flags account for. Return how many safe cells opened."""
        return self._state.chord(validate.cell(self._state.shape, row, column))

    @overload
    def mark(self, row: Integer, column: Integer, to: Symbol | None = None) -> Symbol: ...
    @overload
    def mark(self, row: ArrayLike, column: ArrayLike, to: Symbol) -> None: ...
    def mark(self, row: ArrayLike, column: ArrayLike, to: Symbol | None = None) -> Symbol | None:
        """Cycle a cell's mark, or set it `to` HIDDEN, FLAG or UNSURE.

        Returns the Symbol that the cell now shows. With `to`, index arrays mark many cells at once,
        and the result is None.
        """
        state = self._state
        if to is not None:
            to = arguments.mark(to)
            if not (validate.is_integer(row) and validate.is_integer(column)):
                with borrowed(row) as rows, borrowed(column) as columns:
                    state.mark(*arguments.cell_lists(state.backend, state.shape, rows, columns), to)
                return None
        cell = validate.cell(state.shape, row, column, "an integer (index arrays need `to`)")
        return state.mark_cell(cell, to)

    def undo(self) -> bool:
        """Take back the last step, even one that lost the game. Return whether there was one.

        The history holds 128 MB, and drops its oldest steps first. A move that needs more than that
        clears the history. So does a move that finds no memory for its step.
        """
        return self._state.take_step(Direction.UNDO)

    def redo(self) -> bool:
        """Replay the step last undone. Return whether there was one. A new move leaves none."""
        return self._state.take_step(Direction.REDO)

    def restart(self) -> None:
        """Hide every cell, and clear the marks, the clock and the history. Mines stay put."""
        self._state.restart()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the game (.comb), or only its layout (.mbf or .txt).

        A file at `path` is replaced only once the new one is whole.
        """
        from gpucomb.formats.dispatch import save  # not at the top, since that imports this module

        save(self, path)

    def neighbours(self, row: Integer, column: Integer) -> list[tuple[int, int]]:
        """List the cells on the board that touch this one, as (row, column) in row-major order."""
        shape = self._state.shape
        return sorted(shape.neighbours(*validate.cell(shape, row, column)))

    def symbol(self, row: Integer, column: Integer) -> Symbol:
        """Return what one cell shows. Between two moves, nearby cells share one read."""
        return self._state.symbol_at(validate.cell(self._state.shape, row, column))

    def symbols(self, rows: slice = _ALL, columns: slice = _ALL, on_device: bool = False) -> Array:
        """Return what the cells show, as a 2-D uint8 copy of Symbol values.

        Args:
            rows, columns: The part to read, as for a NumPy array.
            on_device: On CUDA, return a CuPy array that never visits the host. Without this, the
                call waits for the card.
        """
        cells = self._ranges(rows, columns)
        return self._copy_out(self._state.symbols, np.uint8, *cells, on_device)

    def mine_mask(
        self, rows: slice = _ALL, columns: slice = _ALL, on_device: bool = False
    ) -> Array:
        """Return where the mines are, as a 2-D boolean copy. The arguments are those of `symbols`.

        Raises RuntimeError before the first reveal has laid the mines.
        """
        cells = self._ranges(rows, columns)
        self._state.require_layout()
        return self._copy_out(self._state.mine_mask, np.bool_, *cells, on_device)

    @property
    def status(self) -> Status:
        """READY, PLAYING, WON or LOST."""
        return self._state.status

    @property
    def revealed(self) -> int:
        """How many safe cells are open."""
        return self._state.counts.safe

    @property
    def exploded(self) -> int:
        """How many mines have been revealed."""
        return self._state.counts.exploded

    @property
    def mines_left(self) -> int:
        """The mines, less flags and exploded mines. The count may be negative. A win makes it 0."""
        return self._state.summary.mines_left(self._state.shape.cells)

    @property
    def rows(self) -> int:
        """The board's height in cells."""
        return self._state.shape.rows

    @property
    def columns(self) -> int:
        """The board's width in cells."""
        return self._state.shape.columns

    @property
    def shape(self) -> tuple[int, int]:
        """The board's size, as (rows, columns)."""
        return self.rows, self.columns

    @property
    def grid(self) -> str:
        """Which cells are neighbours: "hex" or "square"."""
        return self._state.shape.grid

    @property
    def mines(self) -> int:
        """How many mines the board holds."""
        return self._state.params.mines

    @property
    def seed(self) -> int | None:
        """The seed of the layout, or None for a given layout."""
        return self._state.params.seed

    @property
    def start(self) -> str:
        """What the first reveal is promised."""
        return self._state.params.start

    @property
    def lives(self) -> int | None:
        """How many lives the game began with, or None for no limit."""
        return self._state.params.lives

    @property
    def elapsed(self) -> float:
        """Seconds on the clock. A game runs no clock of its own: the caller sets this."""
        return self._state.elapsed

    @elapsed.setter
    def elapsed(self, seconds: float) -> None:
        self._state.elapsed = validate.seconds("elapsed", seconds)

    @property
    def moves(self) -> tuple[Move, ...] | None:
        """The moves that changed something, less those that are undone.

        None if they are not all known: after a move of many cells, the solver's play, or loading
        a save from 0.1.0.
        """
        log = self._state.summary.moves
        return None if log is None else tuple(move for _, move in log.entries())

    @property
    def backend(self) -> str:
        """Where the game runs: "cuda" or "cpu"."""
        return self._state.backend.name

    @property
    def device(self) -> int | None:
        """The card's number, or None on the CPU."""
        return self._state.backend.device

    def __repr__(self) -> str:
        summary = self._state.summary
        cells = self._state.shape.cells
        mines = summary.params.mines
        return (
            f"<Game {self.rows:,} x {self.columns:,} {self.grid}, {summary.status(cells)}: "
            f"{summary.counts.safe:,} of {cells - mines:,} safe cells open, "
            f"{summary.mines_left(cells):,} of {mines:,} mines left>"
        )

    def __str__(self) -> str:
        if self.rows > text.MAX_ROWS or self.columns > text.MAX_COLUMNS:
            return repr(self)
        return text.board_text(self.symbols(), self.grid)

    def __copy__(self) -> Self:
        """Make an independent game: two that shared a board would spoil each other."""
        other = type(self).__new__(type(self))
        other._state = self._state.copy()
        return other

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self.__copy__()

    def __getstate__(self) -> dict[str, Any]:
        """Return the game and its history as plain data, for pickle."""
        return pickling.to_data(self._state)

    def __setstate__(self, data: dict[str, Any]) -> None:
        self._state = pickling.from_data(data)

    def _ranges(self, rows: slice, columns: slice) -> tuple[range, range]:
        return (
            validate.slice_to_range("rows", rows, self.rows),
            validate.slice_to_range("columns", columns, self.columns),
        )

    def _copy_out(
        self,
        read: Callable[[range, range], Array],
        dtype: type[np.generic],
        rows: range,
        columns: range,
        on_device: bool,
    ) -> Array:
        """Read part of the board, one byte a cell, to where the caller wants it."""
        backend = self._state.backend
        size = len(rows) * len(columns)
        purpose = f"a copy of {len(rows):,} x {len(columns):,} cells"
        if validate.boolean("on_device", on_device) or not backend.is_cuda:
            backend.require_memory(size, purpose)
            return read(rows, columns)

        # In bands, so that a board which fills the card can still be read.
        memory.require_on_host(size, purpose)
        whole = np.empty((len(rows), len(columns)), dtype)
        with self._state.lock:
            for down, across in bands(*whole.shape):
                progress.report("Reading the board", down.start, len(rows))
                whole[down, across] = backend.to_host(read(rows[down], columns[across]))
        return whole


def state_of(game: Game) -> GameState:
    """Return the state behind a game, for the other packages of gpucomb."""
    return game._state


def game_of(state: GameState) -> Game:
    """Return a Game that plays on this state."""
    game = Game.__new__(Game)
    game._state = state
    return game
