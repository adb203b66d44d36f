"""A batch of tiles as one flat array: tile after tile, each with a row above it and one below.

kernels/ has no such file, since there a warp reads what it needs straight from the planes.
"""

import copy
from typing import Self

import numpy as np

from gpucomb.compute.cpu.board import ALL, Indices, Planes, Words
from gpucomb.compute.tiling import TILE_ROWS


class TileBatch:
    def __init__(self, board: Planes, tiles: Indices) -> None:
        self._board, self.tiles, self.height = board, tiles, board.tile_rows + 2
        self.strips, places = np.divmod(tiles, board.tiles_down)
        self.tops = places * TILE_ROWS
        self._starts = self.strips * board.rows + self.tops - 1
        # Most batches touch no edge of the board, and need no mask.
        self._rows: Words | None = None
        if ((places == 0) | (places >= (board.rows - 1) // TILE_ROWS)).any():
            rows = self.tops[:, None] + np.arange(-1, board.tile_rows + 1)
            self._rows = (rows.view(np.uint64) < board.rows) * ALL
        self._off_board: Indices = tiles[:0]
        self._moved: dict[int, Self] = {}

    def moved(self, side: int) -> Self:
        """The patches in the strips to the left (-1) or to the right (1)."""
        if side not in self._moved:
            board, other = self._board, copy.copy(self)
            other.tiles, other.strips = self.tiles + side * board.tiles_down, self.strips + side
            (other._off_board,) = (other.strips.view(np.uint64) >= board.strips).nonzero()
            other._starts = self._starts + side * board.rows
            other._starts[other._off_board] = 0
            other._moved = {}
            self._moved[side] = other
        return self._moved[side]

    def read(self, plane: Words) -> Words:
        """A plane's words. Off the board they are 0."""
        return self._on_board(self._gather(plane))

    def openable(self) -> Words:
        board = self._board
        cells = self._gather(board.flag)
        cells |= self._gather(board.unsure)
        np.invert(cells, out=cells)
        if board.last_columns != ALL:
            cells[self.strips == board.strips - 1] &= board.last_columns
        return self._on_board(cells)

    def without_borders(self, cells: Words) -> Words:
        """Clear the rows above and below each tile, in place."""
        cells.reshape(-1, self.height)[:, :: self.height - 1] = 0
        return cells

    def add(self, plane: Words, cells: Words) -> None:
        """Set these cells in a plane."""
        by_tile = cells.reshape(-1, self.height)
        some = np.flatnonzero(by_tile.any(axis=1))
        by_tile, starts = by_tile[some], self._starts[some]
        # TileBatch overlap, and an indexed update keeps only one of two that meet.
        ragged = self.tops[some] + self._board.tile_rows > self._board.rows
        if ragged.any():
            self._add_sparsely(plane, starts[ragged], by_tile[ragged])
            by_tile, starts = by_tile[~ragged], starts[~ragged]
        self._board.windows(plane, self.height - 2)[starts + 2] |= by_tile[:, 1:-1]
        self._add_sparsely(plane, starts, by_tile[:, :1])
        self._add_sparsely(plane, starts + self.height - 1, by_tile[:, -1:])

    def tiles_of(self, cells: Words) -> list[Indices]:
        """The tiles that these cells lie in."""
        by_tile = cells.reshape(-1, self.height) != 0
        above, own, below = by_tile[:, 0], by_tile[:, 1:-1].any(axis=1), by_tile[:, -1]
        return [self.tiles[above] - 1, self.tiles[own], self.tiles[below] + 1]

    def _gather(self, plane: Words) -> Words:
        return np.asarray(self._board.windows(plane, self.height)[self._starts + 1])

    def _on_board(self, words: Words) -> Words:
        if self._rows is not None:
            words &= self._rows
        if self._off_board.size:
            words[self._off_board] = 0
        return words.ravel()

    @staticmethod
    def _add_sparsely(plane: Words, starts: Indices, cells: Words) -> None:
        which, rows = cells.nonzero()
        plane[starts[which] + rows] |= cells[which, rows]
