"""One tile as a Python integer: the twin of kernels/warp_tile.cuh and kernels/flood.cuh.

An operation on a 4,000-bit integer costs a tenth of what NumPy spends on any call, so this is the
fast way to work on a single tile. Bit 64 * (row + 1) + column is a cell, which leaves room for the
row above the tile and the row below it.
"""

from functools import cache

import numpy as np

from gpucomb.compute.cpu.board import Planes, Words
from gpucomb.compute.tiling import ALL_COLUMNS, TILE_ROWS


@cache
def _in_every_row(word: int, rows: int = TILE_ROWS + 2) -> int:
    return sum(word << 64 * row for row in range(rows))


_FIRST_COLUMN = _in_every_row(1)
_LAST_COLUMN = _FIRST_COLUMN << 63
_BUT_FIRST_COLUMN = _in_every_row(ALL_COLUMNS) ^ _FIRST_COLUMN
_BUT_LAST_COLUMN = _in_every_row(ALL_COLUMNS) ^ _LAST_COLUMN


class TileBits:
    """Reads and writes one tile, and the strips on either side of it: sides -1 and 1."""

    def __init__(self, board: Planes, strip: int, down: int) -> None:
        self._board = board
        self._strip = strip
        self.tile = strip * board.tiles_down + down
        self._top = top = down * TILE_ROWS
        self._height = min(TILE_ROWS, board.rows - top)
        self.own_rows = ((1 << 64 * self._height) - 1) << 64
        # The rows that are on the board, and the bit at which the first of them starts.
        self._first_row = max(top - 1, 0)
        self._end_row = min(top + TILE_ROWS + 1, board.rows)
        self._first_bit = 64 * (self._first_row - top + 1)
        self._slant_down = _in_every_row(board.slant_down)
        self._slant_up = _in_every_row(board.slant_up)

    def bit(self, row: int, column: int) -> int:
        """Return the bit of one of the tile's cells, given its row and column on the board."""
        return 1 << 64 * (row - self._top + 1) + column % 64

    def read(self, plane: Words, side: int = 0) -> int:
        """Return a plane's cells. Cells off the board are 0."""
        if not 0 <= self._strip + side < self._board.strips:
            return 0
        words = self._words(plane, side).astype("<u8", copy=False)
        return int.from_bytes(words.tobytes(), "little") << self._first_bit

    def add(self, plane: Words, cells: int, side: int = 0) -> None:
        """Set these cells in a plane. They must be on the board."""
        if cells:
            words = self._words(plane, side)
            words |= np.frombuffer(
                (cells >> self._first_bit).to_bytes(words.nbytes, "little"), "<u8"
            )

    def openable(self, side: int = 0) -> int:
        """Return the cells that are hidden and unmarked."""
        board = self._board
        strip = self._strip + side
        if not 0 <= strip < board.strips:
            return 0
        columns = int(board.last_columns) if strip == board.strips - 1 else ALL_COLUMNS
        cells = _in_every_row(columns, self._end_row - self._first_row) << self._first_bit
        return cells & ~(self.read(board.flag, side) | self.read(board.unsure, side))

    def fill(self, seeds: int) -> int:
        """Return the tile's zeros that a flood from `seeds` reaches. Only a zero is a seed."""
        mines = self._board.mine
        near_mines = self._dilate(self.read(mines))
        near_mines |= (self._sideways(self.read(mines, -1)) & _LAST_COLUMN) >> 63
        near_mines |= (self._sideways(self.read(mines, 1)) & _FIRST_COLUMN) << 63
        if not seeds & ~near_mines:
            return 0
        passable = self.openable() & self.own_rows & ~near_mines
        filled = 0
        grown = seeds & passable
        while grown != filled:
            filled = grown
            grown = self._dilate(filled) & passable
        return filled

    def touched_by(self, cells: int) -> dict[int, int]:
        """Return, by side, the openable cells that are among `cells` or touch one of them.

        A side that `cells` do not reach is left out.
        """
        if not cells:
            return {}
        beside = self._sideways(cells)
        near = {
            -1: (beside & _FIRST_COLUMN) << 63,
            0: self._dilate(cells),
            1: (beside & _LAST_COLUMN) >> 63,
        }
        return {side: bits & self.openable(side) for side, bits in near.items() if bits}

    def other_tiles_with(self, cells_by_side: dict[int, int]) -> list[int]:
        """Return the tiles around this one that hold any of these cells."""
        rows_of_tile = {
            -1: ALL_COLUMNS,
            0: self.own_rows,
            1: ALL_COLUMNS << 64 * (self._height + 1),
        }
        return [
            self.tile + side * self._board.tiles_down + down
            for side, cells in cells_by_side.items()
            for down, rows in rows_of_tile.items()
            if cells & rows and (side or down)
        ]

    def _words(self, plane: Words, side: int) -> Words:
        start = (self._strip + side) * self._board.rows
        return plane[start + self._first_row : start + self._end_row]

    def _sideways(self, cells: int) -> int:
        """See `sideways` in kernels/counts.cuh."""
        return cells | (cells << 64) & self._slant_down | (cells >> 64) & self._slant_up

    def _dilate(self, cells: int) -> int:
        beside = self._sideways(cells)
        across = (beside & _BUT_LAST_COLUMN) << 1 | (beside & _BUT_FIRST_COLUMN) >> 1
        return cells | cells << 64 | cells >> 64 | across
