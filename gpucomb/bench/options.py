"""What `gpucomb bench` was asked to do, and the board that follows from it."""

from bisect import bisect_right
from math import isqrt
from typing import NamedTuple

from gpucomb.bench.burn_in import room_for_loads
from gpucomb.bench.memory_test import retained_bytes
from gpucomb.compute.protocols import Backend
from gpucomb.compute.tiling import TILE_ROWS
from gpucomb.grid import Shape
from gpucomb.options.board import BoardOptions

_DEFAULT_SIDE = 16_384
_DEFAULT_MINES = "5%"
_DEFAULT_SEED = 1


class BenchOptions(NamedTuple):
    """The options that say what each device is to do."""

    board: BoardOptions
    fill: float | None
    duration: float | None  # of a burn-in; without it, each kind of work is timed
    stop_on_error: bool

    def check(self) -> None:
        """Refuse what no device could do."""
        board = self.board
        if self.fill and (board.level or board.rows or board.columns):
            raise ValueError("--fill sizes the board, so leave out --level, --rows and --columns")
        if board.start == "no-guess":
            raise ValueError("bench times ordinary layouts, so --start cannot be no-guess")
        if not self.fill:
            self._with_defaults(_DEFAULT_SIDE).params()

    def board_for(self, backend: Backend) -> BoardOptions:
        """The board that a device is to use. One that would be refused later is refused now."""
        board = self._with_defaults(self._side_for(backend))
        board.params()
        shape = board.shape
        purpose = f"a board of {shape.rows:,} x {shape.columns:,} cells"
        backend.require_memory(self._bytes_for(shape, backend), purpose)
        return board

    def _with_defaults(self, side: int) -> BoardOptions:
        board = self.board
        if not board.level:
            mines = _DEFAULT_MINES if board.mines is None else board.mines
            rows = board.rows or side
            board = board._replace(rows=rows, columns=board.columns or side, mines=mines)
        # An ordinary layout, even at a level that would have a no-guess one.
        board = board._replace(start=board.start or "opening", lives=board.lives or 1)
        return board._replace(seed=_DEFAULT_SEED if board.seed is None else board.seed)

    def _side_for(self, backend: Backend) -> int:
        """With --fill, the side of the largest square of whole tiles that fits."""
        if not self.fill:
            return _DEFAULT_SIDE
        size = int(self.fill * backend.free_bytes())
        size -= room_for_loads(size) if self.duration else 0
        sides = range(TILE_ROWS, isqrt(2 * size) + TILE_ROWS, TILE_ROWS)  # a cell takes over 4 bits
        fitting = bisect_right(
            sides, size, key=lambda side: self._bytes_for(Shape("hex", side, side), backend)
        )
        return max(1, fitting) * TILE_ROWS

    def _bytes_for(self, shape: Shape, backend: Backend) -> int:
        return backend.bytes_for_board(shape) + (retained_bytes(shape) if self.duration else 0)
