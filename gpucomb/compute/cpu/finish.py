"""The end of a move, over the tiles that it touched."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.board import Indices, Planes
from gpucomb.compute.cpu.worklist import batches
from gpucomb.compute.tiling import TILE_ROWS
from gpucomb.compute.types import CellCounts


class _Batch(NamedTuple):
    tiles: Indices
    words: Indices | slice  # a slice where the tiles are all in a row, which is much faster
    starts: Indices  # of each tile, among those words


def commit(board: Planes) -> None:
    for _, words, _ in touched_words(board, "Finishing the move"):
        pending = board.pending[words]
        board.flag[words] |= pending
        board.unsure[words] |= pending


def cancel(board: Planes) -> None:
    for _, words, _ in touched_words(board, "Taking the move back"):
        stale = ~board.pending[words]
        board.flag[words] &= stale
        board.unsure[words] &= stale


def recount(board: Planes) -> CellCounts:
    changes = np.zeros(3, np.int64)
    tile_counts = board.tile_counts.view(np.uint32).reshape(-1, 3)
    for tiles, words, starts in touched_words(board, "Counting"):
        by_word = np.bitwise_count(board.cells_by_kind(words))
        counts = np.add.reduceat(by_word, starts, axis=1, dtype=np.int64).T
        changes += (counts - tile_counts[tiles]).sum(axis=0)
        tile_counts[tiles] = counts
    return CellCounts(*changes.tolist())


def release(board: Planes) -> None:
    for tiles, words, _ in touched_words(board, "Tidying up"):
        board.pending[words] = 0
        board.is_touched[tiles] = board.is_queued[tiles] = False
    board.touched.clear()
    board.front.clear()
    board.queue.clear()


def touched_words(board: Planes, task: str) -> Iterator[_Batch]:
    if not board.touched:
        return
    if len(board.touched) > 1:
        board.touched[:] = [np.sort(np.concatenate(board.touched))]
    done = 0
    for tiles in batches(board, board.touched[0]):
        progress.report(task, done, board.touched[0].size)
        done += tiles.size
        strips, places = np.divmod(tiles, board.tiles_down)
        firsts = strips * board.rows + places * TILE_ROWS
        sizes = np.minimum(TILE_ROWS, board.rows - places * TILE_ROWS)
        starts = sizes.cumsum() - sizes
        if tiles[-1] - tiles[0] == tiles.size - 1:
            yield _Batch(tiles, slice(firsts[0], firsts[-1] + sizes[-1]), starts)
        else:
            words = np.repeat(firsts - starts, sizes)
            yield _Batch(tiles, words + np.arange(words.size), starts)
