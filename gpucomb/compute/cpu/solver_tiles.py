"""The solver's overlapping tiles, and their queue. See kernels/solver_tiles.cuh."""

import numpy as np

from gpucomb.compute.cpu.board import ALL, Indices, Planes, Words, distinct
from gpucomb.compute.cpu.worklist import touch
from gpucomb.compute.tiling import SOLVER_TILE_HALO, SOLVER_TILE_STRIDE, TILE_ROWS

# How many rows or columns two adjacent solver tiles share, and a mask of the first such columns.
_OVERLAP = 2 * SOLVER_TILE_HALO
_FIRST_COLUMNS = (1 << _OVERLAP) - 1


class SolverState:
    """A deduction's queue of solver tiles. Each has the number that the kernels give it."""

    def __init__(self, board: Planes) -> None:
        self.board = board
        self.trust_flags = False
        self.height = min(TILE_ROWS, board.rows + _OVERLAP)  # the rows in a solver tile
        self.queue: list[Indices] = []
        self.is_visited = np.zeros(board.solver_tiles, bool)  # only for reporting progress

    def enqueue(self, down: Indices, across: Indices) -> None:
        """Queue the solver tiles at these positions, leaving out any that are off the board."""
        board = self.board
        on_board = (down >= 0) & (down < board.solver_tiles_down)
        on_board &= (across >= 0) & (across < board.solver_tiles_across)
        if on_board.any():
            tiles = across * board.solver_tiles_down + down
            self.queue.append(distinct(tiles[on_board]))

    def enqueue_squares(self, rows: Indices, columns: Indices, side: int = 1) -> None:
        """Queue every solver tile that holds a cell of the squares that start at these cells."""
        # A square is at most a tile wide, so its ends and its middle meet every one of them.
        offsets = np.array([-SOLVER_TILE_HALO, side // 2, side - 1 + SOLVER_TILE_HALO])
        down = (rows[:, None] + offsets) // SOLVER_TILE_STRIDE
        across = (columns[:, None] + offsets) // SOLVER_TILE_STRIDE
        self.enqueue(down.repeat(3, axis=1), np.tile(across, 3))


class SolverTileStack:
    """Some solver tiles, whose cells are read and written as arrays of (solver tile, row).

    Solver tiles do not line up with strips, so a row is the end of one word and the start of
    another. The private arrays have a first axis of 2 for those two words.
    """

    def __init__(self, solver: SolverState, tiles: Indices) -> None:
        board = solver.board
        self._solver = solver
        self._across, self._down = np.divmod(tiles, board.solver_tiles_down)
        lefts = self._across * SOLVER_TILE_STRIDE - SOLVER_TILE_HALO
        tops = self._down * SOLVER_TILE_STRIDE - SOLVER_TILE_HALO
        self._rows = tops[:, None] + np.arange(solver.height)
        self._strips = (lefts >> 6) + np.arange(2)[:, None]
        self._words = self._strips[..., None] * board.rows + self._rows
        self._skipped = (lefts & 63).astype(np.uint64)[:, None]  # columns of the first word

        # As unsigned, a negative index is huge, so one comparison checks both ends.
        columns = np.where(self._strips == board.strips - 1, board.last_columns, ALL)
        columns[self._strips.view(np.uint64) >= board.strips] = 0
        has_row = self._rows.view(np.uint64) < board.rows
        self.cells: Words = np.where(has_row, self._join(columns[..., None]), 0)  # on the board

    def mines(self) -> Words:
        """Read the mines."""
        return self._join(self._gather(self._solver.board.mine)) & self.cells

    def unknown(self) -> Words:
        """Read the cells that are neither open nor proved."""
        board = self._solver.board
        known = self._gather(board.flag)
        if not self._solver.trust_flags:
            known &= self._gather(board.unsure)
        known |= self._gather(board.pending)
        return ~self._join(known) & self.cells

    def add_proved(self, proved: Words) -> None:
        """Make cells pending, and queue the other solver tiles that hold them."""
        board = self._solver.board
        parts = np.stack((proved << self._skipped, proved >> (64 - self._skipped)))
        halves, which, rows = parts.nonzero()
        downs = self._rows[which, rows] // TILE_ROWS
        touch(board, distinct(self._strips[halves, which] * board.tiles_down + downs))
        words = self._words[halves, which, rows]
        np.bitwise_or.at(board.pending, words, parts[halves, which, rows])
        if board.solver_tiles > 1:
            self._enqueue_overlapping(proved)

    def _enqueue_overlapping(self, proved: Words) -> None:
        """Queue those of each solver tile's eight neighbours that hold one of these cells."""
        # The rows that lie in the tiles above, in those alongside, and in those below.
        row_groups = (proved[:, :_OVERLAP], proved, proved[:, SOLVER_TILE_STRIDE:])
        columns = np.stack([np.bitwise_or.reduce(rows, axis=1) for rows in row_groups])
        column_groups = (columns & _FIRST_COLUMNS, columns, columns >> SOLVER_TILE_STRIDE)
        shared = np.stack(column_groups, axis=1)
        shared[1, 1] = 0  # the tile itself
        down, across, which = shared.nonzero()
        self._solver.enqueue(self._down[which] + down - 1, self._across[which] + across - 1)

    def _gather(self, plane: Words) -> Words:
        """Read both words of every row. Off the board, the values are arbitrary."""
        return np.asarray(plane.take(self._words, mode="clip"))

    def _join(self, words: Words) -> Words:
        """Make each row from its two words."""
        return np.asarray((words[0] >> self._skipped) | (words[1] << (64 - self._skipped)))
