"""A position: what a player sees of a game, with no layout behind it."""

# This keeps aliases such as ArrayLike as one word in help(), where they would fill a screen.
from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpucomb import validate
from gpucomb.errors import require_known_version
from gpucomb.grid import GRIDS
from gpucomb.mines import arguments, text
from gpucomb.mines.game import Integer
from gpucomb.notebook import ShownInNotebooks
from gpucomb.symbols import Symbol
from gpucomb.system import memory
from gpucomb.system.dlpack import borrowed, on_host

_PICKLE_VERSION = 1
_ALL = slice(None)


class Position(ShownInNotebooks):
    """What a player sees of a game, which may be played elsewhere. A position never changes.

    `probabilities` and `hint` take a position, and check that its numbers fit together. Making a
    position does not check that.

    Args:
        symbols: A 2-D array of Symbol values, on the host or a card. It is copied.
        mines: The total number of mines on the board, or None if that is not known.
        grid: "hex" or "square".
    """

    def __init__(self, symbols: ArrayLike, mines: Integer | None = None, *, grid: str) -> None:
        self._grid = validate.choice("grid", grid, GRIDS)
        with borrowed(symbols) as given:
            self._symbols = _checked_symbols(given)
        most = self._symbols.size - 1
        accepts = f"a count from 0 to {most:,}, or None if it is not known"
        self._mines = None if mines is None else validate.integer("mines", mines, accepts, 0, most)

    @classmethod
    def from_text(
        cls, text: str, mines: Integer | None = None, grid: str | None = None
    ) -> Position:
        """Read a .mine, rows of digits with #, F and ?, or what `print(game)` writes.

        Args:
            text: The position. docs/formats.md describes its forms.
            mines: The total number of mines, for a text that gives none.
            grid: "hex" or "square", for a text that shows neither. The default is square.

        Raises:
            FormatError: If the text is no position. The message gives the line and the cause.
            ValueError: If `mines` or `grid` contradicts the text.
        """
        from gpucomb.formats.dispatch import position_from_text  # that imports this module

        return position_from_text(text, mines, grid)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the position as a .mine (square, with a total) or as text (.txt)."""
        from gpucomb.formats.dispatch import save  # not at the top, since that imports this module

        save(self, path)

    def symbols(self, rows: slice = _ALL, columns: slice = _ALL) -> NDArray[np.uint8]:
        """Return what the cells show, as a 2-D uint8 copy of Symbol values."""
        validate.slice_to_range("rows", rows, self.rows)
        validate.slice_to_range("columns", columns, self.columns)
        return self._symbols[rows, columns].copy()

    @property
    def rows(self) -> int:
        """The board's height in cells."""
        return int(self._symbols.shape[0])

    @property
    def columns(self) -> int:
        """The board's width in cells."""
        return int(self._symbols.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        """The board's size, as (rows, columns)."""
        return self.rows, self.columns

    @property
    def grid(self) -> str:
        """Which cells are neighbours: "hex" or "square"."""
        return self._grid

    @property
    def mines(self) -> int | None:
        """How many mines the board holds, or None if that is not known."""
        return self._mines

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Position):
            return NotImplemented
        is_same_kind = (self.grid, self.mines) == (other.grid, other.mines)
        return is_same_kind and np.array_equal(self._symbols, other._symbols)

    def __hash__(self) -> int:
        return hash((self.grid, self.mines, self.shape, self._symbols.tobytes()))

    def __repr__(self) -> str:
        total = "no total of mines" if self.mines is None else f"{self.mines:,} mines"
        opened = np.count_nonzero(self._symbols <= Symbol.EIGHT)
        size = f"{self.rows:,} x {self.columns:,} {self.grid}"
        return f"<Position {size}, {opened:,} safe cells open, {total}>"

    def __str__(self) -> str:
        if self.rows > text.MAX_ROWS or self.columns > text.MAX_COLUMNS:
            return repr(self)
        return text.board_text(self._symbols, self.grid)

    def __getstate__(self) -> dict[str, Any]:
        """Return the position as plain data, for pickle."""
        values = {"symbols": self._symbols, "mines": self.mines, "grid": self.grid}
        return {"version": _PICKLE_VERSION, **values}

    def __setstate__(self, data: dict[str, Any]) -> None:
        require_known_version("this pickled Position", data["version"], _PICKLE_VERSION)
        self._symbols = data["symbols"]
        self._mines = data["mines"]
        self._grid = data["grid"]


def _checked_symbols(symbols: object) -> NDArray[np.uint8]:
    accepts = "a 2-D array of Symbol values"
    array = arguments.table("symbols", symbols, accepts, kinds="iu")
    memory.require_on_host(array.size, f"a position of {array.size:,} cells")
    values = on_host(array)
    most = int(max(Symbol))
    if int(values.min()) < 0 or int(values.max()) > most:
        row, column = divmod(int(((values < 0) | (values > most)).argmax()), values.shape[1])
        raise ValueError(
            f"symbols must be {accepts}, from 0 to {most}, "
            f"and cell ({row}, {column}) is {values[row, column]}"
        )
    return np.array(values, np.uint8, order="C")
