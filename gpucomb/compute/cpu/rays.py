"""Straight runs of a flood down an empty row or column, which would else take a round a tile."""

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.batching.tile_batch import TileBatch
from gpucomb.compute.cpu.board import ALL, ONE, Planes, Words
from gpucomb.compute.cpu.counts import zeros_at
from gpucomb.compute.cpu.worklist import add_pending
from gpucomb.compute.tiling import TILE_ROWS

_FIRST_LOOK, _LONGEST_LOOK = 128, 1 << 15


def shoot_rays(board: Planes, patches: TileBatch, filled: Words, before: Words) -> None:
    """Go on along one row that has just become filled all through its tile, and one column."""
    filled, before = (cells.reshape(-1, patches.height)[:, 1:-1] for cells in (filled, before))
    for at, row in np.argwhere((filled == ALL) & (before != ALL))[:1]:
        for side in (-1, 1):
            _shoot(board, patches.strips[at] + side, patches.tops[at] + row, side, 0, ALL)
    columns = np.bitwise_and.reduce(filled, axis=1) & ~np.bitwise_and.reduce(before, axis=1)
    for at in columns.nonzero()[0][: board.rows > TILE_ROWS]:
        bit = columns[at] & ~(columns[at] - ONE)
        for down, row in ((-1, patches.tops[at] - 1), (1, patches.tops[at] + TILE_ROWS)):
            _shoot(board, patches.strips[at], row, 0, down, bit)


def _shoot(board: Planes, strip: int, row: int, side: int, down: int, cells: np.uint64) -> None:
    """Make `cells` pending in word after word, for as long as all are zeros that may open."""
    if side:
        room = board.strips - strip if side > 0 else strip + 1
    else:
        room = board.rows - row if down > 0 else row + 1
    done, look = 0, _FIRST_LOOK
    while done < room:
        steps = np.arange(done, min(done + look, room))
        strips, rows = strip + side * steps, row + down * steps
        words = strips * board.rows + rows
        clear = zeros_at(board, strips, rows) & board.openable(words) & cells == cells
        # The first word was reached just now. Any other that was, is being flooded already.
        clear &= (board.pending[words] & cells == 0) | (steps == 0)
        length = clear.size if clear.all() else int(clear.argmin())
        add_pending(board, words[:length], np.full(length, cells))
        if length < clear.size:
            return
        done, look = done + look, min(4 * look, _LONGEST_LOOK)
        progress.report("Opening cells", 0, board.tiles)
