"""What the readers of other programs' formats return, and the checks that they share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpucomb.compute.protocols import Backend
from gpucomb.compute.tiling import STRIP_COLUMNS
from gpucomb.compute.types import Plane
from gpucomb.errors import FormatError, UnknownFormatError
from gpucomb.grid import GRIDS, Cell, Shape, neighbour_sums
from gpucomb.mines.game import Game, game_of
from gpucomb.mines.params import Params, Placement
from gpucomb.mines.position import Position
from gpucomb.mines.state import GameState
from gpucomb.symbols import Symbol


class Layout(NamedTuple):
    """Where a board's mines are, as an MBF, a game ID, a link or a text gives them."""

    mines: NDArray[np.bool_]
    grid: str = "square"
    first: Cell | None = None  # a first reveal that comes with the layout
    position: Position | None = None  # how far it has been played, if the file says

    @property
    def shape(self) -> tuple[int, ...]:
        """The board's size, as (rows, columns)."""
        return self.mines.shape


def new_game(layout: Layout, lives: int | None, backend: Backend) -> Game:
    """Make a game on a layout, played as far as the layout says."""
    if layout.position is None:
        game = game_of(GameState.from_mines(backend, layout.mines, layout.grid, lives))
        if layout.first is not None:
            game.reveal(*layout.first)
        return game

    # The planes are written directly, since a reveal would flood cells that the position hides.
    symbols = layout.position.symbols()
    is_open = symbols <= Symbol.EIGHT
    masks = {
        Plane.MINE: layout.mines,
        Plane.FLAG: is_open | (symbols == Symbol.FLAG),
        Plane.UNSURE: is_open,
    }
    params = Params(int(layout.mines.sum()), None, "any", lives)
    state = GameState(backend, Shape(layout.grid, *symbols.shape), params)
    state.load([(plane, 0, _words(mask)) for plane, mask in masks.items()], Placement(is_done=True))
    return game_of(state)


def _words(mask: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """Pack a mask as a plane, strip by strip."""
    padded = np.pad(mask, ((0, 0), (0, -mask.shape[1] % STRIP_COLUMNS)))
    return np.packbits(padded, axis=1, bitorder="little").view("<u8").T.astype(np.uint64).ravel()


def unknown_kind(cause: str) -> FormatError:
    """Return the error for a file of no known format. The message lists the known ones."""
    return UnknownFormatError(
        f"{cause}. gpucomb reads .comb, MBF, .mine, a text grid, a printed board, a game ID of "
        "Simon Tatham's Mines, a PTTACG link, and replays named .avf, .rmv, .evf or .mvf"
    )


def require_safe_cell(mines: NDArray[np.bool_]) -> None:
    """Raise FormatError if every cell is a mine."""
    if mines.all():
        raise FormatError(f"all {mines.size} cells of the board are mines")


def checked_position(symbols: NDArray[np.uint8], total: int | None, grid: str) -> Position:
    """Make a position, or raise FormatError if its total leaves no safe cell."""
    if total is not None and total >= symbols.size:
        raise FormatError(f"its total of {total} mines leaves none of {symbols.size} cells safe")
    return Position(symbols, total, grid=grid)


def require_counts(
    numbers: NDArray[np.uint8], mines: NDArray[np.bool_], grid: str, line_indices: Sequence[int]
) -> None:
    """Raise FormatError if a number up to 8 is not the count of the mines around its cell.

    `line_indices` gives each row's line in the text, for the message.
    """

    def wrong_cells(name: str) -> NDArray[np.bool_]:
        return np.asarray((numbers <= 8) & (numbers != neighbour_sums(name, mines)))

    wrong = wrong_cells(grid)
    if not wrong.any():
        return
    row, column = divmod(int(wrong.argmax()), wrong.shape[1])
    message = (
        f"the counts are wrong for a {grid} grid: line {line_indices[row] + 1}, "
        f"cell {column + 1} says {numbers[row, column]}, "
        f"and touches {neighbour_sums(grid, mines)[row, column]} mines"
    )
    for name in GRIDS:
        if not wrong_cells(name).any():
            message += f"; they do fit a {name} grid"
    raise FormatError(message)
