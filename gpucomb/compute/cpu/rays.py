"""Straight runs of a flood along an empty row or column.

Without them, a flood on a long, thin board would take a round for every tile.
"""

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.batching.tile_batch import TileBatch
from gpucomb.compute.cpu.board import ALL, ONE, Planes, Words
from gpucomb.compute.cpu.counts import zeros_at
from gpucomb.compute.cpu.worklist import add_pending
from gpucomb.compute.tiling import TILE_ROWS

# A run is tested this many words at a time: few at first, as most end soon, and then ever more.
_FIRST_BATCH = 128
_LARGEST_BATCH = 1 << 15


def follow_straight_runs(board: Planes, batch: TileBatch, filled: Words, before: Words) -> None:
    """Follow, both ways, one row and one column that have just been filled all through a tile."""
    filled = filled.reshape(-1, batch.height)[:, 1:-1]
    before = before.reshape(-1, batch.height)[:, 1:-1]
    full_rows = np.argwhere((filled == ALL) & (before != ALL))
    if len(full_rows):
        at, row = full_rows[0]
        for side in (-1, 1):
            _follow_run(board, batch.strips[at] + side, batch.tops[at] + row, side, 0, ALL)

    columns = np.bitwise_and.reduce(filled, axis=1) & ~np.bitwise_and.reduce(before, axis=1)
    if board.rows > TILE_ROWS and columns.any():
        at = columns.nonzero()[0][0]
        first_column = columns[at] & ~(columns[at] - ONE)
        _follow_run(board, batch.strips[at], batch.tops[at] - 1, 0, -1, first_column)
        _follow_run(board, batch.strips[at], batch.tops[at] + TILE_ROWS, 0, 1, first_column)


def _follow_run(
    board: Planes, strip: int, row: int, side: int, down: int, cells: np.uint64
) -> None:
    """Make `cells` pending in word after word, for as long as all are zeros that may open."""
    if side:
        to_edge = board.strips - strip if side > 0 else strip + 1
    else:
        to_edge = board.rows - row if down > 0 else row + 1
    done = 0
    batch_size = _FIRST_BATCH
    while done < to_edge:
        steps = np.arange(done, min(done + batch_size, to_edge))
        strips = strip + side * steps
        rows = row + down * steps
        words = strips * board.rows + rows
        clear = (zeros_at(board, strips, rows) & board.openable(words) & cells) == cells
        # The first word was reached just now. Any other that is pending is being flooded already.
        clear &= ((board.pending[words] & cells) == 0) | (steps == 0)
        length = clear.size if clear.all() else int(clear.argmin())
        add_pending(board, words[:length], np.full(length, cells))
        if length < clear.size:
            return
        done += batch_size
        batch_size = min(4 * batch_size, _LARGEST_BATCH)
        progress.report("Opening cells", 0, board.tiles)
