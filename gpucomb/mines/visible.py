"""What a player can see, of a Game or of a Position: all that hints and the renderer may read."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from gpucomb import validate
from gpucomb.compute.cpu.backend import CpuBackend
from gpucomb.compute.protocols import Backend
from gpucomb.compute.types import Array
from gpucomb.grid import Cell, Shape
from gpucomb.mines.game import Game, state_of
from gpucomb.mines.position import Position
from gpucomb.symbols import Symbol


class Visible(Protocol):
    """A board as its player sees it. Arrays are NumPy's on the CPU backend, and CuPy's on CUDA."""

    backend: Backend
    shape: Shape
    revision: int  # changes whenever a cell may have

    @property
    def total_mines(self) -> int | None:
        """How many mines the board holds, or None if that is not known."""

    def symbols(
        self, rows: range, columns: range, show_frontier: bool = False, show_ending: bool = True
    ) -> Array:
        """Return a copy of what these cells show. See `GameState.symbols`."""

    def symbol_at(self, cell: Cell) -> Symbol:
        """Return what one cell shows. May wait for the card."""

    def bin_counts(self, rows: range, columns: range) -> Array:
        """Return the fractions of each kind of cell in square bins. See `Board.bin_counts`."""


def visible_of(game: Game | Position) -> Visible:
    """Return what the player sees of a Game or a Position. Anything else raises TypeError."""
    if isinstance(game, Position):
        return _VisiblePosition(game)
    if not isinstance(game, Game):
        raise TypeError(validate.error_text("game", "a Game or a Position", game))
    return state_of(game)


def position_of(game: Game | Position) -> Position:
    """Return the position that a game shows."""
    if isinstance(game, Position):
        return game
    return Position(game.symbols(), game.mines, grid=game.grid)


class _VisiblePosition:
    """A Position as a Visible. `show_frontier` and `show_ending` have no effect on it."""

    def __init__(self, position: Position) -> None:
        self.backend: Backend = CpuBackend()
        self.shape = Shape(position.grid, position.rows, position.columns)
        self.revision = 0
        self.total_mines = position.mines
        self._position = position

    def symbols(
        self, rows: range, columns: range, show_frontier: bool = False, show_ending: bool = True
    ) -> NDArray[np.uint8]:
        return self._position.symbols(_as_slice(rows), _as_slice(columns))

    def symbol_at(self, cell: Cell) -> Symbol:
        row, column = cell
        return Symbol(self.symbols(range(row, row + 1), range(column, column + 1)).item())

    def bin_counts(self, rows: range, columns: range) -> NDArray[np.float32]:
        side = rows.step
        shown = self.symbols(
            range(rows.start, rows[-1] + side), range(columns.start, columns[-1] + side)
        )
        is_open = shown <= Symbol.EIGHT
        is_exploded = shown == Symbol.EXPLODED
        is_flagged = (shown == Symbol.FLAG) | (shown == Symbol.WRONG_FLAG)
        kinds = np.stack((is_open, is_exploded, is_flagged, ~(is_open | is_exploded | is_flagged)))
        counts = np.add.reduceat(kinds, range(0, shown.shape[0], side), axis=1, dtype=np.int64)
        counts = np.add.reduceat(counts, range(0, shown.shape[1], side), axis=2)
        return np.ascontiguousarray(np.moveaxis(counts / counts.sum(axis=0), 0, -1), np.float32)


def _as_slice(cells: range) -> slice:
    return slice(cells.start, cells.stop, cells.step)
