"""The solver's squares of work, and what it knows. See kernels/solver_tiles.cuh."""

import numpy as np

from gpucomb.compute.cpu.board import ALL, Indices, Planes, Words, distinct
from gpucomb.compute.cpu.worklist import touch
from gpucomb.compute.tiling import SOLVER_TILE_HALO, SOLVER_TILE_STRIDE, STRIP_COLUMNS, TILE_ROWS


class SolverState:
    """The queue of a board's panes."""

    def __init__(self, board: Planes) -> None:
        self.board, self.own_flags = board, False
        self.height = min(STRIP_COLUMNS, board.rows + 2 * SOLVER_TILE_HALO)
        self.queue: list[Indices] = []
        self.seen = np.zeros(board.solver_tiles, bool)

    def wake(self, down: Indices, across: Indices) -> None:
        board = self.board
        there = (
            (down >= 0)
            & (down < board.solver_tiles_down)
            & (across >= 0)
            & (across < board.solver_tiles_across)
        )
        if there.any():
            self.queue.append(distinct((across * board.solver_tiles_down + down)[there]))

    def wake_around(self, rows: Indices, columns: Indices, side: int = 1) -> None:
        """Queue every pane that holds a cell of the squares that start at these cells."""
        offsets = np.array([-SOLVER_TILE_HALO, side // 2, side - 1 + SOLVER_TILE_HALO])
        down, across = ((at[:, None] + offsets) // SOLVER_TILE_STRIDE for at in (rows, columns))
        self.wake(down.repeat(3, axis=1), np.tile(across, 3))


class SolverTileBatch:
    """Some panes as arrays of (pane, row). A row is the end of a word and the start of another."""

    def __init__(self, panes: SolverState, numbers: Indices) -> None:
        self._panes, board = panes, panes.board
        self.across, self.down = np.divmod(numbers, board.solver_tiles_down)
        lefts = self.across * SOLVER_TILE_STRIDE - SOLVER_TILE_HALO
        self._rows = (
            self.down[:, None] * SOLVER_TILE_STRIDE - SOLVER_TILE_HALO + np.arange(panes.height)
        )
        self._strips = (lefts >> 6) + np.arange(2)[:, None]
        self._words = self._strips[..., None] * board.rows + self._rows
        self._skipped = (lefts & 63).astype(np.uint64)[:, None]
        real = np.where(self._strips == board.strips - 1, board.last_columns, ALL)
        real *= self._strips.view(np.uint64) < board.strips
        self.cells: Words = self._joined(real[..., None]) * (
            self._rows.view(np.uint64) < board.rows
        )

    def mines(self) -> Words:
        return self._joined(self._take(self._panes.board.mine)) & self.cells

    def unknown(self) -> Words:
        board = self._panes.board
        decided = self._take(board.flag)
        if not self._panes.own_flags:
            decided &= self._take(board.unsure)
        decided |= self._take(board.pending)
        return ~self._joined(decided) & self.cells

    def add(self, found: Words) -> None:
        """Make cells pending, and wake the other panes that hold them."""
        board = self._panes.board
        parts = np.stack((found << self._skipped, found >> 64 - self._skipped))
        halves, which, rows = parts.nonzero()
        tiles = (
            self._strips[halves, which] * board.tiles_down + self._rows[which, rows] // TILE_ROWS
        )
        touch(board, distinct(tiles))
        np.bitwise_or.at(
            board.pending, self._words[halves, which, rows], parts[halves, which, rows]
        )
        if board.solver_tiles > 1:
            bands = found[:, :4], found, found[:, SOLVER_TILE_STRIDE:]
            columns = np.stack([np.bitwise_or.reduce(band, axis=1) for band in bands])
            shared = np.stack((columns & 15, columns, columns >> SOLVER_TILE_STRIDE), axis=1)
            shared[1, 1] = 0
            down, across, which = shared.nonzero()
            self._panes.wake(self.down[which] + down - 1, self.across[which] + across - 1)

    def _take(self, plane: Words) -> Words:
        return np.asarray(plane.take(self._words, mode="clip"))

    def _joined(self, words: Words) -> Words:
        return np.asarray(words[0] >> self._skipped | words[1] << 64 - self._skipped)
