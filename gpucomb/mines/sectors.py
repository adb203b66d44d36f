"""The sectors of a large board: squares of 16 x 16 cells, which are cleared one by one."""

from typing import NamedTuple

from gpucomb.compute.tiling import SECTOR_SIDE, SECTORS_A_SIDE, Tiling, ceil_div
from gpucomb.compute.types import FIRST_FRESH, Array, SectorArrays
from gpucomb.grid import Cell
from gpucomb.mines.params import Placement, Status
from gpucomb.mines.state import GameState
from gpucomb.symbols import Symbol

MAX_CELLS_WITHOUT_SECTORS = 10_000


class Score(NamedTuple):
    """How many of a board's sectors are cleared, and which sectors the last change cleared."""

    clean: int
    scarred: int  # cleared, but with an exploded mine
    total: int
    fresh: list[Cell]  # the middle cells of the first few


class _Seen(NamedTuple):
    """Where a game stood when its sectors were last derived."""

    placement: Placement
    changes: int
    rewinds: int


def is_cleared_mine(state: GameState, cell: Cell) -> bool:
    """Tell whether a cell is a mine in a sector whose safe cells are all open."""
    if state.shape.cells <= MAX_CELLS_WITHOUT_SECTORS or not state.placement.is_done:
        return False
    top, left = (at - at % SECTOR_SIDE for at in cell)
    rows = range(top, min(top + SECTOR_SIDE, state.shape.rows))
    columns = range(left, min(left + SECTOR_SIDE, state.shape.columns))
    is_mine = state.backend.to_host(state.mine_mask(rows, columns)).astype(bool)
    if not is_mine[cell[0] - top, cell[1] - left]:
        return False
    shown = state.backend.to_host(state.symbols(rows, columns)).astype(int)
    return bool((is_mine | (shown <= Symbol.EIGHT)).all())


class Sectors:
    """Keeps a game's sectors up to date, and examines only the tiles that moves have changed.

    A changed tile is recognised by its count of open cells. That test is sure while moves only open
    cells, and across a single undo. After an undo and another move, a count may be the same by
    chance. Then every tile is examined again, as it is for a new layout.
    """

    def __init__(self, state: GameState) -> None:
        self.exist = state.shape.cells > MAX_CELLS_WITHOUT_SECTORS
        self._state = state
        self._arrays: SectorArrays | None = None
        self._seen: _Seen | None = None

    @property
    def score(self) -> Score:
        """The counts as they are now. Waits for the card."""
        shape = self._state.shape
        summary = self._state.backend.to_host(self._updated().summary).tolist()
        clean, scarred, fresh = summary[:FIRST_FRESH]
        total = ceil_div(shape.rows, SECTOR_SIDE) * ceil_div(shape.columns, SECTOR_SIDE)
        middles = sorted(map(self._middle_of, summary[FIRST_FRESH:][:fresh]))
        return Score(clean, scarred, total, middles)

    def tint(self, rows: range, columns: range, glyphs: Array) -> None:
        """Replace each symbol in `glyphs` by its tinted glyph, if its cell's sector is cleared."""
        if self.exist:
            with self._state.borrowed_board() as board:
                board.tint_sectors(self._updated(), rows, columns, glyphs)

    def bin_outcomes(self, rows: range, columns: range) -> Array | None:
        """Return the result of `Board.bin_outcomes`, or None if it would be all zeros."""
        is_lost = self._state.status == Status.LOST
        if not (is_lost or self.exist):
            return None
        with self._state.borrowed_board() as board:
            return board.bin_outcomes(self._updated(), rows, columns, with_mines=is_lost)

    def _updated(self) -> SectorArrays:
        state = self._state
        with state.borrowed_board() as board:
            now = _Seen(state.placement, state.summary.changes, state.rewinds)
            old = self._seen
            # A frame that is drawn from inside a long move keeps what was derived before it.
            if self._arrays is not None and (now == old or state.is_in_transaction):
                return self._arrays
            is_sure = (
                old is not None
                and old.placement == now.placement
                and (old.rewinds == now.rewinds or now.changes <= old.changes + 1)
            )
            self._seen = None  # in case this is stopped
            if self._arrays is None or not is_sure:
                self._arrays = board.new_sectors()
            if state.is_in_transaction:
                return self._arrays
            if self.exist and now.placement.is_done:
                board.update_sectors(self._arrays, every=not is_sure)
            self._seen = now
            return self._arrays

    def _middle_of(self, number: int) -> Cell:
        """Return a sector's middle cell. A sector's number is 16 * its tile + its bit."""
        shape = self._state.shape
        tile, bit = divmod(number, SECTORS_A_SIDE**2)
        strip, tile_down = divmod(tile, Tiling(shape).tiles_down)
        top = (tile_down * SECTORS_A_SIDE + bit // SECTORS_A_SIDE) * SECTOR_SIDE
        left = (strip * SECTORS_A_SIDE + bit % SECTORS_A_SIDE) * SECTOR_SIDE
        bottom = min(top + SECTOR_SIDE, shape.rows)
        right = min(left + SECTOR_SIDE, shape.columns)
        return (top + bottom) // 2, (left + right) // 2
