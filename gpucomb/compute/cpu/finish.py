"""The end of a move, over the tiles that it touched."""

from collections.abc import Iterator

import numpy as np

from gpucomb import progress
from gpucomb.compute.cpu.board import Indices, Planes, count_bits
from gpucomb.compute.cpu.worklist import batches
from gpucomb.compute.records import Opened
from gpucomb.compute.tiling import TILE_ROWS


def commit(board: Planes) -> Opened:
    cells = mines = 0
    for words in _touched_words(board):
        fresh = board.fresh[words]
        board.flag[words] |= fresh
        board.unsure[words] |= fresh
        cells += count_bits(fresh)
        mines += count_bits(fresh & board.mine[words])
    return Opened(cells - mines, mines)


def cancel(board: Planes) -> None:
    for words in _touched_words(board):
        stale = ~board.fresh[words]
        board.flag[words] &= stale
        board.unsure[words] &= stale


def release(board: Planes) -> None:
    for words in _touched_words(board):
        board.fresh[words] = 0
    for tiles in board.touched:
        board.is_touched[tiles] = False
    board.touched.clear()
    board.queue.clear()


def _touched_words(board: Planes) -> Iterator[Indices | slice]:
    """The words of the touched tiles, in batches, and as a slice where they are all in a row."""
    if not board.touched:
        return
    tiles = np.sort(np.concatenate(board.touched))
    board.touched[:] = [tiles]
    done = 0
    for batch in batches(board, tiles):
        progress.report("Finishing the move", done, tiles.size)
        done += batch.size
        strips, places = np.divmod(batch, board.tiles_down)
        starts = strips * board.rows + places * TILE_ROWS
        stops = np.minimum(starts + TILE_ROWS, (strips + 1) * board.rows)
        if batch[-1] - batch[0] == batch.size - 1:
            yield slice(starts[0], stops[-1])
        else:
            words = starts[:, None] + np.arange(board.tile_rows)
            yield words[words < stops[:, None]]
