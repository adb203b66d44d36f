"""A stack of tiles as one flat array: tile after tile, each with a row above it and one below.

kernels/ has no such file, since there a warp reads what it needs straight from the planes.
"""

import copy
from typing import Self

import numpy as np

from gpucomb.compute.cpu.board import ALL, Indices, Planes, Words
from gpucomb.compute.tiling import TILE_ROWS


class TileStack:
    """Some tiles of a board, whose words are read and written all at once."""

    def __init__(self, board: Planes, tiles: Indices) -> None:
        self._board = board
        self.tiles = tiles
        self.height = board.tile_rows + 2  # with the border rows
        self.strips, downs = np.divmod(tiles, board.tiles_down)
        self.tops = downs * TILE_ROWS
        self._starts = self.strips * board.rows + self.tops - 1  # the word above each tile
        # Most stacks touch neither the top nor the bottom of the board, and need no mask.
        self._row_mask: Words | None = None
        if ((downs == 0) | (downs >= board.tiles_down - 1)).any():
            rows = self.tops[:, None] + np.arange(-1, board.tile_rows + 1)
            # As unsigned, a negative index is huge, so one comparison checks both ends.
            self._row_mask = np.where(rows.view(np.uint64) < board.rows, ALL, 0)
        self._off_board: Indices = tiles[:0]  # indices into this stack; only `beside` makes any
        self._beside: dict[int, Self] = {}

    def beside(self, side: int) -> Self:
        """Return the stack of the tiles to the left (-1) or to the right (1) of these."""
        if side not in self._beside:
            board = self._board
            other = copy.copy(self)
            other.tiles = self.tiles + side * board.tiles_down
            other.strips = self.strips + side
            (other._off_board,) = (other.strips.view(np.uint64) >= board.strips).nonzero()
            other._starts = self._starts + side * board.rows
            other._starts[other._off_board] = 0
            other._beside = {}
            self._beside[side] = other
        return self._beside[side]

    def read(self, plane: Words) -> Words:
        """Read the tiles' words from a plane. Off the board they are 0."""
        return self._on_board(self._gather(plane))

    def openable(self) -> Words:
        """Read the cells that are hidden and unmarked."""
        board = self._board
        cells = self._gather(board.flag)
        cells |= self._gather(board.unsure)
        np.invert(cells, out=cells)
        if board.last_columns != ALL:
            cells[self.strips == board.strips - 1] &= board.last_columns
        return self._on_board(cells)

    def without_borders(self, cells: Words) -> Words:
        """Clear the rows above and below each tile, in place."""
        by_tile = cells.reshape(-1, self.height)
        by_tile[:, 0] = 0
        by_tile[:, -1] = 0
        return cells

    def add(self, plane: Words, cells: Words) -> None:
        """Set these cells in a plane."""
        by_tile = cells.reshape(-1, self.height)
        some = np.flatnonzero(by_tile.any(axis=1))
        by_tile = by_tile[some]
        starts = self._starts[some]
        # Where two runs of words overlap, an indexed update keeps only one. So the border rows, and
        # short tiles, whose runs go on into the next strip, are written apart from the rest.
        ragged = self.tops[some] + self._board.tile_rows > self._board.rows
        if ragged.any():
            self._add_sparsely(plane, starts[ragged], by_tile[ragged])
            by_tile = by_tile[~ragged]
            starts = starts[~ragged]
        self._board.word_runs(plane, self.height - 2)[starts + 2] |= by_tile[:, 1:-1]
        self._add_sparsely(plane, starts, by_tile[:, :1])
        self._add_sparsely(plane, starts + self.height - 1, by_tile[:, -1:])

    def tiles_of(self, cells: Words) -> list[Indices]:
        """List the tiles that these cells lie in, which for a border row is the adjacent one."""
        by_tile = cells.reshape(-1, self.height) != 0
        above = by_tile[:, 0]
        own = by_tile[:, 1:-1].any(axis=1)
        below = by_tile[:, -1]
        return [self.tiles[above] - 1, self.tiles[own], self.tiles[below] + 1]

    def _gather(self, plane: Words) -> Words:
        """Copy the words as (tile, row). Off the board, their values are arbitrary."""
        return np.asarray(self._board.word_runs(plane, self.height)[self._starts + 1])

    def _on_board(self, words: Words) -> Words:
        """Zero the gathered words that are off the board, and flatten them."""
        if self._row_mask is not None:
            words &= self._row_mask
        if self._off_board.size:
            words[self._off_board] = 0
        return words.ravel()

    @staticmethod
    def _add_sparsely(plane: Words, starts: Indices, cells: Words) -> None:
        """Set cells word by word, skipping the words that have none."""
        which, rows = cells.nonzero()
        plane[starts[which] + rows] |= cells[which, rows]
